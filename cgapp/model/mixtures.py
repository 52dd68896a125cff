"""The answer for each of many rows is a mixture. This module turns mixtures into the numbers that people read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from cgapp.compiled import plain_kernel
from cgapp.local.conjugate import tails
from cgapp.local.ways_back import WayBack
from cgapp.model.conditioning import ANY_UNSEEN, CENTRE, NOISE, OWN_UNSEEN, SD, VALUE, WEIGHT, WIDTH

NOTES = 3
"""The numbers that end each line of a report: `prior_share`, `unseen_share` and `error`, as in `Forecast`."""


@dataclass(frozen=True)
class Mixtures:
    """One mixture for each of some rows.

    Attributes:
        owners: The row of each part.
        parts: [part, column], with the columns of `conditioning`. The weights of a row sum to 1.
        drawn: Whether each part is a random draw.
        log_totals: Each row's weight before it was normalised. With no target, it is the density of what is known.
    """

    owners: np.ndarray
    parts: np.ndarray
    drawn: np.ndarray
    log_totals: np.ndarray

    @property
    def rows(self) -> int:
        return len(self.log_totals)

    def total(self, of: np.ndarray) -> np.ndarray:
        """The sum over each row's parts."""
        return np.bincount(self.owners, of, self.rows)

    def report(self, scale: int | WayBack, level: float | None) -> np.ndarray:
        """A line a row: the probabilities, or mean, sd and any interval; then the `NOTES`.

        `scale` is a discrete target's number of levels, or a continuous one's way back to its own units.
        """
        if isinstance(scale, int):
            *numbers, error = self.probabilities(scale)
        else:
            *numbers, error = self.moments(scale)
            if level is not None:
                numbers += map(scale, self.interval(level))
        shares = [self.total(self.parts[:, WEIGHT] * self.parts[:, column]) for column in (OWN_UNSEEN, ANY_UNSEEN)]
        return np.column_stack([*numbers, *shares, error])

    def probabilities(self, levels: int) -> tuple[np.ndarray, np.ndarray]:
        """A discrete target's probabilities, [row, level], and the largest sampling error in each row."""
        cell = self.owners * levels + self.parts[:, VALUE].astype(np.int64)
        weights = self.parts[:, WEIGHT]
        chances = np.bincount(cell, weights, self.rows * levels).reshape(-1, levels)
        squares = np.bincount(cell, (self.drawn + self.parts[:, NOISE]) * weights**2, self.rows * levels).reshape(
            -1, levels
        )
        all_squares = squares.sum(axis=1, keepdims=True)
        variance = squares * (1 - chances) ** 2 + (all_squares - squares) * chances**2
        # The last term keeps the error honest where a few draws hold all the weight and happen to agree.
        return chances, np.sqrt(variance + all_squares**2 / 4).max(axis=1)

    def moments(self, way_back: WayBack) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A continuous target's mean and standard deviation in original units, and the mean's sampling error."""
        weights = self.parts[:, WEIGHT]
        means, variances = way_back.moments(self.parts[:, VALUE], self.parts[:, SD])
        mean = self.total(weights * means)
        distances = (means - mean[self.owners]) ** 2
        variance = self.total(weights * (variances + distances))
        squares, within = (self.drawn + self.parts[:, NOISE]) * weights**2, self.parts[:, NOISE] * weights**2
        error = self.total(squares * distances + within * variances) + self.total(squares) ** 2 * variance
        return mean, np.sqrt(variance), np.sqrt(error)

    def draw(self, random: np.random.Generator) -> np.ndarray:
        """One value of the target for each row: a level's number, or a measurement on the model's scale."""
        # The part that wins a race at the speed of its weight.
        times = random.exponential(size=len(self.parts)) / np.maximum(self.parts[:, WEIGHT], 1e-300)
        order = np.lexsort((times, self.owners))
        chosen = self.parts[order[np.searchsorted(self.owners[order], np.arange(self.rows))]]
        return chosen[:, VALUE] + chosen[:, SD] * random.standard_normal(self.rows)

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """A continuous target's central interval, on the model scale."""
        parts = self.parts[np.argsort(self.owners, kind="stable")]
        starts = np.concatenate([[0], np.bincount(self.owners, minlength=self.rows).cumsum()])
        lower, upper = ends = np.empty((2, self.rows))
        for end, tail in zip(ends, tails(level), strict=True):
            _quantiles(starts, parts, tail, special.ndtri(tail), end)
        return lower, upper


def blend(mixtures: Sequence[Mixtures], weights: Sequence[float]) -> Mixtures:
    """The weighted average of several networks' answers to the same rows."""
    if len(mixtures) == 1:
        return mixtures[0]
    parts = np.concatenate([each.parts for each in mixtures])
    parts[:, WEIGHT] *= np.repeat(weights, [len(each.parts) for each in mixtures])
    owners, drawn = (np.concatenate([getattr(each, name) for each in mixtures]) for name in ("owners", "drawn"))
    return Mixtures(owners, parts, drawn, blend_logs([each.log_totals for each in mixtures], weights))


def blend_logs(log_densities: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """The log of the weighted average of densities."""
    total = log_densities[0] + math.log(weights[0])
    for log_density, weight in zip(log_densities[1:], weights[1:], strict=True):
        total = np.logaddexp(total, log_density + math.log(weight))
    return total


@plain_kernel
def _quantiles(starts: np.ndarray, parts: np.ndarray, tail: float, z: float, out: np.ndarray) -> None:
    """Newton's method, kept inside a bracket that starts as the range of the parts' own quantiles."""
    for row in range(len(out)):
        low, high, x, heaviest = math.inf, -math.inf, 0.0, -1.0
        for at in range(starts[row], starts[row + 1]):
            own = parts[at, CENTRE] + z * parts[at, WIDTH]
            low, high = min(low, own), max(high, own)
            if parts[at, WEIGHT] > heaviest:
                x, heaviest = own, parts[at, WEIGHT]
        for _ in range(200):
            if not low < high:
                break
            excess, slope = -tail, 0.0
            for at in range(starts[row], starts[row + 1]):
                u = (x - parts[at, CENTRE]) / (parts[at, WIDTH] * math.sqrt(2))
                excess += parts[at, WEIGHT] * math.erfc(-u) / 2
                slope += parts[at, WEIGHT] * math.exp(-u * u) / (parts[at, WIDTH] * math.sqrt(2 * math.pi))
            if excess > 0:
                high = x
            else:
                low = x
            newton = x - excess / slope
            inside = low <= newton <= high
            if abs(excess) < 1e-6:  # one more step squares the error
                x = newton if inside else x
                break
            x = newton if inside else (low + high) / 2
        out[row] = x
