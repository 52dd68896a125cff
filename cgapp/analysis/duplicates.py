"""Telling copied rows from rows that agree by chance."""

import numpy as np
import pandas as pd

from cgapp.data import Dataset

_MOST_CHANCE = 0.01
"""The share of rows that may agree by chance in a table whose repeated rows are taken for copies."""
_LEAST_REPEATED = 0.03
"""The share of unusual rows that must be repeated."""
_MOST_CHANCE_WITH_PEAK = 0.15
"""The same as `_MOST_CHANCE`, where the numbers of repeats peak. Beyond it are designs that replicate every cell."""


def without_copies(data: Dataset) -> Dataset:
    """The table with each row once, if it holds copies; otherwise the table itself.

    A few factors give the same row again and again, and each time it is evidence. So do many related ones, but only
    their commonest rows. Repeats are copies where rows hardly ever agree by chance and yet unusual rows come back too,
    or where they seldom do and yet too many come back the same number of times.
    Where the table says what its rows stand for, nothing is a copy.
    """
    if data.weights is not None or data.layout.subject:
        return data
    columns = [*data.codes, *data.values]
    _, firsts, repeats = np.unique(_row_hashes(columns), return_index=True, return_counts=True)
    if np.mean(repeats > 1) < _LEAST_REPEATED / 2:
        return data
    distinct, random = (
        [pd.factorize(column[firsts], use_na_sentinel=False)[0] for column in columns],
        np.random.default_rng(0),
    )
    by_chance = pd.Series(_row_hashes([random.permutation(column) for column in distinct])).duplicated().mean()
    commonness = np.sum([np.log(np.bincount(column))[column] for column in distinct], axis=0)
    unusual = commonness <= np.median(commonness)
    copied = by_chance <= _MOST_CHANCE and np.mean(repeats[unusual] > 1) >= _LEAST_REPEATED
    copied = copied or (by_chance <= _MOST_CHANCE_WITH_PEAK and _peaked(repeats))
    return data.take(np.sort(firsts)) if copied and len(firsts) >= 20 else data


def _peaked(repeats: np.ndarray) -> bool:
    """Whether more rows occur exactly r times, for some r, than independent draws from any distribution would give.

    Each row's count is then Poisson, so the numbers N(r) of such rows keep to r·N(r)² ≤ (r + 1)·N(r − 1)·N(r + 1). Each
    number is given three standard errors in favour of that.
    """
    counts = np.append(np.bincount(repeats), 0)
    r, roots = np.arange(2, len(counts) - 1), np.sqrt(counts)
    least, most = np.maximum(roots - 1.5, 0) ** 2, (roots + 1.5) ** 2
    return bool((r * least[r] ** 2 > (r + 1) * most[r - 1] * most[r + 1]).any())


def _row_hashes(columns: list[np.ndarray]) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns)), copy=False), index=False).to_numpy()
