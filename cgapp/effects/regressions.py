"""The effect under one adjustment set: an additive regression or a logit, standardised over the rows."""

import math
from collections.abc import Set
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from cgapp.effects.design import Design
from cgapp.scoring import newton
from cgapp.scoring.logits import MOST_COEFFICIENTS

_SLOPE_SD = 5.0
"""Of a logit's prior, for a standardised measurement or an indicator. It only keeps separated data finite."""
_FLAT = 1e-4
_SINGULAR = 1e-9
_LEVERAGE_BELOW = 2000  # cases for each coefficient


class Student(NamedTuple):
    """A t distribution."""

    centre: float
    scale: float
    degrees_of_freedom: float


class Fitted(NamedTuple):
    """What one regression says.

    Attributes:
        difference: The effect.
        means: The outcome's average with all rows at the exposure's first value, and at its second.
        log_ratio: That of the two risks; None for a measurement.
        bias_unit: The bias from a hidden confounder is this times R²ʸ·R²ˣ/(1 − R²ˣ) under a root, in its partial R²
            with the outcome and the exposure. NaN for a risk.
        coefficients: A logit's, from which a similar one can start.
    """

    difference: Student
    means: tuple[float, float]
    log_ratio: Student | None
    bias_unit: float
    coefficients: np.ndarray | None = None


def fit_effect(design: Design, adjusted_for: Set[str], near: tuple[Set[str], Fitted] | None = None) -> Fitted | None:
    """None where the rows cannot tell the exposure from what is adjusted for. `near` is a fit under a similar set."""
    start, own = None, len(design.exposure) + 1
    if near and (known := near[1].coefficients) is not None:
        slopes = dict(zip(design.numbers(near[0]), known[own:], strict=True))
        start = np.append(known[:own], [slopes.get(column, 0.0) for column in design.numbers(adjusted_for)])
    return fit_columns(design, np.vstack([design.exposure, design.covariates(adjusted_for)]), start)


def fit_columns(design: Design, columns: np.ndarray, start: np.ndarray | None = None) -> Fitted | None:
    """`fit_effect` for the coefficient of the first of any `columns`, [column, row]."""
    x = np.vstack([np.ones(columns.shape[1]), columns])
    weighted = x * np.sqrt(design.weights)
    sizes, axes = np.linalg.eigh(weighted @ weighted.T)
    known = sizes > _SINGULAR * sizes[-1]
    has_rows = design.weights.sum() >= known.sum() + 1 and design.cases >= 3
    if not has_rows or (axes[1, ~known] ** 2).sum() > 1e-6 or np.ptp(design.outcome) == 0:
        return None
    if design.is_risk:
        return _risks(design, x, start) if len(x) <= MOST_COEFFICIENTS else None
    return _means(design, x, (axes[:, known] / sizes[known]) @ axes[:, known].T, int(known.sum()))


def fit_logit(
    outcome: np.ndarray, x: np.ndarray, weights: np.ndarray, alike: int = 0, start: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients of a 0/1 `outcome` on `x`, whose first row is the constant, and their covariance.

    The next `alike` rows indicate the levels of one factor. Its prior favours none, not even the one without a row.
    """
    precision = np.diag([_FLAT, *[_SLOPE_SD**-2] * (len(x) - 1)])
    precision[1 : alike + 1, 1 : alike + 1] = 2 * (np.eye(alike) - 1 / (alike + 1)) / _SLOPE_SD**2
    values, slopes = np.ascontiguousarray(x[1:]).view(), len(x) - 1
    values.flags.writeable = False  # as the search has them, so that the kernel is compiled once
    every = np.arange(slopes)
    rows = newton.Rows(
        outcome.astype(np.uint8)[None],
        values,
        np.array(weights, float),
        every,
        np.full(slopes, -1),
        np.zeros(slopes),
        np.ones(slopes),
    )
    found = newton.fit(rows, 0, every, precision, np.zeros((1, len(x))) if start is None else np.array([start]))
    whitener = linalg.solve_triangular(found.factor, np.eye(len(x)), lower=True)
    return found.coefficients[0], whitener.T @ whitener


def _means(design: Design, x: np.ndarray, inverse: np.ndarray, rank: int) -> Fitted:
    weights, middle = design.weights, np.average(design.outcome, weights=design.weights)
    coefficients = inverse @ (x @ (weights * (design.outcome - middle)))
    residuals, slope = design.outcome - middle - coefficients @ x, float(coefficients[1])
    first, second = (float(middle + slope * np.average(at - x[1], weights=weights)) for at in design.settings)
    scale, free = _robust_error(design, x, inverse, design.step * inverse[1], residuals, np.ones(x.shape[1]))
    difference = Student(slope * design.step, scale, min(free, weights.sum() - rank))
    bias_unit = abs(design.step) * math.sqrt(inverse[1, 1] * (weights @ residuals**2))
    return Fitted(difference, (first, second), None, bias_unit)


def _risks(design: Design, x: np.ndarray, start: np.ndarray | None) -> Fitted:
    coefficients, covariance = fit_logit(design.outcome, x, design.weights, len(design.exposure), start)
    log_odds, shares = coefficients @ x, design.weights / design.weights.sum()
    by_row, gradients = [], []
    for setting in design.settings:
        by_row.append(special.expit(log_odds + coefficients[1] * (setting - x[1])).clip(1e-12, 1 - 1e-12))
        steepness = shares * by_row[-1] * (1 - by_row[-1])
        gradients.append(x @ steepness)
        gradients[-1][1] = (steepness * setting).sum()
    (first, second), chances = (float(shares @ each) for each in by_row), special.expit(log_odds)

    def student(centre: float, by_first: float, by_second: float) -> Student:
        """The delta method, for a function of the two risks that has these derivatives."""
        gradient = by_first * gradients[0] + by_second * gradients[1]
        spread = (by_first * (by_row[0] - first) + by_second * (by_row[1] - second)) / design.weights.sum()
        residuals, variances = design.outcome - chances, chances * (1 - chances)
        scale, free = _robust_error(design, x, covariance, covariance @ gradient, residuals, variances, spread)
        # Separated data leave no residuals, and the sandwich alone would take that for certainty.
        scale = max(scale, math.sqrt(gradient @ covariance @ gradient))
        return Student(centre, scale, math.inf if design.subjects is None else free)

    log_ratio = student(math.log(second / first), -1 / first, 1 / second)
    difference = student(second - first, -1, 1)
    near_ends = sum(map(_near_an_end, (first, second), design.group_sizes))
    difference = difference._replace(scale=math.sqrt(difference.scale**2 + near_ends))
    return Fitted(difference, (first, second), log_ratio, math.nan, coefficients)


def _near_an_end(risk: float, rows: float) -> float:
    """The variance that the delta method misses where few rows have a risk near 0 or 1.

    It is what one more row with the outcome and one without would add, as in Agresti and Caffo's interval.
    """
    moved = (rows * risk + 1) / (rows + 2)
    return max(moved * (1 - moved) / (rows + 2) - risk * (1 - risk) / rows, 0.0)


def _robust_error(
    design: Design,
    x: np.ndarray,
    inverse: np.ndarray,
    direction: np.ndarray,
    residuals: np.ndarray,
    variances: np.ndarray,
    spread: np.ndarray | float = 0.0,
) -> tuple[float, float]:
    """The sandwich standard error of Σ wᵢ·(direction·xᵢ)·yᵢ, and Satterthwaite's degrees of freedom.

    A unit is a subject, or else a single case, which a counted row has several of. Each unit's residual is enlarged
    by as much as the fit is expected to have shrunk it: for single cases that is HC2. `inverse` is that of the
    information, `variances` are the rows' in it, and `spread` is a row's further share of the estimate.
    """
    lever, weights, subjects = direction @ x, design.weights, design.subjects
    influence, expected = lever * residuals + spread, lever**2 * variances
    # Separate cases of a logit have the model's own variance to fall back on.
    is_small = design.cases < _LEVERAGE_BELOW * len(x) and not (design.is_risk and subjects is None)
    pulls = x * (lever * variances) if is_small else x[:0]
    if subjects is not None:
        influence, expected = (np.bincount(subjects, weights * each) for each in (influence, expected))
        pulls = np.array([np.bincount(subjects, weights * each) for each in pulls])
        weights = np.ones(len(influence))
    leverage = ((inverse @ pulls) * pulls).sum(axis=0) / expected.clip(1e-300) if is_small else np.zeros(len(weights))
    # A unit that is fitted exactly has no residual of its own, and borrows the others' variance.
    alone, shares = leverage > 0.999, expected / (weights @ expected or 1.0)
    pooled = design.weights @ residuals**2 / (design.weights @ variances or 1.0)
    squares = np.where(alone, pooled * expected, influence**2 / (1 - leverage).clip(1e-3))
    return math.sqrt(weights @ squares), max(1 / (weights @ shares**2 or 1.0) - 1, 1.0)
