"""Two answers about one measurement, ready to draw."""

import numpy as np
import pandas as pd

from cgapp.data import Transform
from cgapp.model import ContinuousAnswer
from cgapp.words import number

_POINTS, _BINS = 50, 22


def densities(now: ContinuousAnswer, usual: ContinuousAnswer, transform: Transform) -> tuple[pd.DataFrame, float]:
    """The densities `now` and `usual` at each `value`, and the total variation distance between the two.

    Values are on the model's scale, where a skewed column is spread out; `ticks` labels them. A column whose answers
    follow its own heaps and gaps gets a few even bins, and each whole number lies in the middle of one.
    """
    spans = transform.forward([now.span(), usual.span()])
    low, high = spans.min(), spans.max()
    if now.smooth and usual.smooth:
        edges = np.unique([np.linspace(low, high, _POINTS), np.linspace(spans[0, 0], spans[0, 1], _POINTS)])
        edges = edges[np.append(True, np.diff(edges) > 1e-6 * np.ptp(spans[0]))]  # a sliver's density is rounding error
    else:
        half = (high - low) / (2 * _BINS) or 0.5
        edges = np.linspace(low - half, high + half, _BINS + 2)
        if now.whole:
            first, last = np.rint(transform.inverse([low, high]))
            edges = transform.forward(
                np.arange(first, last + 2) - 0.5 if last - first <= _BINS else _halves(transform.inverse(edges))
            )
    shares = np.diff([answer.cdf(transform.inverse(edges)) for answer in (now, usual)])
    heights = dict(zip(("now", "usual"), shares / np.diff(edges), strict=True))
    return pd.DataFrame({"value": (edges[1:] + edges[:-1]) / 2, **heights}), float(
        np.abs(np.diff(shares, axis=0)).sum() / 2
    )


def ticks(values: pd.Series, transform: Transform) -> dict[float, str] | None:
    """A few round numbers in the column's units, by their places on the model's scale; None where the two agree."""
    if transform.is_identity:
        return None
    places = np.linspace(values.min(), values.max(), 11)[1::2]
    own = transform.inverse(places)
    # Each is rounded as far as its distance from its neighbours allows.
    units = 10.0 ** np.floor(np.log10(np.maximum(np.gradient(own), 1e-300)))
    return {float(transform.forward(x)): number(float(x), 4) for x in np.unique(np.rint(own / units) * units + 0.0)}


def _halves(x: np.ndarray) -> np.ndarray:
    return np.unique(np.floor(x) + 0.5)
