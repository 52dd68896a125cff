"""Where to cut a measurement into levels, and what to call them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cgapp.data.parsing.shape import Shape
from cgapp.data.transforms import Floats
from cgapp.words import number

# From about this share on, splitting off the tied rows pays the score more than any real dependence does.
_SPIKE_SHARE = 0.4
_FEWEST_TO_HALVE = 60


def has_spike(shape: Shape) -> bool:
    """Whether one value fills so many rows that the column cannot be treated as Gaussian."""
    return shape.mode_count > _SPIKE_SHARE * shape.count


def cuts_for(numbers: Floats, shape: Shape, count: int | None = None) -> list[float]:
    """Upper ends of bins with about equal numbers of rows. A value that fills most rows gets a bin to itself.

    Cuts are values of the column, so the same rows share a bin in any units. Without `count`, the commonest
    value is such a value, and there are two or three bins.
    """
    rest = numbers[~np.isnan(numbers)]
    cuts, parts = [], count or 3
    if count is None or has_spike(shape):
        rest = rest[rest != shape.mode]
        below = rest[rest < shape.mode]
        cuts = [shape.mode] + ([float(np.nextafter(shape.mode, -np.inf))] if len(below) else [])
        parts -= 2 if 0 < len(below) < len(rest) else 1
        if count is None and len(rest) < _FEWEST_TO_HALVE:
            parts = 1
    if parts > 1 and len(rest):
        cuts += np.quantile(rest, np.arange(1, parts) / parts, method="lower").tolist()
    return sorted({cut for cut in cuts if cut < shape.quantiles[-1]})


def filling_cuts(numbers: Floats, cuts: Sequence[float]) -> list[float]:
    """Those of the ascending `cuts` that leave no bin empty."""
    counts = np.bincount(np.searchsorted(cuts, numbers[~np.isnan(numbers)]), minlength=len(cuts) + 1)
    return [cuts[place] for place in np.flatnonzero(counts)[:-1]]


def bin_labels(cuts: Sequence[float], shape: Shape) -> tuple[str, ...]:
    """For example "up to 3", "over 3 to 7" and "over 7"; a bin that holds one value is called by that value."""
    # A cut just below a value means "under that value".
    under = [float(np.nextafter(cut, np.inf)) == shape.mode for cut in cuts]
    shown = [shape.mode if flag else cut for cut, flag in zip(cuts, under, strict=True)]
    for digits in range(6, 18):
        texts = [f"{value + 0.0:.{digits}g}" if abs(value) < 1e6 else number(value, digits) for value in shown]
        if len(set(texts)) == len(set(shown)):
            break
    labels = [f"under {texts[0]}" if under[0] else texts[0] if cuts[0] == shape.quantiles[0] else f"up to {texts[0]}"]
    for low, high in pairwise(range(len(cuts))):
        if under[low]:
            labels.append(texts[low] if shown[low] == shown[high] else f"{texts[low]} to {texts[high]}")
        else:
            labels.append(f"over {texts[low]}{', under' if under[high] else ' to'} {texts[high]}")
    return (*labels, texts[-1] if under[-1] else f"over {texts[-1]}")
