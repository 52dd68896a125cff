"""What local distributions share that have parameters of their own in each configuration of the discrete parents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.data.configurations import configuration_numbers
from cgapp.errors import InputError
from cgapp.graph.space import Parents
from cgapp.prior import Prior
from cgapp.statistics.standard import StandardTable, standard_table
from cgapp.statistics.sums import Statistics

MOST_LISTED = 2**14
"""With more configurations than this, only those that have rows are listed."""
MOST_WRITTEN_OUT = 2**16


@dataclass(frozen=True, eq=False)
class ByConfiguration:
    """One variable's statistics in each listed configuration.

    Attributes:
        parents: The discrete parents, sorted by name.
        regressors: The continuous parents, sorted by name.
        keys: The listed configurations, as their ascending `configuration_numbers`.
        sums: The statistics, with the listed configurations along the last axis.
    """

    data: Dataset
    prior: Prior
    child: str
    parents: tuple[str, ...]
    regressors: tuple[str, ...]
    keys: np.ndarray
    sums: np.ndarray

    @classmethod
    def fitted(cls, data: Dataset, prior: Prior, child: str, parents: Sequence[str]) -> Self:
        """The distribution after all the rows of `data`."""
        factors = tuple(sorted(name for name in parents if name in data.levels))
        regressors = tuple(sorted(name for name in parents if name not in data.levels))
        empty = cls(data, prior, child, factors, regressors, np.empty(0, np.int64), np.empty(0))
        if empty.size >= 2**62:
            raise InputError(
                f"The discrete parents of {child} have too many combinations to count. Remove some of them."
            )
        keys, sums = empty._observed(Statistics(data))
        seen = replace(empty, keys=keys, sums=sums)
        return seen.listing(np.arange(seen.size)) if seen.size <= MOST_LISTED else seen

    def _observed(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        """`keys` and `sums` for the configurations that have rows."""
        raise NotImplementedError

    @property
    def rows(self) -> np.ndarray:
        """The weight of the rows behind each listed configuration."""
        raise NotImplementedError

    @property
    def terms(self) -> list[str]:
        """The names of the numbers that describe one configuration."""
        raise NotImplementedError

    @cached_property
    def table(self) -> StandardTable:
        return standard_table(self.data)

    @cached_property
    def factors(self) -> Parents:
        """The discrete parents' numbers."""
        return tuple(self.table.index[name] for name in self.parents)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The number of levels of each discrete parent."""
        return tuple(len(self.data.levels[name]) for name in self.parents)

    @property
    def size(self) -> int:
        """The number of configurations, listed or not."""
        return math.prod(self.shape)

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
        if self.size > MOST_WRITTEN_OUT:
            raise InputError(
                f"The discrete parents of {self.child} have {self.size:,} combinations, too many to write out. "
                "Remove some of them, or limit the number of parents."
            )
        return self.listing(np.arange(self.size))

    def _summary(self, positions: np.ndarray, posterior: list[np.ndarray], prior: list[np.ndarray]) -> pd.DataFrame:
        """The table of `summary`, from the estimates, lower ends and upper ends, each [position, term]."""
        each = np.repeat(positions, len(self.terms))
        columns = ["estimate", "lower", "upper", "prior", "prior_lower", "prior_upper"]
        table = pd.DataFrame({name: part.ravel() for name, part in zip(columns, (*posterior, *prior), strict=True)})
        table.insert(0, "term", self.terms * len(positions))
        rows = self.rows[each].round(9) if self.data.weights is not None else np.rint(self.rows[each]).astype(np.int64)
        table = table.assign(rows=rows, prior_only=rows == 0)
        if self.parents:
            table.index = pd.MultiIndex.from_arrays(self.levels_at(each), names=self.parents)
        return table


def densities(edges: np.ndarray, prior: np.ndarray, posterior: np.ndarray) -> pd.DataFrame:
    """The table of `curves`, from both distribution functions at some `edges`."""
    steps = np.diff(edges)
    wide = steps > 0
    heights = {"prior": np.diff(prior)[wide] / steps[wide], "posterior": np.diff(posterior)[wide] / steps[wide]}
    return pd.DataFrame({"value": (edges[:-1] + steps / 2)[wide], **heights})
