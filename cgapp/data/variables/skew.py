"""Which continuous columns get a normalising transform.

Splitting a skewed or heavy-tailed column over many configurations imitates its shape, so the score gives it false
parents. But a column that is Gaussian within the levels of discrete columns is just what the model expects, however
skewed it looks as a whole. So a misshapen column is transformed unless it fits better as it is, given the few
discrete columns that explain it best.
"""

from dataclasses import replace
from typing import Any

from cgapp.data.choices import Choices
from cgapp.data.parsing.columns import for_columns
from cgapp.data.transforms import IDENTITY, logarithm, normalising
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.mixtures import MixtureTest, row_keys
from cgapp.data.variables.rules import Measure

_SKEWNESS, _KURTOSIS = 1.0, 2.0
_FEWEST_ROWS = 20


def with_transforms(decisions: dict[str, Decision], choices: Choices, memo: dict[Any, Any]) -> dict[str, Decision]:
    """The decisions with the transforms that the user chose, or that the columns' shapes call for."""
    wanted = [d for d in decisions.values() if isinstance(d.rule, Measure) and _wants_transform(d, choices)]
    if not wanted:
        return decisions
    rows, by_name = len(wanted[0].cells), [decisions[name] for name in sorted(decisions)]
    factors = {memo.setdefault(d.rule, len(memo)): d for d in by_name if d.kind == "discrete"}
    untested = any(decision.column not in memo for decision in wanted)
    tie_breaks = row_keys((decision.column for decision in by_name), rows if untested else 0)

    def transformed(decision: Decision) -> Decision:
        assert isinstance(decision.rule, Measure)
        if decision.column not in memo:
            fitted = normalising(decision.shape.quantiles)
            memo[decision.column] = fitted, MixtureTest(decision, fitted, tie_breaks)
        (transform, mixture), chosen = memo[decision.column], choices.transform.get(decision.name)
        if chosen == "log":
            transform, remark = logarithm(decision.cells), "You put it on a log scale."
        elif chosen:
            remark = "You chose to normalise it."
        elif factors and mixture.passes(factors):
            transform, remark = IDENTITY, "Not transformed: the discrete columns explain its shape."
        else:
            skewed = abs(decision.shape.skewness) > _SKEWNESS
            remark = f"Normalised, because it {'is skewed' if skewed else 'has heavy tails'}."
        return replace(decision, rule=replace(decision.rule, transform=transform), reason=f"{decision.reason} {remark}")

    return decisions | {decision.name: decision for decision in for_columns(transformed, wanted, rows)}


def _wants_transform(decision: Decision, choices: Choices) -> bool:
    if decision.name in choices.transform or decision.name in choices.continuous:
        return choices.transform.get(decision.name, "none") != "none"
    shape = decision.shape
    return shape.count >= _FEWEST_ROWS and (abs(shape.skewness) > _SKEWNESS or shape.kurtosis > _KURTOSIS)
