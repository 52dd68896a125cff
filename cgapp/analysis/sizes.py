"""Which imaginary sample sizes to try."""

import math
from collections.abc import Iterable

import numpy as np

from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.prior import LARGEST_SIZE, SMALLEST_SIZE, Prior, smallest_iss
from cgapp.search import with_sizes
from cgapp.words import size_text

MOST_SIZES = 1000


def rounded(size: float, digits: int = 3) -> float:
    """`size` to so many significant digits."""
    return float(f"{size:.{digits}g}")


def lowest_size(data: Dataset, prior: Prior) -> float:
    """A size just clear of the smallest that the prior's scale allows; 0 where any will do."""
    smallest = smallest_iss(data, prior)
    if math.isinf(smallest):
        raise InputError(
            f"No imaginary sample size is valid for the {prior.scale} scale with this prior. "
            "Choose the proportional scale."
        )
    return rounded(1.05 * smallest)


def default_sizes(
    data: Dataset, prior: Prior, points: int = 25, *, low: float | None = None, high: float | None = None
) -> tuple[float, ...]:
    """Sizes evenly spaced on a log scale, the prior's own among them if it lies between the ends.

    Unless given, the ends are 0.5 (or the smallest valid size) and the number of rows, kept between 100 and 1,000.
    They widen to span a factor of 200, and a factor of 4 on each side of the prior's own size.
    """
    prior = with_sizes(data, prior)
    own = prior.sizes.iss
    if low is None:
        low = max(min(0.5, own / 4), lowest_size(data, prior), SMALLEST_SIZE)
        low = min(low, own) if own > smallest_iss(data, prior) else low
    if high is None:
        high = min(rounded(max(100, min(data.cases, 1000), 200 * low, 4 * own), 2), LARGEST_SIZE)
    low, high = checked_sizes([low])[0], checked_sizes([high])[0]
    if not 2 <= points <= MOST_SIZES:
        raise InputError(f"A sweep has between 2 and {MOST_SIZES:,} points, not {points}.")
    sizes = [low, *map(rounded, np.geomspace(low, high, points)[1:-1]), high]
    if points > 2 and low < own < high:
        sizes[1 + int(np.argmin(np.abs(np.log(np.divide(sizes[1:-1], own)))))] = own
    return checked_sizes(sizes)


def checked_sizes(sizes: Iterable[float] | float) -> tuple[float, ...]:
    """The distinct sizes in rising order."""
    try:
        numbers = np.unique(np.asarray(list(sizes) if isinstance(sizes, Iterable) else [sizes], dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError("Imaginary sample sizes must be numbers, such as iss=[1, 10, 100].") from error
    if isinstance(sizes, str) or not numbers.size or not np.all(np.isfinite(numbers) & (numbers > 0)):
        raise InputError("Give one or more imaginary sample sizes above zero, such as iss=[1, 10, 100].")
    if numbers.size > MOST_SIZES:
        raise InputError(f"{numbers.size:,} imaginary sample sizes are too many. Give at most {MOST_SIZES:,}.")
    return tuple(numbers.tolist())


def split_sizes(
    data: Dataset, prior: Prior, sizes: Iterable[float] | None
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The sizes that the prior's scale allows, of which there must be one, and those it does not."""
    wanted = default_sizes(data, prior) if sizes is None else checked_sizes(sizes)
    smallest = smallest_iss(data, prior)
    if wanted[-1] <= smallest:
        raise InputError(
            f"The {prior.scale} scale needs an imaginary sample size above {size_text(smallest)}, such as "
            f"{size_text(lowest_size(data, prior))}. Try larger sizes, or the proportional scale."
        )
    return tuple(size for size in wanted if size > smallest), tuple(size for size in wanted if size <= smallest)


def crossings(sizes: np.ndarray, values: np.ndarray) -> list[float]:
    """The sizes at which `values` changes sign, taking it as linear in the log of the size between two points."""
    positive = values >= 0
    steps = np.flatnonzero(positive[1:] != positive[:-1])
    share = values[steps] / (values[steps] - values[steps + 1])
    return (sizes[steps] * (sizes[steps + 1] / sizes[steps]) ** share).tolist()
