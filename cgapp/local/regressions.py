"""A measurement: a regression on its continuous parents in each configuration of its discrete ones (Bøttcher §4.4)."""

import numpy as np

from cgapp.cache import cached_property
from cgapp.data.configurations import configuration_numbers
from cgapp.graph.space import Parents
from cgapp.local.configured import ByConfiguration
from cgapp.local.conjugate import NormalInverseGamma
from cgapp.local.family import INTERCEPT
from cgapp.local.linear import SD, TYPICAL, LinearFamily
from cgapp.local.predictive import add_log_densities, draw_values, records_for
from cgapp.prior import Regression
from cgapp.prior.imaginary import imaginary_database
from cgapp.scoring.formulas import posterior_factor
from cgapp.statistics.sums import Statistics, leading_entries


class Regressions(ByConfiguration, LinearFamily):
    """A `LocalDistribution`. Its `sums` are those of the products of the constant, the regressors and the child."""

    form = "separate"

    def _observed(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        sums, codes = statistics.products(self.factors, self._z, len(self.columns))
        return configuration_numbers(codes, self.shape, codes.shape[1]), sums

    @property
    def rows(self) -> np.ndarray:
        return self.sums[0, 0]

    @property
    def terms(self) -> list[str]:
        return [TYPICAL, INTERCEPT, *(f"slope of {name}" for name in self.regressors), SD]

    @property
    def _z(self) -> Parents:
        return (0, *(self.columns + 1).tolist())

    @property
    def means(self) -> np.ndarray:
        """Their means over each configuration's rows, [configuration, column]."""
        return self.centre + self.spread * (self.sums[0, 1:] / np.maximum(self.rows, 1e-300)).T

    @cached_property
    def local_prior(self) -> NormalInverseGamma:  # type: ignore[override]
        return self._belief(np.zeros_like(self.sums), self.factors, self.configurations.T)

    @cached_property
    def posterior(self) -> NormalInverseGamma:  # type: ignore[override]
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

    def lines(self, codes: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        listed = self.listing(keys := self.keys_of(codes))
        belief = listed.posterior.take(listed.positions(keys))
        return belief.line(values[self.columns[:-1]].T)[0], belief.variances

    def add_log_density(self, codes: np.ndarray, values: np.ndarray, start: int, total: np.ndarray) -> None:
        keys = self.keys_of(codes[:, start : start + len(total)])
        listed = self.listing(keys)
        add_log_densities(listed.records, listed.positions(keys).view(np.uint64), self.columns, values, start, total)

    def draw(self, codes: np.ndarray, values: np.ndarray, start: int, rows: int, random: np.random.Generator) -> None:
        places = self.positions(self.keys_of(codes[:, start : start + rows])).view(np.uint64)
        draw_values(self.records, places, self.columns, values, start, random.standard_normal(rows))

    def plug_in(self) -> Regression:
        belief = self._in_full().posterior
        return Regression(self.parents, self.regressors, belief.intercepts, belief.slopes, belief.variances)
