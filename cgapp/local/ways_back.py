"""Monotone maps from the model's scale back to a column's own units, and the moments of a normal under them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from cgapp.compiled import kernel
from cgapp.data import Transform

_REACH = 7.0
"""Standard deviations beyond which a normal has no mass that counts."""
# An even grid integrates a smooth transform to rounding error, and copes with a bend better than Gauss–Hermite does.
_GRID = np.linspace(-_REACH, _REACH, 29)
_GRID_WEIGHTS = special.softmax(-(_GRID**2) / 2)
_QUANTILES = 65
_LEAST_HEAP_ROWS, _LEAST_HEAP_SHARE = 5, 0.01


@dataclass(frozen=True)
class Support:
    """The values that a column can take: those from `low` to `high`, and only whole ones if `whole`."""

    low: float = -math.inf
    high: float = math.inf
    whole: bool = False

    @classmethod
    def of(cls, column: np.ndarray) -> Support:
        """What a column's values show.

        It is bounded at zero if they keep to one side, at 1 or 100 if they look like shares, and at an end of its
        range on which rows heap up.

        >>> Support.of(np.array([3.0, 14, 7]))
        Support(low=0.0, high=inf, whole=True)
        """
        least, most = float(column.min()), float(column.max())
        heap = max(_LEAST_HEAP_ROWS, _LEAST_HEAP_SHARE * len(column))
        low = 0.0 if least >= 0 else -math.inf
        full = (top for top in (1.0, 100.0) if least >= 0 and 0.9 * top <= most <= top)
        high = next(full, 0.0 if least < 0 and most <= 0 else math.inf)
        return cls(
            least if least < most and np.count_nonzero(column == least) >= heap else low,
            most if least < most and np.count_nonzero(column == most) >= heap else high,
            bool((column == np.rint(column)).all()),
        )

    def nearest(self, x: np.ndarray) -> np.ndarray:
        """The possible value nearest to each of `x`."""
        inside = x if (self.low, self.high) == (-math.inf, math.inf) else np.clip(x, self.low, self.high)
        return np.rint(inside) + 0.0 if self.whole else inside  # the addition turns −0 into 0

    def upper_edge(self, x: np.ndarray) -> np.ndarray:
        """The largest number whose nearest possible value is at most `x`."""
        edge = np.floor(x) + 0.5 if self.whole else x
        return np.where(x < self.low, -np.inf, np.where(x >= self.high, np.inf, edge))


@dataclass(frozen=True)
class Inverse:
    """The inverse of the column's transform, then the nearest value that the column can take."""

    transform: Transform
    support: Support = Support()

    def __call__(self, y: ArrayLike) -> np.ndarray:
        """Values on the model's scale, in the column's own units."""
        return self.support.nearest(self.transform.inverse(y))

    def within(self, y: ArrayLike) -> np.ndarray:
        """The same without rounding, for a fitted value."""
        return self.transform.inverse(y).clip(self.support.low, self.support.high)

    def threshold(self, x: ArrayLike) -> np.ndarray:
        """The largest value on the model's scale that comes back as at most `x`."""
        return self.transform.forward(self.support.upper_edge(np.asarray(x, float)))

    def moments(self, means: np.ndarray, sds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance in the column's units of normals on the model's scale, before any rounding."""
        low, high = self.support.low, self.support.high
        first, second = means.copy(), sds**2
        bent = (means - _REACH * sds < low) | (means + _REACH * sds > high) | (not self.transform.is_identity)
        places = np.flatnonzero(bent)
        for some in np.split(places, range(2000, len(places), 2000)):
            points = self.within(means[some] + sds[some] * _GRID[:, None])
            first[some] = centres = np.einsum("g,gp->p", _GRID_WEIGHTS, points)
            second[some] = np.einsum("g,gp->p", _GRID_WEIGHTS, (points - centres) ** 2)
        return first.clip(low, high), second


@dataclass(frozen=True, eq=False)
class QuantileMap:
    """Straight lines through (`knots`, `values`), level beyond both ends. Its methods are those of `Inverse`."""

    knots: np.ndarray
    values: np.ndarray
    support: Support

    @classmethod
    def between(cls, simulated: np.ndarray, column: np.ndarray, inverse: Inverse, *, open_ended: bool) -> QuantileMap:
        """The map that takes each quantile of `simulated`, on the model's scale, to that of `column`.

        It ends at the column's least and greatest value. An `open_ended` one runs on beside `inverse` instead, as far
        as the column's support allows.
        """
        column, rows = np.sort(column), len(column)
        edge = special.ndtri(0.5 / rows)
        chosen = column[(rows * special.ndtr(np.linspace(edge, -edge, _QUANTILES))).astype(int).clip(max=rows - 1)]
        # Both ends of a run of ties, so that a heap comes back with its own share.
        ranks = np.union1d(np.searchsorted(column, chosen, "left"), np.searchsorted(column, chosen, "right") - 1)
        knots = np.interp((ranks + 0.5) / rows * len(simulated) - 0.5, np.arange(len(simulated)), np.sort(simulated))
        values, support = column[ranks], inverse.support
        if open_ended:
            ends = values[[0, -1]]
            far = (ends + 1e4 * (ends - ends[::-1])).clip(support.low, support.high)
            beyond = knots[[0, -1]] + (far - ends) * np.exp(inverse.transform.log_derivative(ends))
            knots, values = np.r_[beyond[0], knots, beyond[1]], np.r_[far[0], values, far[1]]
        return cls(knots, values, Support(values[0], values[-1], support.whole))

    def __call__(self, y: ArrayLike) -> np.ndarray:
        return self.support.nearest(np.interp(np.asarray(y, float), self.knots, self.values))

    def threshold(self, x: ArrayLike) -> np.ndarray:
        edge = self.support.upper_edge(np.asarray(x, float))
        return np.where(np.isinf(edge), edge, np.interp(edge, self.values, self.knots))

    def moments(self, means: np.ndarray, sds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, sds = np.ascontiguousarray(means), np.maximum(sds, 1e-150)
        centres = np.interp(means, self.knots, self.values)
        shifts, squares = _about_centres(self.knots, self.values, means, sds, centres)
        return (centres + shifts).clip(self.support.low, self.support.high), np.maximum(squares - shifts**2, 0)


WayBack = Inverse | QuantileMap


@kernel
def _about_centres(
    knots: np.ndarray, values: np.ndarray, means: np.ndarray, sds: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the mean square of (broken line − centre) under each normal, exactly.

    From z₀ to z₁ in standard units the line is a + b·z, and the normal has mass P = Φ(z₁) − Φ(z₀), first moment
    φ(z₀) − φ(z₁) and second moment P + z₀·φ(z₀) − z₁·φ(z₁).
    """
    shifts, squares = np.zeros(len(means)), np.zeros(len(means))
    for part in range(len(means)):
        z0, below, density = -_REACH, 0.0, 0.0
        for k in range(len(knots) + 1):
            z1 = min((knots[k] - means[part]) / sds[part], _REACH) if k < len(knots) else _REACH
            if z1 <= z0:
                continue
            next_below = math.erfc(-z1 / math.sqrt(2)) / 2 if z1 < _REACH else 1.0
            next_density = math.exp(-z1 * z1 / 2) / math.sqrt(2 * math.pi) if z1 < _REACH else 0.0
            left, right = max(k - 1, 0), min(k, len(knots) - 1)
            width = (knots[right] - knots[left]) / sds[part]
            if width > 1e-4:
                b = (values[right] - values[left]) / width
                a = values[left] - centres[part] + b * (means[part] - knots[left]) / sds[part]
            else:  # an end, or a step so steep that its slope would only add rounding error
                a, b = (values[left] + values[right]) / 2 - centres[part], 0.0
            mass, first = next_below - below, density - next_density
            shifts[part] += a * mass + b * first
            squares[part] += a * a * mass + 2 * a * b * first + b * b * (mass + z0 * density - z1 * next_density)
            z0, below, density = z1, next_below, next_density
    return shifts, squares


class WaysBack(Protocol):
    """The way back of each measurement of a fitted network. `OwnUnits` chooses them, and documents both methods."""

    def inverse(self, name: str) -> Inverse: ...
    def way_back(self, name: str, informants: tuple[int, ...] = ()) -> WayBack: ...
