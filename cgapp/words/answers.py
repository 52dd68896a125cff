"""What an exposure does to an outcome."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from cgapp.words import counted, estimate, listing, number
from cgapp.words.searches import AT_RANDOM

Ends = tuple[float, float, float]
"""An estimate, and the lower and upper end of its interval."""

NOTHING_TO_VARY = "There is no single answer whose sensitivity could be judged."


class Asked(NamedTuple):
    """A question with its defaults filled in, and the unit that the outcome's cells carry, if any."""

    exposure: str
    outcome: str
    compare: tuple[Any, Any] | None
    outcome_level: str | None
    level: float
    unit: str = ""


class Cautions(NamedTuple):
    """Doubts about a regression. A field is empty where there is no cause for that one.

    Attributes:
        unmatched: The share of rows that have hardly any counterpart at the exposure's other level.
        explained: The share of a measured exposure's variance that the adjustment explains.
        fixed: What is adjusted for leaves next to nothing of the outcome's variance.
        outside: The exposure's range, if the change asked about leaves it.
        curved: The outcome clearly bends with a measured exposure.
        few: The exposure or the outcome, with the few cases that its rarer side has.
        binned: Those of the two that are measurements cut into bins.
        imputed: The variables adjusted for whose gaps were filled in.
    """

    unmatched: float | None = None
    explained: float | None = None
    fixed: bool = False
    outside: tuple[float, float] | None = None
    curved: bool = False
    few: tuple[tuple[str, int], ...] = ()
    binned: tuple[str, ...] = ()
    imputed: tuple[str, ...] = ()


class Departures(NamedTuple):
    """How a fitted network's answers depart from the total effect.

    Attributes:
        through: The outcome's parents that descend from the exposure.
        transformed: Those of the exposure and the outcome that have a transform.
        unadjusted: The variables that the effect is adjusted for, and that are no parents of the outcome.
    """

    has_arrow: bool
    has_path: bool
    through: tuple[str, ...]
    transformed: tuple[str, ...]
    unadjusted: tuple[str, ...]


def change(asked: Asked) -> str:
    """The change in the exposure, as the subject of a sentence that has begun."""
    if asked.compare is None:
        return f"one unit more of {asked.exposure}"
    first, second = (f"“{each}”" if isinstance(each, str) else number(each, 10) for each in asked.compare)
    return f"changing {asked.exposure} from {first} to {second}"


def target(asked: Asked) -> str:
    """What is compared."""
    if asked.outcome_level is None:
        return f"the average {asked.outcome}"
    return f"the chance that {asked.outcome} is “{asked.outcome_level}”"


def axis_title(asked: Asked) -> str:
    """For a chart of effects."""
    unit = " (percentage points)" if asked.outcome_level is not None else f" ({asked.unit})" * bool(asked.unit)
    return f"Change in {target(asked)}{unit}"


def amount(asked: Asked, value: float, among: Sequence[float], *, signed: bool = True, unit: bool = False) -> str:
    """A difference in the outcome, with as many decimals as the others `among` which it stands.

    One of risks is in percentage points.

    >>> amount(Asked("x", "y", None, None, 0.9), 619.2, [1722.4, 619.2, 2830.0])
    '+620'
    """
    if math.isnan(value):
        return "unknown"
    is_risk = asked.outcome_level is not None
    factor = 100 if is_risk else 1
    text = _rounded(factor * value, [factor * each for each in among if not math.isnan(each)])
    text = "+" * (signed and value > 0 and bool(text.strip("0."))) + text
    return text + (" percentage points" if is_risk else f" {asked.unit}".rstrip()) * unit


def _rounded(value: float, among: Sequence[float]) -> str:
    """Three digits of the largest, or up to two more if it takes those to tell them apart."""
    largest = max(map(abs, (value, *among)))
    if not 1e-4 <= largest < 1e12:
        return number(value, 3)
    size = min(max(10 * (max(among) - min(among)), largest / 100), largest) if len(among) > 2 else largest
    decimals = 2 - math.floor(math.log10(size))
    return f"{round(value, decimals) + 0:,.{max(decimals, 0)}f}".replace("-", "−")


def sized(asked: Asked, ends: Ends) -> str:
    """Such as "+3.4 kg (90% interval +2.7 to +4.1)"."""
    return f"{amount(asked, ends[0], ends, unit=True)} {interval(asked, ends)}"


def interval(asked: Asked, ends: Ends, *, signed: bool = True) -> str:
    """In brackets, with its level."""
    lower, upper = (amount(asked, end, ends, signed=signed) for end in ends[1:])
    return f"({asked.level * 100:g}% interval {lower} to {upper})"


def answered(
    asked: Asked, ends: Ends, adjusted_for: Sequence[str], undecided: Sequence[str], extent: str, *, is_stated: bool
) -> str:
    """The one sentence. Unless it `is_stated` that the exposure comes before the outcome, an effect is conditional."""
    size, lower, upper = ends
    if lower <= 0 <= upper:
        claim = f"No clear effect: {change(asked)} moves {target(asked)} by {sized(asked, ends)}"
    else:
        verb, turned = ("raises", ends) if size > 0 else ("lowers", (-size, -upper, -lower))
        by = f"{amount(asked, turned[0], turned, signed=False, unit=True)} {interval(asked, turned, signed=False)}"
        condition = f"if {asked.exposure} comes before {asked.outcome}, " * (not is_stated)
        claim = f"{_opening(condition + change(asked))} {verb} {target(asked)} by {by}"
    clauses = [f"adjusted for {listing(adjusted_for, 6)}"] * bool(adjusted_for)
    clauses += [f"with or without adjusting for {listing(undecided, 3)}"] * bool(undecided)
    return f"{claim}, {', '.join(clauses) or 'with nothing to adjust for'}; {extent} used."


def depends(asked: Asked, asks: Sequence[str], undecided: int, if_before: Ends, if_after: Ends) -> str:
    """Both answers, where the rules leave the order open."""
    names = [*asks[:4], *[counted(undecided - len(asks[:4]), "other variable")] * (undecided > len(asks[:4]))]
    comes, they = ("come", "they all") if undecided > 1 else ("comes", "it")
    first = "the rows cannot tell what it does"
    if not math.isnan(if_before[0]):
        first = f"{change(asked)} moves {target(asked)} by {sized(asked, if_before)}"
    second = f"by {sized(asked, if_after)}"
    if math.isnan(if_before[0]):
        second = f"{change(asked)} moves {target(asked)} {second}"
    return (
        f"The answer depends on what came first. If {listing(names)} {comes} before {asked.exposure}, {first}. "
        f"If {they} {comes} after it, {second}."
        + " If some come before and some after, it may be neither."
        * (undecided > 1)
    )


def ruled_out(asked: Asked, *, outcome_first: bool) -> str:
    """Where the rules leave the exposure no way to act."""
    reason = f"they allow no path of arrows from {asked.exposure} to {asked.outcome}"
    if outcome_first:
        reason = f"they put {asked.outcome} before {asked.exposure}"
    return f"This question has no answer under your rules: {reason}. Swap the two, or change the rules."


def inseparable(asked: Asked, adjusted_for: Sequence[str], found: Cautions) -> str:
    """Where no regression can be fitted."""
    if empty := [name for name, count in found.few if count == 0]:
        return f"The rows cannot answer this: those in use do not have both sides of {empty[0]}. Choose other levels."
    if not adjusted_for:
        return f"The rows cannot answer this: too few of them differ in {asked.exposure} and {asked.outcome}."
    return (
        f"The rows cannot answer this: too few of them differ in {asked.exposure} and agree on "
        f"{listing(adjusted_for, 6)}. Leave out any column that repeats {asked.exposure}."
    )


def risks(asked: Asked, means: tuple[float, float], ratio: Ends) -> str:
    """The two risks and their ratio."""
    first, second = (f"{_rounded(100 * mean, [100 * max(means)])}%" for mean in means)
    size, lower, upper = (_rounded(end, ratio) if ratio[2] < 10 else number(end, 3) for end in ratio)
    ends = f"{asked.level * 100:g}% interval {lower} to {upper}"
    return f"The chance goes from {first} to {second}, a risk ratio of {size} ({ends})."


def either_order(asked: Asked, undecided: Sequence[str], if_before: Ends, if_after: Ends) -> str:
    """Where the order is open, and does not matter."""
    first, second = (amount(asked, ends[0], if_before) for ends in (if_before, if_after))
    return (
        f"Your rules do not say whether {listing(undecided, 3)} came before {asked.exposure}. That hardly matters: the "
        f"estimate is {first} if so, and {second} if not."
    )


def exposure_first(asked: Asked) -> str:
    """Where only the question says which of the two comes first."""
    return f"This takes for granted that {asked.exposure} comes before {asked.outcome}. Your rules do not say so."


def warnings(asked: Asked, found: Cautions) -> list[str]:
    """Reasons to doubt the answer."""
    exposure, sentences = asked.exposure, []
    if found.unmatched is not None:
        sentences.append(
            f"The two groups of {exposure} hardly overlap: {found.unmatched:.0%} of their rows have almost no "
            "counterpart in the other group. For those, the answer is an extrapolation."
        )
    if found.explained is not None:
        sentences.append(
            f"What is adjusted for explains {min(found.explained, 0.99):.0%} of the variance of {exposure}. Like rows "
            "hardly differ in it, so the answer is an extrapolation."
        )
    if found.fixed:
        sentences.append(
            f"{asked.outcome} can be worked out from what is adjusted for, which leaves {exposure} nothing to change. "
            f"One of those variables probably comes after {exposure}."
        )
    if found.outside is not None:
        low, high = (number(end, 4) for end in found.outside)
        sentences.append(f"This goes beyond the data, where {exposure} runs from {low} to {high}. Compare two values.")
    if found.curved:
        sentences.append(
            f"The relation with {exposure} is clearly curved, so this is only an average slope. Bin {exposure} to "
            "compare parts of its range."
        )
    for name, count in found.few:
        sentences.append(f"One side of {name} has only {counted(count, 'row')}, so the interval is rough.")
    return sentences


def remarks(asked: Asked, found: Cautions, left_out: int) -> list[str]:
    """What was done to the rows and to the two columns."""
    sentences = [f"Left out for a gap: {counted(left_out, 'row')}."] * (left_out > 0)
    if found.imputed:
        filled = (
            f"The gaps in {listing(found.imputed, 3)} were filled in several times, and the interval allows for it."
        )
        sentences.append(f"{filled} {AT_RANDOM}")
    return sentences + [
        f"{name} is cut into bins. Make it continuous for an answer in its own units." for name in found.binned
    ]


def hidden_confounder(asked: Asked, for_estimate: float, for_interval: float, *, is_clear: bool) -> str:
    """The E-value of a risk, or else the robustness value."""
    both = f"both {asked.exposure} and {asked.outcome}"
    if asked.outcome_level is not None:
        strength, end = f"a risk ratio of {estimate(for_estimate)} with {both} (the E-value)", estimate(for_interval)
        need = f"would need {strength}"
    else:
        share, end = (f"{number(100 * value, 2)}%" for value in (for_estimate, for_interval))
        need = f"would have to explain {share} of the variance left in {both} (the robustness value)"
    rest = f"With {end}, the interval would reach zero." if is_clear else "The interval includes zero as it is."
    return f"To explain the estimate away, a common cause that is not in the table {need}. {rest}"


def assumption(asked: Asked) -> str:
    """One line."""
    return (
        f"Assumed: every common cause of {asked.exposure} and {asked.outcome} is in the table, your order is right, "
        f"and effects add up{' on the scale of log odds' * (asked.outcome_level is not None)}."
    )


def sensitivity(
    asked: Asked, own: Ends, estimates: Sequence[float], farthest: str, *, other_signs: int, unanswered: int
) -> str:
    """How far the estimate moves under other priors, against the half width of its own interval."""
    move = max(abs(each - own[0]) for each in estimates) / max((own[2] - own[1]) / 2, 1e-300)
    judgement = "hardly depends" if move < 0.3 else "depends a little" if move < 1 else "depends"
    low, high = (amount(asked, end, own) for end in (min(estimates), max(estimates)))
    span = f"is {low} every time" if low == high else f"runs from {low} to {high}"
    text = f"The answer {judgement} on the prior: under {len(estimates)} settings, the estimate {span}."
    text += f" It moves most with “{farthest}”." * (move >= 0.3)
    text += f" Under {other_signs} of them, the verdict on whether there is an effect changes." * bool(other_signs)
    return text + f" Another {unanswered} give no single answer." * bool(unanswered)


def independence(first: str, second: str, given: Sequence[str]) -> str:
    """One that a network implies."""
    return f"{first} and {second} are unrelated" + f" given {listing(given, 8)}" * bool(given)


def independences(total: int, contradicted: int, worst: tuple[str, str, Sequence[str]] | None) -> str:
    """Whether the data contradict a network."""
    if not total:
        return "This network links every pair, so it implies no independence that the data could contradict."
    implied = f"the {counted(total, 'independence')} that this network implies"
    if worst is None:
        return f"The data do not contradict {implied}. That does not prove it right."
    return f"The data contradict {contradicted:,} of {implied}, most clearly that {independence(*worst)}."


def beside_model(asked: Asked, own: Ends, arrow: Ends | None, what_if: float, found: Departures) -> list[str]:
    """What the best network's arrow says and what What if says, each with the reason if it is something else."""
    name, transformed = f"{asked.exposure} → {asked.outcome}", listing(found.transformed)

    def judged(value: float, reasons: list[str]) -> str:
        if abs(value - own[0]) <= 0.3 * (own[2] - own[1]) / 2:
            return ", which agrees."
        return f". It differs because {'; and '.join(reasons or ['it rests on one network, and on the prior'])}."

    reasons = [f"it is worked out on the transformed scale of {transformed}, not on plain averages"] * bool(transformed)
    if not found.has_arrow:
        first = f"The best network has no arrow {name}. A network keeps only the arrows with strong evidence."
    elif arrow is None:
        first = f"The arrow {name} is described for other levels, so the two cannot be compared."
    else:
        direct = [f"it holds {listing(found.through, 3)} fixed, and so is only the direct part"] * bool(found.through)
        fewer = [f"it does not adjust for {listing(found.unadjusted, 3)}"] * bool(found.unadjusted)
        first = f"The arrow {name} gives {sized(asked, arrow)}{judged(arrow[0], direct + reasons + fewer)}"
    if not found.has_path:
        return [first, "What if shows no change, because the best network has no path from the one to the other."]
    reasons += ["it has only the paths that the best network kept"] * (not found.has_arrow)
    difference = amount(asked, what_if, own, unit=True)
    return [first, f"Two interventions in What if differ by {difference}{judged(what_if, reasons)}"]


def _opening(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]


def legend(asked: Asked, roles: set[str], *, has_path: bool, has_dashes: bool) -> str:
    """What the marks mean in a drawing of the best network that has these `roles`."""
    meanings = {
        "confounder": "A confounder causes both.",
        "mediator": "A mediator passes the effect on, and is not adjusted for.",
        "collider": "A collider is caused by both, and adjusting for it would distort the answer.",
        "comes after": f"What comes after {asked.exposure} is never adjusted for.",
    }
    first = "Thick blue arrows carry the effect."
    if not has_path:
        first = "The dotted blue arrow is your question: the best network has no such path, but it is measured anyway."
    first += " Orange marks what is adjusted for." * bool(roles & {"confounder", "adjusted for"})
    sentences = [first, *(meaning for role, meaning in meanings.items() if role in roles)]
    return " ".join(sentences + ["Dashed arrows could point either way."] * has_dashes)


def adjustment_sets(asked: Asked, sets: Sequence[Sequence[str]], *, is_cut: bool = False) -> str:
    """What a network's minimal adjustment sets come to. With `is_cut`, it may have more than these."""
    if not sets:
        return f"No set will do: in this network {asked.outcome} is a direct cause of {asked.exposure}."
    if not sets[0]:
        return f"Nothing: this network has no open back door from {asked.exposure} to {asked.outcome}."
    if len(sets) == 1:
        return f"The one minimal set is {listing(sets[0], 12)}."
    return f"Any one of these {len(sets)} minimal sets is enough." + " There may be more." * is_cut
