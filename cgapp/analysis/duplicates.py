"""Telling copied rows from rows that agree by chance."""

import numpy as np
import pandas as pd

from cgapp.data import Dataset

_MOST_CHANCE = 0.01
"""The share of rows that may agree by chance in a table whose repeated rows are taken for copies."""
_LEAST_REPEATED = 0.03
"""The share of unusual rows that must be repeated."""


def without_copies(data: Dataset) -> Dataset:
    """The table with each row once, if it holds copies; otherwise the table itself.

    A few factors give the same row again and again, and each time it is evidence. So do many related ones, but only
    their commonest rows. Repeats are copies where rows hardly ever agree by chance and yet unusual rows come back too.
    """
    columns = [*data.codes, *data.values]
    _, firsts, repeats = np.unique(_row_hashes(columns), return_index=True, return_counts=True)
    if np.mean(repeats > 1) < _LEAST_REPEATED / 2:
        return data
    distinct, random = [pd.factorize(column[firsts])[0] for column in columns], np.random.default_rng(0)
    by_chance = pd.Series(_row_hashes([random.permutation(column) for column in distinct])).duplicated().mean()
    commonness = np.sum([np.log(np.bincount(column))[column] for column in distinct], axis=0)
    unusual = commonness <= np.median(commonness)
    if by_chance > _MOST_CHANCE or np.mean(repeats[unusual] > 1) < _LEAST_REPEATED or len(firsts) < 20:
        return data
    return data.take(np.sort(firsts))


def _row_hashes(columns: list[np.ndarray]) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns)), copy=False), index=False).to_numpy()
