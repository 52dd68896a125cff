"""The shape of a numeric column. It is read off the sorted values, so it cannot depend on the order of rows."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cgapp.data.transforms import Floats

_QUANTILES = 200


@dataclass(frozen=True, eq=False)
class Shape:
    """`quantiles` are evenly spaced order statistics from the least to the greatest; `kurtosis` is the excess.

    `mode_ties` counts the values that are as common as the mode, and `whole` says whether all are whole numbers.
    """

    count: int
    distinct: int
    quantiles: Floats
    mode: float = np.nan
    mode_count: int = 0
    mean: float = np.nan
    sd: float = 0.0
    skewness: float = 0.0
    kurtosis: float = 0.0
    mode_ties: int = 0
    whole: bool = False

    @property
    def is_run(self) -> bool:
        """Whether the values are whole numbers with none skipped."""
        return self.whole and self.quantiles[-1] - self.quantiles[0] + 1 == self.distinct


def shape_of(numbers: Floats) -> Shape:
    """The shape of the values that are not NaN."""
    ordered = np.sort(numbers)
    if np.isnan(ordered[-1]):
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
    count = len(ordered)
    if count == 0:
        return Shape(0, 0, ordered.copy())
    quantiles = ordered[_ranks(count)]
    changes = ordered[1:] != ordered[:-1]
    distinct = int(np.count_nonzero(changes)) + 1
    mode, mode_count, ties = np.nan, 0, 0
    if distinct <= 0.97 * count + 1:  # otherwise no value fills enough rows to be of interest
        starts = np.flatnonzero(np.concatenate([[True], changes, [True]]))
        runs = np.diff(starts)
        mode, mode_count = float(ordered[starts[runs.argmax()]]), int(runs.max())
        ties = int(np.count_nonzero(runs == mode_count))
    whole = all(map(float.is_integer, quantiles[:8].tolist())) and bool((ordered == np.floor(ordered)).all())
    low, span = float(ordered[0]), float(ordered[-1]) - float(ordered[0])
    if not 1e-70 < span < 1e70:  # fourth powers would leave the range of floats
        return Shape(count, distinct, quantiles, mode, mode_count, low)
    ordered -= low
    mean = float(ordered.sum()) / count
    ordered -= mean
    skewness, kurtosis, variance = _moments(ordered)
    return Shape(
        count, distinct, quantiles, mode, mode_count, low + mean, variance**0.5, skewness, kurtosis, ties, whole
    )


@lru_cache(maxsize=64)
def _ranks(count: int) -> np.ndarray:
    return np.arange(_QUANTILES) * (count - 1) // (_QUANTILES - 1) if count > _QUANTILES else np.arange(count)


def _moments(centred: Floats) -> tuple[float, float, float]:
    """Skewness, excess kurtosis and variance of values whose mean is zero."""
    squares = centred * centred
    count = len(centred)
    variance = float(squares.sum()) / count
    if variance == 0:
        return 0.0, 0.0, 0.0
    # einsum, not dot: BLAS would start its threads for a sum this short.
    third, fourth = float(np.einsum("i,i", squares, centred)), float(np.einsum("i,i", squares, squares))
    return third / count / variance**1.5, fourth / count / variance**2 - 3, variance
