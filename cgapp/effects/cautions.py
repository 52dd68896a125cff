"""Signs that the rows support the regression less well than its interval suggests."""

import math
from collections.abc import Set

import numpy as np
from scipy import special

from cgapp.data import Dataset
from cgapp.effects.design import Design
from cgapp.effects.regressions import fit_columns, fit_logit
from cgapp.effects.selection import shares_left
from cgapp.words.answers import Cautions

_LOPSIDED = math.log(20)
"""A row has hardly any counterpart if its odds of exposure are this far from those of all rows."""
_MOST_UNMATCHED, _MOST_EXPLAINED = 0.2, 0.9
_LEAST_LEFT, _FEWEST_CASES = 1e-4, 6
_CURVED_T, _LEAST_BEND = 3.3, 0.02  # the second is a share of the variance that the straight line leaves


def cautions(data: Dataset, design: Design, adjusted_for: Set[str]) -> Cautions:
    """Those that apply to one regression."""
    question, weights = design.question, design.weights
    factors = data.encoding.factors
    found = Cautions(binned=tuple(n for n in (question.exposure, question.outcome) if n in factors and factors[n].cuts))
    exposure_left, outcome_left = shares_left(design, adjusted_for) if adjusted_for else (1.0, 1.0)
    found, counts = found._replace(fixed=outcome_left < _LEAST_LEFT), {}
    if design.is_risk:
        counts[question.outcome] = min(weights @ design.outcome, weights @ (1 - design.outcome))
    if design.has_levels:
        counts[question.exposure] = min(design.group_sizes)
        unmatched = _unmatched(design, adjusted_for) if adjusted_for and counts[question.exposure] else 0.0
        found = found._replace(unmatched=unmatched if unmatched > _MOST_UNMATCHED else None)
    else:
        explained = 1 - exposure_left
        low, high = data.ranges[question.exposure]
        is_outside = any(not low <= at <= high for at in question.compare) if question.compare else high - low < 1
        found = found._replace(
            explained=explained if explained > _MOST_EXPLAINED else None,
            outside=(low, high) if is_outside else None,
            curved=_is_curved(design, adjusted_for),
        )
    return found._replace(few=tuple((name, round(count)) for name, count in counts.items() if count < _FEWEST_CASES))


def _unmatched(design: Design, adjusted_for: Set[str]) -> float:
    """The share of the rows compared that are nearly sure to have the level which they have."""
    compared = design.exposure[1:].sum(axis=0) == 0
    exposed, weights = design.exposure[0, compared], design.weights[compared]
    x = np.vstack([np.ones(len(exposed)), design.covariates(adjusted_for)[:, compared]])
    log_odds = fit_logit(exposed, x, weights)[0] @ x - special.logit(np.average(exposed, weights=weights))
    return float(np.average(np.abs(log_odds) > _LOPSIDED, weights=weights))


def _is_curved(design: Design, adjusted_for: Set[str]) -> bool:
    """Whether a bend at the exposure's median is clear, and large enough to matter."""
    bend = np.abs(design.exposure[0] - np.median(design.exposure[0]))
    found = fit_columns(design, np.vstack([bend, design.exposure, design.covariates(adjusted_for)]))
    if found is None:
        return False
    size, error, _ = found.difference
    return abs(size) > _CURVED_T * error and size**2 > _LEAST_BEND * design.cases * error**2
