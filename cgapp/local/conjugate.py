"""The two conjugate distributions of a node's parameters, one for each configuration of its discrete parents."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy import special

from cgapp.cache import cached_property
from cgapp.errors import InputError

WIDEST = 1e5
"""Intervals stop at this many scales. With far less than one degree of freedom, the t quantile overflows."""


def tails(level: float) -> tuple[float, float]:
    """The probabilities at the two ends of a central interval."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"An interval's level must lie between 0 and 1, such as 0.9, not {level}.")
    return (1 - level) / 2, (1 + level) / 2


def t_quantile(degrees: np.ndarray, level: float) -> np.ndarray:
    """Half the width of a central interval of Student's t."""
    distinct, position = np.unique(degrees, return_inverse=True)
    # Below this floor the quantile is far past the cap at any usual level, and the root finder gives up.
    return np.minimum(special.stdtrit(np.maximum(distinct, 0.02), tails(level)[1]), WIDEST)[position]


@dataclass(frozen=True, eq=False)
class Dirichlet:
    """Beliefs about a probability table (§4.3). `alpha` is [configuration, level]."""

    alpha: np.ndarray

    @cached_property
    def probabilities(self) -> np.ndarray:
        """The mean, which is also the predictive distribution of the next row."""
        return self.alpha / self.alpha.sum(axis=1, keepdims=True)

    @cached_property
    def _others(self) -> np.ndarray:
        return np.maximum(self.alpha.sum(axis=1, keepdims=True) - self.alpha, 1e-300)

    def interval(self, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """The central credible interval of each probability."""
        lower, upper = (special.betaincinv(self.alpha, self._others, tail) for tail in tails(level))
        return lower, upper

    def density(self, x: np.ndarray, configuration: int, level_index: int) -> np.ndarray:
        """The beta density of one probability, at points strictly between 0 and 1."""
        a, b = self.alpha[configuration, level_index], self._others[configuration, level_index]
        return np.exp((a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - special.betaln(a, b))

    def take(self, configurations: np.ndarray) -> Dirichlet:
        """The same for some of the configurations."""
        return Dirichlet(self.alpha[configurations])


@dataclass(frozen=True, eq=False)
class NormalInverseGamma:
    """Beliefs about a regression (§4.4), held as the local master that they follow from by conditioning (§6.2).

    Its columns are the k regressors and then the child. Its scale matrix is Φ = L·diag(d)·Lᵀ.

    Attributes:
        nu, rho: The weight of the mean and of the scatter, [configuration].
        mu: [configuration, k + 1].
        lower: The unit lower triangular L, [configuration, k + 1, k + 1].
        pivots: d, each column's residual scale given those before it, [configuration, k + 1].
    """

    nu: np.ndarray
    rho: np.ndarray
    mu: np.ndarray
    lower: np.ndarray
    pivots: np.ndarray

    def take(self, configurations: np.ndarray) -> NormalInverseGamma:
        """The same for some of the configurations."""
        parts = (self.nu, self.rho, self.mu, self.lower, self.pivots)
        return NormalInverseGamma(*(part[configurations] for part in parts))

    @cached_property
    def _residuals(self) -> np.ndarray:
        """L⁻¹. Each row turns the columns into one column's residual given those before it."""
        return np.linalg.inv(self.lower)

    @property
    def degrees(self) -> np.ndarray:
        """The degrees of freedom: ρ, and one for each regressor."""
        return self.rho + (self.mu.shape[1] - 1)

    @property
    def phi(self) -> np.ndarray:
        """The residual sum of squares, imaginary rows included."""
        return self.pivots[:, -1]

    @property
    def variances(self) -> np.ndarray:
        """The plug-in variance φ/ν, which exists however few rows there are."""
        return self.phi / self.nu

    @property
    def slopes(self) -> np.ndarray:
        """[configuration, regressor]."""
        return 0.0 - self._residuals[:, -1, :-1]

    @property
    def intercepts(self) -> np.ndarray:
        """The height of each regression where every regressor is zero."""
        return self.mu[:, -1] - (self.slopes * self.mu[:, :-1]).sum(axis=1)

    @cached_property
    def whitener(self) -> np.ndarray:
        """Lower triangular W, [configuration, k, k], with WᵀW the inverse of the regressors' scatter."""
        return self._residuals[:, :-1, :-1] / np.sqrt(self.pivots[:, :-1, None])

    @property
    def slope_scales(self) -> np.ndarray:
        """The scale of each slope's t distribution."""
        return np.sqrt((self.phi / self.degrees)[:, None] * (self.whitener**2).sum(axis=1))

    def line(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Location and scale of the t for the regression's height at `x`."""
        offset = x - self.mu[:, :-1]
        leverage = 1 / self.nu + (np.einsum("qij,qj->qi", self.whitener, offset) ** 2).sum(axis=1)
        location = self.mu[:, -1] + (self.slopes * offset).sum(axis=1)
        return location, np.sqrt(self.phi / self.degrees * leverage)

    def half_width(self, scale: np.ndarray, level: float = 0.9) -> np.ndarray:
        """Half the credible interval of anything with a t distribution of this scale, [configuration, ...]."""
        return (scale.T * t_quantile(self.degrees, level)).T

    def sd_interval(self, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """The central credible interval of the residual standard deviation."""
        least = self.nu / WIDEST**2
        lower, upper = (np.sqrt(self.phi / np.maximum(special.chdtri(self.degrees, p), least)) for p in tails(level))
        return lower, upper
