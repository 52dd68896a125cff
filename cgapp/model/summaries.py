"""A node's parameters as a table, and as curves."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from cgapp.model.conjugate import Dirichlet, NormalInverseGamma
from cgapp.model.families import ContinuousFamily, DiscreteFamily, Family

TYPICAL, INTERCEPT, SD = "typical value", "intercept", "sd"


def terms(family: Family) -> list[str]:
    """The names of the numbers that describe one configuration."""
    if isinstance(family, DiscreteFamily):
        return list(family.data.levels[family.child])
    return [TYPICAL, INTERCEPT, *(f"slope of {name}" for name in family.regressors), SD]


def configuration_levels(family: Family, positions: np.ndarray) -> list[np.ndarray]:
    """For each discrete parent, its level in these listed configurations."""
    codes = family.configurations[positions].T
    return [np.array(family.data.levels[name], object)[own] for name, own in zip(family.parents, codes, strict=True)]


def summarise(family: Family, level: float, positions: np.ndarray | None = None) -> pd.DataFrame:
    """A line for each term of each configuration; `positions` picks among the listed configurations."""
    positions = np.arange(len(family.keys)) if positions is None else positions
    names = terms(family)
    after, before = (_estimates(family, belief, positions, level) for belief in (family.after, family.before))
    each = np.repeat(positions, len(names))
    columns = ["estimate", "lower", "upper", "prior", "prior_lower", "prior_upper"]
    table = pd.DataFrame({name: part.ravel() for name, part in zip(columns, (*after, *before), strict=True)})
    table.insert(0, "term", names * len(positions))
    table = table.assign(rows=family.rows[each], prior_only=family.rows[each] == 0)
    if family.parents:
        table.index = pd.MultiIndex.from_arrays(configuration_levels(family, each), names=family.parents)
    return table


def curves(family: Family, position: int, term: int, points: int = 200) -> pd.DataFrame:
    """The prior and posterior density of one term, around the posterior: the columns value, prior and posterior."""
    after, before, at = family.after, family.before, np.array([position])
    estimate, lower, upper = (part[0, term] for part in _estimates(family, after, at, 0.9))
    if isinstance(family, DiscreteFamily):
        edges = np.linspace(max(0, 2 * lower - upper), min(1, 2 * upper - lower), points + 1)
    else:
        # Without rows, or nearly, the interval is so wide that the curve would be a spike.
        _, narrow_lower, narrow_upper = (part[0, term] for part in _estimates(family, after, at, 0.2))
        reach = min(upper - lower, 12 * (narrow_upper - narrow_lower))
        start = estimate - 1.3 * reach
        edges = np.linspace(max(start, 0) if terms(family)[term] == SD else start, estimate + 1.3 * reach, points + 1)
    step = max(edges[1] - edges[0], 1e-300)
    prior, posterior = (np.diff(_cdf(family, belief, at, term, edges)) / step for belief in (before, after))
    return pd.DataFrame({"value": (edges[1:] + edges[:-1]) / 2, "prior": prior, "posterior": posterior})


def _t_terms(belief: NormalInverseGamma, middle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Location and scale, [configuration, term], of all terms but the last. Typical values are those at `middle`."""
    typical, intercept = belief.line(middle), belief.line(np.zeros_like(middle))
    locations = np.column_stack([typical[0], intercept[0], belief.slopes])
    return locations, np.column_stack([typical[1], intercept[1], belief.slope_scales])


def _estimates(
    family: Family, belief: Dirichlet | NormalInverseGamma, positions: np.ndarray, level: float
) -> list[np.ndarray]:
    """Estimates, lower ends and upper ends, each [configuration, term]."""
    belief = belief.take(positions)
    if isinstance(belief, Dirichlet):
        return [belief.probabilities, *belief.interval(level)]
    assert isinstance(family, ContinuousFamily)
    locations, scales = _t_terms(belief, family.after.mu[positions, :-1])
    reach = belief.half_width(scales, level)
    spreads = np.sqrt(belief.variances), *belief.sd_interval(level)
    parts = [np.column_stack([locations + sign * reach, sd]) for sign, sd in zip((0, -1, 1), spreads, strict=True)]
    for part in parts:
        part[:, 0] = family.data.encoding.transforms[family.child].inverse(part[:, 0])
    return parts


def _cdf(
    family: Family, belief: Dirichlet | NormalInverseGamma, at: np.ndarray, term: int, x: np.ndarray
) -> np.ndarray:
    belief = belief.take(at)
    if isinstance(belief, Dirichlet):
        return special.betainc(belief.alpha[0, term], np.delete(belief.alpha[0], term).sum() + 1e-300, x)
    assert isinstance(family, ContinuousFamily)
    locations, scales = _t_terms(belief, family.after.mu[at, :-1])
    if term == locations.shape[1]:
        return special.chdtrc(belief.degrees, belief.phi / np.maximum(x, 1e-100) ** 2)
    y = family.data.encoding.transforms[family.child].forward(x) if term == 0 else x
    return special.stdtr(belief.degrees, (y - locations[0, term]) / scales[0, term])
