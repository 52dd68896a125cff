"""What local distributions share that have parameters of their own in each configuration of the discrete parents."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.data.configurations import configuration_numbers
from cgapp.errors import InputError
from cgapp.local.family import Family
from cgapp.prior import Prior
from cgapp.statistics.sums import Statistics

MOST_LISTED = 2**14
"""With more configurations than this, only those that have rows are listed."""


@dataclass(frozen=True, eq=False)
class ByConfiguration(Family):
    """One variable's statistics in each listed configuration.

    Attributes:
        keys: The listed configurations, as their ascending `configuration_numbers`.
        sums: The statistics, with the listed configurations along the last axis.
    """

    keys: np.ndarray
    sums: np.ndarray

    @classmethod
    def fitted(
        cls, data: Dataset, prior: Prior, child: str, factors: tuple[str, ...], regressors: tuple[str, ...]
    ) -> Self:
        """The distribution after all the rows of `data`."""
        empty = cls(data, prior, child, factors, regressors, np.empty(0, np.int64), np.empty(0))
        if empty.size >= 2**62:
            raise InputError(
                f"The discrete parents of {child} have too many combinations to count. Remove some of them."
            )
        keys, sums = empty._observed(Statistics(data))
        seen = replace(empty, keys=keys, sums=sums)
        return seen.listing(np.arange(seen.size)) if seen.size <= MOST_LISTED else seen

    def refitted(self, data: Dataset) -> Self:
        return self.fitted(data, self.prior, self.child, self.parents, self.regressors).listing(self.keys)

    def _observed(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        """`keys` and `sums` for the configurations that have rows."""
        raise NotImplementedError

    @property
    def lists_all(self) -> bool:
        return len(self.keys) == self.size

    @cached_property
    def configurations(self) -> np.ndarray:
        """The parents' level codes, [listed configuration, parent]."""
        if not self.parents:
            return np.zeros((1, 0), np.int64)
        return np.stack(np.unravel_index(self.keys, self.shape), axis=1)

    def levels_at(self, positions: np.ndarray) -> list[np.ndarray]:
        """For each discrete parent, its level's name in these listed configurations."""
        codes = self.configurations[positions].T
        return [np.array(self.data.levels[name], object)[own] for name, own in zip(self.parents, codes, strict=True)]

    def keys_of(self, codes: np.ndarray) -> np.ndarray:
        """The configuration of each row, from the codes of all discrete variables in the engine's order."""
        return configuration_numbers((codes[factor] for factor in self.factors), self.shape, codes.shape[1])

    def positions(self, keys: np.ndarray) -> np.ndarray:
        """Where configurations stand in the list. One that is not listed stands just past its end."""
        if self.lists_all:
            return keys
        places = np.searchsorted(self.keys, keys)
        return np.where(self.keys.take(places, mode="clip") == keys, places, len(self.keys))

    def listing(self, keys: np.ndarray) -> Self:
        """The same with these configurations listed too, each under its own exact prior."""
        if self.lists_all:
            return self
        merged = np.union1d(self.keys, keys)
        sums = np.zeros((*self.sums.shape[:-1], len(merged)))
        sums[..., np.searchsorted(merged, self.keys)] = self.sums
        return replace(self, keys=merged, sums=sums)

    def _in_full(self) -> Self:
        self._check_writable()
        return self.listing(np.arange(self.size))

    def _index(self, positions: np.ndarray) -> pd.Index | None:
        return pd.MultiIndex.from_arrays(self.levels_at(positions), names=self.parents) if self.parents else None
