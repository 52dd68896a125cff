"""A measurement: a regression on its continuous parents in each configuration of its discrete ones (Bøttcher §4.4)."""

import numpy as np
import pandas as pd
from scipy import special

from cgapp.cache import cached_property
from cgapp.data.configurations import configuration_numbers
from cgapp.graph.space import Parents
from cgapp.model.conjugate import NormalInverseGamma
from cgapp.model.local.configured import ByConfiguration, densities
from cgapp.model.local.predictive import add_log_densities, draw_values, records_for
from cgapp.model.ways_back import WaysBack
from cgapp.prior import Regression
from cgapp.prior.imaginary import imaginary_database
from cgapp.scoring.formulas import posterior_factor
from cgapp.statistics.sums import Statistics, leading_entries

TYPICAL, INTERCEPT, SD = "typical value", "intercept", "sd"


class Regressions(ByConfiguration):
    """A `LocalDistribution`. Its `sums` are those of the products of the constant, the regressors and the child."""

    def _observed(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        sums, codes = statistics.products(self.factors, self._z, len(self.columns))
        return configuration_numbers(codes, self.shape, codes.shape[1]), sums

    @property
    def rows(self) -> np.ndarray:
        return self.sums[0, 0]

    @property
    def terms(self) -> list[str]:
        return [TYPICAL, INTERCEPT, *(f"slope of {name}" for name in self.regressors), SD]

    @cached_property
    def columns(self) -> np.ndarray:
        """Where the regressors, and then the child, stand among the measurements in the engine's order."""
        return np.array([self.table.index[name] - self.table.discrete for name in (*self.regressors, self.child)])

    @property
    def _z(self) -> Parents:
        return (0, *(self.columns + 1).tolist())

    @property
    def centre(self) -> np.ndarray:
        """The means over all rows of the regressors, and then of the child."""
        return self.table.centre[self.columns]

    @property
    def spread(self) -> np.ndarray:
        """Their standard deviations."""
        return self.table.spread[self.columns]

    @property
    def means(self) -> np.ndarray:
        """Their means over each configuration's rows, [configuration, column]."""
        return self.centre + self.spread * (self.sums[0, 1:] / np.maximum(self.rows, 1e-300)).T

    @cached_property
    def local_prior(self) -> NormalInverseGamma:
        return self._belief(np.zeros_like(self.sums), self.factors, self.configurations.T)

    @cached_property
    def posterior(self) -> NormalInverseGamma:
        return self._belief(self.sums, self.factors, self.configurations.T)

    def _belief(self, sums: np.ndarray, factors: Parents, codes: np.ndarray, share: float = 1.0) -> NormalInverseGamma:
        """That `share` of the imaginary rows of these configurations, after real rows with these `sums`."""
        database = imaginary_database(self.data, self.prior)
        _, nu, rho = (size * share * database.shares(factors, codes) for size in self.prior.sizes)
        master = np.ascontiguousarray(database.moments(factors, codes, *leading_entries(self._z, len(self.columns))))
        slopes, pivots = posterior_factor(sums, master, nu)
        rows, spread = sums[0, 0], self.spread
        mu = self.centre + spread * ((nu * master[0, 1:] + sums[0, 1:]) / (nu + rows)).T
        lower = np.tril(slopes.transpose(2, 0, 1), -1) * (spread[:, None] / spread) + np.eye(len(spread))
        return NormalInverseGamma(nu + rows, rho + rows, mu, lower, pivots.T * spread**2)

    @cached_property
    def records(self) -> np.ndarray:
        """What the kernels read, [configuration, entry].

        One more stands for all that are not listed: an equal share of the prior without the parents.
        """
        listed = records_for(self.posterior, self.rows)
        if self.lists_all:
            return listed
        unlisted = self._belief(np.zeros_like(self.sums[..., :1]), (), np.empty((0, 1), int), 1 / self.size)
        return np.vstack([listed, records_for(unlisted, np.zeros(1))])

    def add_log_density(self, codes: np.ndarray, values: np.ndarray, start: int, total: np.ndarray) -> None:
        keys = self.keys_of(codes[:, start : start + len(total)])
        listed = self.listing(keys)
        add_log_densities(listed.records, listed.positions(keys).view(np.uint64), self.columns, values, start, total)

    def draw(self, codes: np.ndarray, values: np.ndarray, start: int, rows: int, random: np.random.Generator) -> None:
        places = self.positions(self.keys_of(codes[:, start : start + rows])).view(np.uint64)
        draw_values(self.records, places, self.columns, values, start, random.standard_normal(rows))

    def summary(self, level: float, units: WaysBack, positions: np.ndarray | None = None) -> pd.DataFrame:
        positions = np.arange(len(self.keys)) if positions is None else positions
        both = [self._estimates(belief, positions, level) for belief in (self.posterior, self.local_prior)]
        for parts in both:
            spreads = np.array([self._own_sd(units, parts[0][:, 0], part[:, -1]) for part in parts])
            # Near a bound, a wider normal need not come back as a wider spread.
            for part, spread in zip(parts, (spreads[0], spreads.min(axis=0), spreads.max(axis=0)), strict=True):
                part[:, 0], part[:, -1] = units.inverse(self.child).within(part[:, 0]), spread
        return self._summary(positions, *both)

    def curves(self, units: WaysBack, position: int, term: int, points: int = 200) -> pd.DataFrame:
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

    def plug_in(self) -> Regression:
        belief = self._in_full().posterior
        return Regression(self.parents, self.regressors, belief.intercepts, belief.slopes, belief.variances)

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
