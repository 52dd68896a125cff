"""A node's parameters as a table, and as curves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from cgapp.model.conjugate import Dirichlet, NormalInverseGamma
from cgapp.model.families import ContinuousFamily, DiscreteFamily, Family

if TYPE_CHECKING:
    from cgapp.model.posterior import Model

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


def summarise(model: Model, name: str, level: float, positions: np.ndarray | None = None) -> pd.DataFrame:
    """A line for each term of each configuration; `positions` picks among the listed configurations."""
    family = model.families[name]
    positions = np.arange(len(family.keys)) if positions is None else positions
    names = terms(family)
    after, before = (_estimates(family, belief, positions, level) for belief in (family.after, family.before))
    if isinstance(family, ContinuousFamily):
        for parts in (after, before):
            spreads = np.array([_own_sd(model, family, parts[0][:, 0], part[:, -1]) for part in parts])
            # Near a bound, a wider normal need not come back as a wider spread.
            for part, spread in zip(parts, (spreads[0], spreads.min(axis=0), spreads.max(axis=0)), strict=True):
                part[:, 0], part[:, -1] = model.own_units.inverse(name).within(part[:, 0]), spread
    each = np.repeat(positions, len(names))
    columns = ["estimate", "lower", "upper", "prior", "prior_lower", "prior_upper"]
    table = pd.DataFrame({name: part.ravel() for name, part in zip(columns, (*after, *before), strict=True)})
    table.insert(0, "term", names * len(positions))
    table = table.assign(rows=family.rows[each], prior_only=family.rows[each] == 0)
    if family.parents:
        table.index = pd.MultiIndex.from_arrays(configuration_levels(family, each), names=family.parents)
    return table


def curves(model: Model, name: str, position: int, term: int, points: int = 200) -> pd.DataFrame:
    """The prior and posterior density of one term, around the posterior: the columns value, prior and posterior."""
    family = model.families[name]
    after, before, at = family.after, family.before, np.array([position])
    estimates = _estimates(family, after, at, 0.9)
    estimate, lower, upper = (part[0, term] for part in estimates)
    if isinstance(family, DiscreteFamily):
        edges = np.linspace(max(0, 2 * lower - upper), min(1, 2 * upper - lower), points + 1)
    else:
        # Without rows, or nearly, the interval is so wide that the curve would be a spike.
        _, narrow_lower, narrow_upper = (part[0, term] for part in _estimates(family, after, at, 0.2))
        reach = min(upper - lower, 12 * (narrow_upper - narrow_lower))
        start = estimate - 1.3 * reach
        edges = np.linspace(max(start, 0) if terms(family)[term] == SD else start, estimate + 1.3 * reach, points + 1)
    prior, posterior = (np.diff(_cdf(family, belief, at, term, edges)) for belief in (before, after))
    if isinstance(family, ContinuousFamily) and term == 0:
        edges = model.own_units.inverse(name).within(edges)
    elif isinstance(family, ContinuousFamily) and terms(family)[term] == SD:
        edges = _own_sd(model, family, np.full(len(edges), estimates[0][0, 0]), edges)
    steps = np.diff(edges)
    frame = pd.DataFrame({"value": edges[:-1] + steps / 2, "prior": prior, "posterior": posterior})[steps > 0]
    return frame.assign(prior=frame.prior / steps[steps > 0], posterior=frame.posterior / steps[steps > 0])


def _own_sd(model: Model, family: ContinuousFamily, typical: np.ndarray, sds: np.ndarray) -> np.ndarray:
    """Residual spreads around these heights on the model's scale, in the child's own units."""
    if family.data.encoding.transforms[family.child].is_identity:
        return sds
    way_back = model.own_units.way_back(family.child, tuple(sorted(family.columns[:-1].tolist())))
    return np.sqrt(way_back.moments(typical, sds)[1])


def _t_terms(belief: NormalInverseGamma, middle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Location and scale, [configuration, term], of all terms but the last. Typical values are those at `middle`."""
    typical, intercept = belief.line(middle), belief.line(np.zeros_like(middle))
    locations = np.column_stack([typical[0], intercept[0], belief.slopes])
    return locations, np.column_stack([typical[1], intercept[1], belief.slope_scales])


def _estimates(
    family: Family, belief: Dirichlet | NormalInverseGamma, positions: np.ndarray, level: float
) -> list[np.ndarray]:
    """Estimates, lower ends and upper ends, each [configuration, term], on the model's scale."""
    belief = belief.take(positions)
    if isinstance(belief, Dirichlet):
        return [belief.probabilities, *belief.interval(level)]
    assert isinstance(family, ContinuousFamily)
    locations, scales = _t_terms(belief, family.after.mu[positions, :-1])
    reach = belief.half_width(scales, level)
    spreads = np.sqrt(belief.variances), *belief.sd_interval(level)
    return [np.column_stack([locations + sign * reach, sd]) for sign, sd in zip((0, -1, 1), spreads, strict=True)]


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
    return special.stdtr(belief.degrees, (x - locations[0, term]) / scales[0, term])
