"""A measurement with one regression, in which each discrete parent shifts the intercept."""

import numpy as np

from cgapp.cache import cached_property
from cgapp.local.conjugate import NormalInverseGamma
from cgapp.local.family import INTERCEPT, MainEffects
from cgapp.local.linear import SD, TYPICAL, LinearFamily
from cgapp.local.predictive import add_log_densities, records_for
from cgapp.prior import Regression
from cgapp.prior.imaginary import imaginary_database
from cgapp.scoring.additive import AdditiveRegressions
from cgapp.statistics.design import column_starts, columns_of
from cgapp.statistics.sums import Statistics


class AdditiveRegression(MainEffects, LinearFamily):
    """A `LocalDistribution`. Its beliefs have a single configuration, with the indicators among the regressors."""

    form = "additive"

    @property
    def rows(self) -> np.ndarray:
        return np.array([self.table.total_weight])

    @property
    def terms(self) -> list[str]:
        return [TYPICAL, INTERCEPT, *self.coefficient_names, SD]

    @property
    def local_prior(self) -> NormalInverseGamma:
        return self._beliefs[0]

    @property
    def posterior(self) -> NormalInverseGamma:
        return self._beliefs[1]

    @cached_property
    def _beliefs(self) -> list[NormalInverseGamma]:
        statistics, imaginary = Statistics(self.data), imaginary_database(self.data, self.prior)
        factors = AdditiveRegressions(statistics, imaginary, self.prior).factors(self.node, self.numbers)
        columns, (_, nu, rho) = columns_of(column_starts(self.table), (*self.numbers, self.node)), self.prior.sizes
        imagined, real = imaginary.design().means[columns], statistics.design.means[columns]
        centre, spread = (
            np.append(np.zeros(self.indicators), self.centre),
            np.append(np.ones(self.indicators), self.spread),
        )
        beliefs = []
        for rows, factor in zip((0.0, self.table.total_weight), spread[:, None] * factors, strict=True):
            mu = centre + spread * (nu * imagined + rows * real) / (nu + rows)
            parts = nu + rows, rho + rows, mu, factor / factor.diagonal(), factor.diagonal() ** 2
            beliefs.append(NormalInverseGamma(*(np.array([part]) for part in parts)))
        return beliefs

    @cached_property
    def records(self) -> np.ndarray:
        """What the kernels read, [1, entry]."""
        return records_for(self.posterior, self.rows)

    def lines(self, codes: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        belief = self.posterior
        return belief.intercepts + self.linear(belief.slopes[0], codes, values), belief.variances

    def add_log_density(self, codes: np.ndarray, values: np.ndarray, start: int, total: np.ndarray) -> None:
        rows = slice(start, start + len(total))
        columns = np.vstack([self.design(codes[:, rows], values[:, rows]), values[self.columns[-1], rows]])
        add_log_densities(self.records, np.zeros(len(total), np.uint64), np.arange(len(columns)), columns, 0, total)

    def draw(self, codes: np.ndarray, values: np.ndarray, start: int, rows: int, random: np.random.Generator) -> None:
        own = slice(start, start + rows)
        means, variance = self.lines(codes[:, own], values[:, own])
        values[self.columns[-1], own] = means + np.sqrt(variance) * random.standard_normal(rows)

    def plug_in(self) -> Regression:
        self._check_writable()
        belief, intercepts = self.posterior, self.posterior.intercepts
        for name in self.parents:
            intercepts = np.add.outer(intercepts, np.append(0, belief.slopes[0, self.places(name)])).ravel()
        slopes = np.tile(belief.slopes[:, self.indicators :], (self.size, 1))
        return Regression(self.parents, self.regressors, intercepts, slopes, belief.variances.repeat(self.size))
