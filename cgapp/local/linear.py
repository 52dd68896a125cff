"""What the two forms of a measurement share: beliefs about normal regressions, and how they are reported."""

import numpy as np
import pandas as pd
from scipy import special

from cgapp.cache import cached_property
from cgapp.local.conjugate import NormalInverseGamma
from cgapp.local.family import Family, densities
from cgapp.local.ways_back import WaysBack

TYPICAL, SD = "typical value", "sd"


class LinearFamily(Family):
    """Its `terms` are the typical value, the intercept, one for each of the beliefs' slopes, and the sd."""

    @property
    def local_prior(self) -> NormalInverseGamma:
        raise NotImplementedError

    @property
    def posterior(self) -> NormalInverseGamma:
        raise NotImplementedError

    def lines(self, codes: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The plug-in mean and variance of the child in some encoded rows, on the model's scale."""
        raise NotImplementedError

    @cached_property
    def columns(self) -> np.ndarray:
        """Where the regressors, and then the child, stand among the measurements in the engine's order."""
        return np.array([self.table.index[name] - self.table.discrete for name in (*self.regressors, self.child)])

    @property
    def centre(self) -> np.ndarray:
        """The means over all rows of the regressors, and then of the child."""
        return self.table.centre[self.columns]

    @property
    def spread(self) -> np.ndarray:
        """Their standard deviations."""
        return self.table.spread[self.columns]

    def slopes_of(self, regressor: str) -> tuple[np.ndarray, np.ndarray]:
        """The location and the scale of its slope's t in each set of parameters."""
        place = self.regressors.index(regressor) - len(self.regressors)
        return self.posterior.slopes[:, place], self.posterior.slope_scales[:, place]

    @property
    def _limits(self) -> np.ndarray:
        return np.column_stack([super()._limits[:, :-1], [0, np.inf]])

    def _intervals(self, level: float, units: WaysBack, positions: np.ndarray) -> pd.DataFrame:
        both = [self._estimates(belief, positions, level) for belief in (self.posterior, self.local_prior)]
        for parts in both:
            spreads = np.array([self._own_sd(units, parts[0][:, 0], part[:, -1]) for part in parts])
            # Near a bound, a wider normal need not come back as a wider spread.
            for part, spread in zip(parts, (spreads[0], spreads.min(axis=0), spreads.max(axis=0)), strict=True):
                part[:, 0], part[:, -1] = units.inverse(self.child).within(part[:, 0]), spread
        return self._summary(positions, *both)

    def _curves(self, units: WaysBack, position: int, term: int, points: int) -> pd.DataFrame:
        at, name = np.array([position]), self.terms[term]
        estimates, lower, upper = (part[0] for part in self._estimates(self.posterior, at, 0.9))
        # Without rows, or nearly, the interval is so wide that the curve would be a spike.
        _, narrow_lower, narrow_upper = (part[0] for part in self._estimates(self.posterior, at, 0.2))
        reach = 1.3 * np.minimum(upper - lower, 12 * (narrow_upper - narrow_lower))[term]
        first = estimates[term] - reach
        edges = np.linspace(max(first, 0) if name == SD else first, estimates[term] + reach, points + 1)
        shares = [self._cdf(belief.take(at), at, term, edges) for belief in (self.local_prior, self.posterior)]
        if name == TYPICAL:
            edges = units.inverse(self.child).within(edges)
        elif name == SD:
            edges = self._own_sd(units, np.full(len(edges), estimates[0]), edges)
        return densities(edges, *shares)

    def _own_sd(self, units: WaysBack, typical: np.ndarray, sds: np.ndarray) -> np.ndarray:
        """Residual spreads around these heights on the model's scale, in the child's own units."""
        if self.data.encoding.transforms[self.child].is_identity:
            return sds
        return np.sqrt(units.way_back(self.child, tuple(self.columns[:-1].tolist())).moments(typical, sds)[1])

    def _t_terms(self, belief: NormalInverseGamma, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The location and scale of the t of all terms but the last, [position, term]."""
        middle = self.posterior.mu[positions, :-1]
        typical, intercept = belief.line(middle), belief.line(np.zeros_like(middle))
        locations = np.column_stack([typical[0], intercept[0], belief.slopes])
        return locations, np.column_stack([typical[1], intercept[1], belief.slope_scales])

    def _estimates(self, belief: NormalInverseGamma, positions: np.ndarray, level: float) -> list[np.ndarray]:
        """Estimates, lower ends and upper ends on the model's scale, each [position, term]."""
        belief = belief.take(positions)
        locations, scales = self._t_terms(belief, positions)
        reach, spreads = belief.half_width(scales, level), (np.sqrt(belief.variances), *belief.sd_interval(level))
        return [np.column_stack([locations + sign * reach, sd]) for sign, sd in zip((0, -1, 1), spreads, strict=True)]

    def _cdf(self, belief: NormalInverseGamma, at: np.ndarray, term: int, x: np.ndarray) -> np.ndarray:
        if self.terms[term] == SD:
            return special.chdtrc(belief.degrees, belief.phi / np.maximum(x, 1e-100) ** 2)
        locations, scales = self._t_terms(belief, at)
        return special.stdtr(belief.degrees, (x - locations[0, term]) / scales[0, term])
