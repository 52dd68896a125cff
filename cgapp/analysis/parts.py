"""Random parts of a table that keep a subject's rows together, and take the cases of a counted row apart."""

import math
from collections.abc import Iterable

import numpy as np

from cgapp.data import Dataset

_MOST_EXACT = 10**9 - 1  # numpy's limit for drawing without replacement


def units(data: Dataset) -> int:
    """How many things there are to draw: counted cases, subjects, or else rows."""
    if data.counts is not None:
        return int(data.counts.sum())
    return data.rows if data.subjects is None else int(data.subjects.max()) + 1


def unit_name(data: Dataset) -> str:
    """What `units` counts."""
    return "case" if data.counts is not None else "subject" if data.layout.subject else "row"


def random_part(data: Dataset, share: float, seed: Iterable[int]) -> Dataset:
    """That share of the units, each at most once."""
    random, size = np.random.default_rng(list(seed)), math.ceil(share * units(data))
    if data.counts is not None:
        return _with_counts(data, _drawn(data.counts, size, random))
    return data.take(np.sort(_rows_of(data, random.permutation(units(data))[:size])))


def fold_of(data: Dataset, fold: int, folds: int, seed: int) -> tuple[Dataset, np.ndarray, np.ndarray]:
    """The table without one fold; the fold's rows, in random order; and what each of them stands for in the fold."""
    random = np.random.default_rng(seed)
    if data.counts is None:
        held = _rows_of(data, random.permutation(units(data))[fold::folds])
        weights = np.ones(len(held)) if data.weights is None else data.weights[held]
        return data.take(np.delete(np.arange(data.rows), held)), held, weights
    left = data.counts
    for earlier in range(fold + 1):  # every fold's task deals the same cases in the same order
        dealt = _drawn(left, len(range(earlier, units(data), folds)), random)
        left = left - dealt
    held = random.permutation(np.flatnonzero(dealt))
    return _with_counts(data, data.counts - dealt), held, dealt[held].astype(float)


def _rows_of(data: Dataset, chosen: np.ndarray) -> np.ndarray:
    """The rows of these subjects, or these very rows, in that order."""
    if data.subjects is None:
        return chosen
    ranks = np.full(units(data), len(chosen))
    ranks[chosen] = np.arange(len(chosen))
    turns = ranks[data.subjects]
    return np.argsort(turns, kind="stable")[: np.count_nonzero(turns < len(chosen))]


def _drawn(counts: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """How many of each row's cases are among `size` that are drawn without replacement."""
    total = int(counts.sum())
    if total <= _MOST_EXACT:
        return random.multivariate_hypergeometric(counts, size)
    return random.binomial(counts, min(1.0, size / total))


def _with_counts(data: Dataset, counts: np.ndarray) -> Dataset:
    return data.take(counts > 0).weighted(counts[counts > 0])
