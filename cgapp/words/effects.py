"""What one arrow of a fitted network means."""

from collections.abc import Sequence
from typing import NamedTuple

from cgapp.words import estimate, listing, number

Levels = tuple[str, str]
"""Two levels of the parent. The second is compared with the first."""
Ends = tuple[float, float, float]
"""An estimate, and the lower and upper end of its credible interval."""


class Subject(NamedTuple):
    """An arrow, the child's other parents, and the credible level of its interval."""

    parent: str
    child: str
    others: tuple[str, ...]
    level: float


class Slope(NamedTuple):
    """The particulars of an arrow from a measurement.

    Attributes:
        step: A round amount of the parent, of the order of its spread.
        near: The parent's value at which the slope is taken; None where no transform makes it vary.
        groups: The discrete parents, if more than one of their configurations has rows and so a slope of its own.
        both_signs: Whether those slopes clearly have both signs.
        outcome, odds_ratio: As in `Difference`, for one `step`.
    """

    step: float
    near: float | None
    groups: tuple[str, ...] = ()
    both_signs: bool = False
    outcome: str | None = None
    odds_ratio: Ends | None = None


class Difference(NamedTuple):
    """The particulars of an arrow from a discrete parent.

    Attributes:
        one_of_many: Whether other levels, of the parent or the child, could have been compared.
        both_signs: Whether the difference clearly has both signs, in different configurations of the other parents.
        outcome: The level whose chance is compared, if the child is discrete.
        transformed: Whether a continuous child has a transform.
        slopes: The regressors whose slopes differ between the parent's levels.
        spread: Where the child's spread differs, the ratio of its standard deviations and the levels that have them.
        odds_ratio: That of the `outcome`, if the child is a logit with two levels.
    """

    levels: Levels
    one_of_many: bool
    both_signs: bool
    outcome: str | None = None
    transformed: bool = False
    slopes: tuple[str, ...] = ()
    spread: tuple[float, Levels] | None = None
    odds_ratio: Ends | None = None


def without_size(subject: Subject) -> list[str]:
    """An arrow for which no rows can be compared."""
    reason = f"no rows differ in {subject.parent} and agree on the other parents of {subject.child}"
    return [f"The data cannot size this arrow: {reason}."]


def only_direct(subject: Subject, through: Sequence[str]) -> list[str]:
    """Where the parent also reaches the child `through` some of its other parents."""
    rest = f"{subject.parent} also acts through {listing(through, 3)}, which its total effect includes"
    return [f"This is only the direct part: {rest}."] * bool(through)


def slope(subject: Subject, ends: Ends, found: Slope, *, curved: bool) -> list[str]:
    """The change in the child for each unit of the parent, and then what qualifies that."""
    parent, groups = subject.parent, ", ".join(found.groups)
    if found.outcome is not None:
        sized = _sized([100 * found.step * end for end in ends], subject.level, " percentage points")
        chance = f"the chance that {subject.child} is “{found.outcome}” is on average {sized}"
        claim = _claim(subject, ends, f"For each {number(found.step)} more of {parent}, {chance}")
        return claim + _odds(subject, found.odds_ratio, "" if found.near is None else f" near {estimate(found.near)}")
    opening = "The relation is clearly curved, so this is only an average: for" if curved else "For"
    sized = _sized([found.step * end for end in ends], subject.level)
    sentences = _claim(
        subject, ends, f"{opening} each {number(found.step)} more of {parent}, {subject.child} is {sized}"
    )
    if curved:
        sentences.append(
            f"The model’s line misses the bend, and so do its predictions. Binning {parent} lets it follow."
        )
    if found.near is not None:
        near = estimate(found.near)
        sentences.append(f"A column is transformed, so the slope varies: this is it where {parent} is near {near}.")
    if found.both_signs:
        sentences.append(f"This is an average: the sign itself depends on {groups}.")
    elif groups:
        sentences.append(f"This is an average over the groups of {groups}, each with a slope of its own.")
    return sentences


def difference(subject: Subject, ends: Ends, found: Difference, *, only_spread: bool) -> list[str]:
    """The difference in the child between two levels of the parent, and then what qualifies that."""
    parent, child, _, level = subject
    if found.outcome is None:
        claim = f"{child} is {'typically' if found.transformed else 'on average'} {_sized(ends, level)}"
    else:
        sized = _sized([100 * end for end in ends], level, " percentage points")
        claim = f"The chance that {child} is “{found.outcome}” is {sized}"
    sentences = _claim(subject, ends, f"{claim} {_between(parent, found.levels)}") + _odds(subject, found.odds_ratio)
    if found.one_of_many:
        sentences.append("Other levels differ less, or less clearly.")
    if found.transformed:
        sentences.append(
            f"{child} is transformed, so this compares typical rows. Its averages may differ by more or less."
        )
    if found.both_signs:
        sentences.append("This is an average: the sign itself depends on the other parents.")
    if found.slopes:
        sentences.append(f"{parent} also changes how {child} depends on {', '.join(found.slopes)}.")
    if found.spread:
        times, levels = found.spread
        scale = ", on its transformed scale" * found.transformed
        ratio = f"{child} varies {estimate(times)} times as widely {_between(parent, levels)}{scale}"
        if only_spread:
            return [f"Only the spread differs: {ratio}.", f"The averages hardly differ {_interval(level, *ends[1:])}."]
        sentences.append(f"The spread differs too: {ratio}.")
    return sentences


def _odds(subject: Subject, ratio: Ends | None, where: str = "") -> list[str]:
    if ratio is None:
        return []
    size, *ends = (estimate(end, end - 1) for end in ratio)
    return [f"The odds ratio{where} is {size} ({subject.level * 100:g}% interval {' to '.join(ends)})."]


def _claim(subject: Subject, ends: Ends, claim: str) -> list[str]:
    """The claim as a sentence that says what is held fixed, and another if its sign is in doubt."""
    others = subject.others
    names = " and ".join(others) if len(others) <= 2 else f"its {len(others)} other parents"
    doubt = ["The interval includes zero, so the sign is uncertain."] * (ends[1] <= 0 <= ends[2])
    return [f"{claim}, with {names} held fixed." if others else f"{claim}.", *doubt]


def _sized(ends: Sequence[float], level: float, unit: str = "") -> str:
    """Such as "2.1 lower (90% interval 1.3 to 2.9)". The interval runs in the direction of the word."""
    size, lower, upper = ends
    if size < 0:
        return f"{estimate(-size)}{unit} lower {_interval(level, -upper, -lower)}"
    return f"{estimate(size)}{unit} higher {_interval(level, lower, upper)}"


def _interval(level: float, lower: float, upper: float) -> str:
    return f"({level * 100:g}% interval {estimate(lower)} to {estimate(upper)})"


def _between(parent: str, levels: Levels) -> str:
    return f"where {parent} is “{levels[1]}” than where it is “{levels[0]}”"
