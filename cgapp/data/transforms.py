"""The normalising transform: one smooth family that is defined, and invertible, on all reals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# Candidates for the bend, as quantiles of the column and as multiples of its spread.
_CENTRES = np.array([0.0, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98, 1.0])
_MARGINS = 2.0 ** np.arange(-7, 2)
_WIDTHS = 2.0 ** np.arange(-7, 2.5, 0.5)
_NARROWEST_AMONG_ROWS, _HEAP = 0.5, 0.02


@dataclass(frozen=True)
class Transform:
    """Johnson's curve asinh((x − centre) / width), or the identity where `width` is None.

    With its centre below the data it is a logarithm; with its centre inside them it pulls in both tails. It is
    shifted and stretched to pass through (`anchor`, `anchor`) with slope 1, so that near the column's median the
    model scale reads as the column's own units. Below `low` and above `high`, the ends of the data, it continues as
    a straight line: the inverse would otherwise grow exponentially, and predictions with it.
    """

    centre: float = 0.0
    width: float | None = None
    anchor: float = 0.0
    low: float | None = None
    high: float | None = None

    @property
    def is_identity(self) -> bool:
        return self.width is None

    def forward(self, x: ArrayLike) -> Floats:
        """From the column's units to the model scale."""
        values = np.asarray(x, dtype=np.float64)
        if self.width is None:
            return values
        inside = np.clip(values, self.low, self.high)
        level = np.arcsinh((self.anchor - self.centre) / self.width)
        curve = self.anchor + self._radius(self.anchor) * (np.arcsinh((inside - self.centre) / self.width) - level)
        beyond = values - inside
        return curve + beyond * self._slope(inside) if beyond.any() else curve

    def inverse(self, y: ArrayLike) -> Floats:
        """From the model scale back to the column's units."""
        values = np.asarray(y, dtype=np.float64)
        if self.width is None:
            return values
        low, high = (None if end is None else self.forward(end) for end in (self.low, self.high))
        inside = np.clip(values, low, high)
        level = np.arcsinh((self.anchor - self.centre) / self.width)
        curve = self.centre + self.width * np.sinh((inside - self.anchor) / self._radius(self.anchor) + level)
        return curve + (values - inside) / self._slope(curve)

    def log_derivative(self, x: ArrayLike) -> Floats:
        """log |d forward / dx|, which turns a density on the model scale into one in the column's units."""
        values = np.asarray(x, dtype=np.float64)
        return (
            np.zeros_like(values) if self.width is None else np.log(self._slope(np.clip(values, self.low, self.high)))
        )

    def _slope(self, x: Floats) -> Floats:
        return self._radius(self.anchor) / self._radius(x)

    def _radius(self, x: Floats | float) -> Floats:
        return np.sqrt(np.square(x - self.centre) + np.square(self.width or 0.0))


IDENTITY = Transform()


def normalising(quantiles: Floats) -> Transform:
    """The member of the family under which a column, given by evenly spaced order statistics, is most nearly Gaussian.

    The likelihood is maximised over a grid laid out in the column's own quantiles, so the choice is the same in any
    units.
    """
    median = float(np.median(quantiles))
    spread = float(max(np.median(np.abs(quantiles - median)) or np.ptp(quantiles), 1e-30 * np.ptp(quantiles)))
    if spread == 0:
        return IDENTITY
    z = (quantiles - median) / spread
    centres = np.concatenate([np.quantile(z, _CENTRES), z[0] - _MARGINS, z[-1] + _MARGINS])
    # A narrow bend on top of tied values has unbounded likelihood, so it must span some distinct ones.
    distinct = np.unique(z)
    reach = np.sort(np.abs(distinct - centres[:, None]), axis=1)[:, min(2, len(distinct) - 1)]
    # One that sits among the rows, or against a heap at their end, must be gentle. Otherwise it would magnify the small
    # differences there until they outweighed all others. Only a logarithm, which bends outside the rows, may be sharp.
    clear_below = (centres <= z[0]) & (np.mean(z == z[0]) < _HEAP)
    clear_above = (centres >= z[-1]) & (np.mean(z == z[-1]) < _HEAP)
    narrowest = np.maximum(reach / 2.001, np.where(clear_below | clear_above, 0, _NARROWEST_AMONG_ROWS))
    row, column = np.nonzero((narrowest[:, None] <= _WIDTHS) | (_WIDTHS[-1] == _WIDTHS))
    offsets, widths = z - centres[row, None], _WIDTHS[column, None]
    slopes = np.sqrt(offsets * offsets + widths * widths)
    cost = np.log(np.arcsinh(offsets / widths).std(axis=1)) + np.log(slopes).mean(axis=1)
    best = int(np.argmax(cost < cost.min() + 1e-4))
    centre, width = float(median + spread * centres[row[best]]), float(spread * widths[best, 0])
    return Transform(centre, width, median, float(quantiles[0]), float(quantiles[-1]))


def logarithm(numbers: Floats) -> Transform:
    """The logarithm for a positive column; where there are zeros, one that turns linear below the smallest size."""
    present = numbers[~np.isnan(numbers)]
    low, high = float(present.min()), float(present.max())
    smallest = max(float(np.abs(present[present != 0]).min()), 1e-60 * (high - low))
    return Transform(0.0, smallest * (1e-6 if low > 0 else 1.0), float(np.median(present)), low, high)
