"""What one arrow means: its sign, size and interval, in numbers and in words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from cgapp import words
from cgapp.checks import checked
from cgapp.model.adjusted import family_with, is_curved
from cgapp.model.conjugate import tails
from cgapp.model.contrasts import Contrast, Strata, differ, pooled
from cgapp.model.local import ProbabilityTable, Regressions

if TYPE_CHECKING:
    from cgapp.model.posterior import Model


@dataclass(frozen=True)
class ArrowEffect:
    """An arrow's size with the child's other parents held fixed, averaged over their configurations by rows.

    Attributes:
        sentence: The same in one plain sentence. It holds names and levels as they are, unescaped.
        notes: Further sentences that qualify it. `text` joins all.
        size, lower, upper: The estimate and its credible interval, in the child's own units. From a continuous parent
            it is the change per unit (near the middle of the data, if a column is transformed). From a discrete one it
            is the difference between the two levels that clearly differ most, in probability if the child is discrete.
            NaN where no rows can be compared.
        sign: 1 or −1 where the interval excludes zero, else 0. With two levels, the second is compared with the first.
        only_spread: The parent changes how much the child varies, but neither its average nor its slopes.
        curved: The data clearly bend away from the model's line, so that one slope describes them poorly.
    """

    sentence: str
    notes: tuple[str, ...]
    size: float
    lower: float
    upper: float
    only_spread: bool = False
    curved: bool = False

    @property
    def text(self) -> str:
        return " ".join((self.sentence, *self.notes))

    @property
    def sign(self) -> int:
        return 0 if self.only_spread else int(self.lower > 0) - int(self.upper < 0)


@checked
def describe_arrow(model: Model, parent: str, child: str, level: float = 0.9) -> ArrowEffect:
    """The sign, size and credible interval of one arrow of a fitted network."""
    family = family_with(model, parent, child)
    if isinstance(family, Regressions) and parent in family.regressors:
        return _slope(family, parent, level)
    strata = Strata(family, parent)
    if not strata.comparable:
        reason = f"no rows differ in {parent} and agree on the other parents of {child}"
        return ArrowEffect(f"The data cannot size this arrow: {reason}.", (), np.nan, np.nan, np.nan)
    if isinstance(family, ProbabilityTable):
        return _chance(family, parent, strata, level)
    return _shift(family, parent, strata, level)


def rounded(number: float, beside: float | None = None) -> str:
    """A number for a sentence: three digits, or as many as it takes to show a difference the size of `beside`."""
    size = min(abs(number), abs(beside) * 10) if beside else abs(number)
    if size == 0 or not 1e-4 <= abs(number) < 1e12:
        return words.number(number, 3)
    decimals = min(2 - int(np.floor(np.log10(size))), 12)
    if decimals <= -4:
        return words.number(round(number, decimals), 12)
    grouping = "," if abs(number) >= 1e4 else ""  # a year has no comma
    return f"{round(number, decimals):{grouping}.{max(decimals, 0)}f}".replace("-", "−")


def _sized(ends: np.ndarray, level: float, unit: str, sides: tuple[str, str]) -> str:
    """Such as "2.1 lower (90% interval 1.3 to 2.9)". The interval runs in the direction of the word."""
    size, lower, upper = ends if ends[0] >= 0 else -ends[[0, 2, 1]]
    interval = f"{level * 100:g}% interval {rounded(lower)} to {rounded(upper)}"
    return f"{rounded(size)}{unit} {sides[int(ends[0] < 0)]} ({interval})"


def _sentence(family: ProbabilityTable | Regressions, parent: str, claim: str) -> str:
    others = [name for name in family.parents + family.regressors if name != parent]
    names = " and ".join(others) if len(others) <= 2 else f"its {len(others)} other parents"
    return f"{claim}, with {names} held fixed." if others else f"{claim}."


def _doubt(ends: np.ndarray) -> list[str]:
    return ["The interval includes zero, so the sign is uncertain."] * bool(ends[1] <= 0 <= ends[2])


def _slope(family: Regressions, parent: str, level: float) -> ArrowEffect:
    column, posterior, transforms = family.regressors.index(parent), family.posterior, family.data.encoding.transforms
    slopes, reach = posterior.slopes[:, column], posterior.half_width(posterior.slope_scales[:, column], level)
    size, half = pooled(slopes, reach, family.rows)
    # The chain rule at the middle of the data takes a slope on the model scale back to the columns' own units.
    middle = {name: transforms[name].inverse(family.centre[at]) for name, at in ((parent, column), (family.child, -1))}
    parent_gain, child_gain = (transforms[name].log_derivative(middle[name]) for name in (parent, family.child))
    factor = float(np.exp(parent_gain - child_gain))
    ends = factor * np.array([size, size - half, size + half])
    step = 10.0 ** np.floor(np.log10(max(family.spread[column] / np.exp(parent_gain), 1e-300)))
    sized, curved = _sized(step * ends, level, "", ("higher", "lower")), is_curved(family, parent)
    opening = "The relation is clearly curved, so this is only an average: for" if curved else "For"
    claim, notes = f"{opening} each {words.number(step)} more of {parent}, {family.child} is {sized}", _doubt(ends)
    if curved:
        notes.append(f"The model’s line misses the bend, and so do its predictions. Binning {parent} lets it follow.")
    if not (transforms[parent].is_identity and transforms[family.child].is_identity):
        near = rounded(float(middle[parent]))
        notes.append(f"A column is transformed, so the slope varies: this is it where {parent} is near {near}.")
    sure, groups = (family.rows > 0) & (np.abs(slopes) > reach), ", ".join(family.parents)
    if len(set(np.sign(slopes[sure]))) > 1:
        notes.append(f"This is an average: the sign itself depends on {groups}.")
    elif (family.rows > 0).sum() > 1:
        notes.append(f"This is an average over the groups of {groups}, each with a slope of its own.")
    size, lower, upper = ends.tolist()
    return ArrowEffect(_sentence(family, parent, claim), tuple(notes), size, lower, upper, curved=curved)


def _chance(family: ProbabilityTable, parent: str, strata: Strata, level: float) -> ArrowEffect:
    chances, totals = family.posterior.probabilities, family.posterior.alpha.sum(axis=1, keepdims=True)
    sds = np.sqrt(chances * (1 - chances) / (totals + 1))
    outcomes = range(chances.shape[1]) if chances.shape[1] != 2 else [1]  # of two levels, each mirrors the other
    found = {outcome: strata.clearest(chances[:, outcome], sds[:, outcome]) for outcome in outcomes}
    outcome = max(found, key=lambda outcome: found[outcome].clarity)
    contrast = found[outcome]
    # A beta on (−1, 1) with the difference's mean and variance, so that the interval stays possible.
    mean = np.clip((contrast.size + 1) / 2, 1e-12, 1 - 1e-12)
    weight = mean * (1 - mean) / max(contrast.reach / 2, 1e-9) ** 2 - 1
    interval = 2 * special.betaincinv(mean * weight, (1 - mean) * weight, np.array(tails(level))) - 1
    ends = np.array([contrast.size, *interval])
    name = family.data.levels[family.child][outcome]
    sized = _sized(100 * ends, level, " percentage points", ("higher", "lower"))
    claim = f"The chance that {family.child} is “{name}” is {sized} {_between(family, parent, contrast)}"
    notes = _doubt(ends) + _notes(strata, contrast, chances.shape[1] > 2)
    return ArrowEffect(_sentence(family, parent, claim), tuple(notes), *ends.tolist())


def _shift(family: Regressions, parent: str, strata: Strata, level: float) -> ArrowEffect:
    posterior, child, transform = family.posterior, family.child, family.data.encoding.transforms[family.child]
    heights, scales = posterior.line(strata.centres(family.means[:, :-1]))
    contrast = strata.clearest(heights, posterior.half_width(scales, level))
    shifts = contrast.size + np.array([0, -1, 1]) * contrast.reach
    ends = transform.inverse(contrast.middle + shifts / 2) - transform.inverse(contrast.middle - shifts / 2)
    sized = _sized(ends, level, "", ("higher", "lower"))
    usual = "on average" if transform.is_identity else "typically"
    sentence = _sentence(family, parent, f"{child} is {usual} {sized} {_between(family, parent, contrast)}")

    # Tests use the normal with the same 99% interval as each t, so that thin configurations count for little.
    def as_sd(scale: np.ndarray) -> np.ndarray:
        return posterior.half_width(scale, 0.99) / special.ndtri(0.995)

    slopes = [
        name
        for name, slope, scale in zip(family.regressors, posterior.slopes.T, posterior.slope_scales.T, strict=True)
        if differ(strata, slope, as_sd(scale), tests=len(family.regressors))
    ]
    log_sds, log_reach = np.log(posterior.variances) / 2, np.sqrt(special.polygamma(1, _free(family) / 2)) / 2
    spread = strata.clearest(log_sds, log_reach) if differ(strata, log_sds, log_reach) else None
    only_spread = bool(spread) and not slopes and not differ(strata, heights, as_sd(scales))
    notes = _doubt(ends) + _notes(strata, contrast)
    if slopes:
        notes.append(f"{parent} also changes how {child} depends on {', '.join(slopes)}.")
    if spread:
        ratio = f"{child} varies {rounded(np.exp(spread.size))} times as widely {_between(family, parent, spread)}"
        ratio += "" if transform.is_identity else ", on its transformed scale"
        gap = f"The averages hardly differ ({level * 100:g}% interval {rounded(ends[1])} to {rounded(ends[2])})."
        if only_spread:
            sentence, notes = f"Only the spread differs: {ratio}.", [gap]
        else:
            notes.append(f"The spread differs too: {ratio}.")
    size, lower, upper = ends.tolist()
    return ArrowEffect(sentence, tuple(notes), size, lower, upper, only_spread)


def _free(family: Regressions) -> np.ndarray:
    """The rows left for estimating a variance once the regression is fitted."""
    return np.maximum(family.rows - len(family.regressors) - 1, 1e-3)


def _between(family: ProbabilityTable | Regressions, parent: str, contrast: Contrast) -> str:
    levels = family.data.levels[parent]
    return f"where {parent} is “{levels[contrast.second]}” than where it is “{levels[contrast.first]}”"


def _notes(strata: Strata, contrast: Contrast, many_outcomes: bool = False) -> list[str]:
    chosen = ["Other levels differ less, or less clearly."] * (strata.levels > 2 or many_outcomes)
    return chosen + ["This is an average: the sign itself depends on the other parents."] * contrast.mixed
