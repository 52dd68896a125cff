"""What all local distributions share."""

import math
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph.space import Parents
from cgapp.local.conjugate import t_quantile
from cgapp.local.ways_back import WaysBack
from cgapp.prior import Prior
from cgapp.statistics.design import column_starts, columns_of
from cgapp.statistics.standard import StandardTable, standard_table
from cgapp.statistics.sums import Statistics

MOST_WRITTEN_OUT = 2**16
INTERCEPT = "intercept"


class Gaps(NamedTuple):
    """A table with gaps, and its completions."""

    source: Dataset
    each: tuple[Dataset, ...]


@dataclass(frozen=True, eq=False)
class Family:
    """One variable and its parents, with the rows and the prior that it is fitted to.

    Attributes:
        form: "table", "logit", "separate" or "additive".
        parents: The discrete parents, sorted by name.
        regressors: The continuous parents, sorted by name.
        gaps: Where `data` is the pooled completions of a table with gaps, that table and each completion.
    """

    form: ClassVar[str]
    data: Dataset
    prior: Prior
    child: str
    parents: tuple[str, ...]
    regressors: tuple[str, ...]
    gaps: Gaps | None = field(default=None, kw_only=True)

    @property
    def rows(self) -> np.ndarray:
        """The weight of the rows behind each set of parameters."""
        raise NotImplementedError

    @property
    def terms(self) -> list[str]:
        """The names of the numbers in one set of parameters."""
        raise NotImplementedError

    @cached_property
    def table(self) -> StandardTable:
        return standard_table(self.data)

    @property
    def node(self) -> int:
        """The child's number."""
        return self.table.index[self.child]

    @cached_property
    def factors(self) -> Parents:
        """The discrete parents' numbers."""
        return tuple(self.table.index[name] for name in self.parents)

    @cached_property
    def numbers(self) -> Parents:
        """All parents' numbers."""
        return tuple(self.table.index[name] for name in self.parents + self.regressors)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The number of levels of each discrete parent."""
        return tuple(len(self.data.levels[name]) for name in self.parents)

    @property
    def size(self) -> int:
        """The number of configurations of the discrete parents."""
        return math.prod(self.shape)

    @property
    def source(self) -> Dataset:
        """The rows as they were given, with any gaps."""
        return self.data if self.gaps is None else self.gaps.source

    @cached_property
    def completed(self) -> list[Self]:
        """The same form of this family in each completion; empty without gaps."""
        return [self.refitted(data) for data in self.gaps.each] if self.gaps else []

    def refitted(self, data: Dataset) -> Self:
        """The same form of this family on other complete rows."""
        return replace(self, data=data, gaps=None)

    def summary(self, level: float, units: WaysBack, positions: np.ndarray | None = None) -> pd.DataFrame:
        positions = np.arange(len(self.rows)) if positions is None else positions
        table = self._intervals(level, units, positions)
        if not self.completed:
            return table
        others = np.array([each._intervals(level, units, positions).estimate for each in self.completed])
        lower, upper = widened(table[["estimate", "lower", "upper"]].to_numpy().T, others, level)
        least, most = np.tile(self._limits, len(positions))
        return table.assign(lower=lower.clip(least, most), upper=upper.clip(least, most))

    def curves(self, units: WaysBack, position: int, term: int, points: int = 200) -> pd.DataFrame:
        curves, at = self._curves(units, position, term, points), np.array([position])
        if not self.completed or curves.empty:
            return curves
        narrow, wide = (table.iloc[term] for table in (self._intervals(0.9, units, at), self.summary(0.9, units, at)))
        shrink = (narrow.upper - narrow.lower) / max(wide.upper - wide.lower, 1e-300)
        inside = narrow.estimate + shrink * (curves.value - narrow.estimate)
        return curves.assign(posterior=shrink * np.interp(inside, curves.value, curves.posterior))

    def _intervals(self, level: float, units: WaysBack, positions: np.ndarray) -> pd.DataFrame:
        """`summary` as if `data` had been observed."""
        raise NotImplementedError

    def _curves(self, units: WaysBack, position: int, term: int, points: int) -> pd.DataFrame:
        """`curves` likewise."""
        raise NotImplementedError

    @property
    def _limits(self) -> np.ndarray:
        """The least and the greatest possible value of each term, [2, term]."""
        return np.outer([-np.inf, np.inf], np.ones(len(self.terms)))

    def _check_writable(self) -> None:
        if self.size > MOST_WRITTEN_OUT:
            raise InputError(
                f"The discrete parents of {self.child} have {self.size:,} combinations, too many to write out. "
                "Remove some of them, or limit the number of parents."
            )

    def _index(self, positions: np.ndarray) -> pd.Index | None:
        """The labels of these sets of parameters, if there can be several."""
        return None

    def _summary(self, positions: np.ndarray, posterior: list[np.ndarray], prior: list[np.ndarray]) -> pd.DataFrame:
        """The table of `summary`, from the estimates, lower ends and upper ends, each [position, term]."""
        each = np.repeat(positions, len(self.terms))
        columns = ["estimate", "lower", "upper", "prior", "prior_lower", "prior_upper"]
        table = pd.DataFrame({name: part.ravel() for name, part in zip(columns, (*posterior, *prior), strict=True)})
        table.insert(0, "term", self.terms * len(positions))
        rows = self.rows[each].round(9) if self.data.weights is not None else np.rint(self.rows[each]).astype(np.int64)
        table, index = table.assign(rows=rows, prior_only=rows == 0), self._index(each)
        return table if index is None else table.set_axis(index)


class MainEffects(Family):
    """A family with one coefficient for each column: an indicator of each level but the first, then the regressors."""

    @property
    def indicators(self) -> int:
        return sum(self.shape) - len(self.shape)

    @property
    def coefficient_names(self) -> list[str]:
        shifts = [f"shift for {name} = {level}" for name in self.parents for level in self.data.levels[name][1:]]
        return [*shifts, *(f"slope of {name}" for name in self.regressors)]

    def places(self, parent: str) -> slice:
        """Which columns are that parent's."""
        widths = [levels - 1 for levels in self.shape] + [1] * len(self.regressors)
        at = (self.parents + self.regressors).index(parent)
        return slice(sum(widths[:at]), sum(widths[: at + 1]))

    def is_aliased(self, parent: str) -> bool:
        """Whether the other parents determine this one in the rows, so that only the prior can size its arrow."""
        columns, own = columns_of(column_starts(self.table), self.numbers), self.places(parent)
        covariance, others = Statistics(self.data).design.covariance, np.delete(columns, own)
        cross = covariance[np.ix_(others, columns[own])]
        explained = (cross * np.linalg.lstsq(covariance[np.ix_(others, others)], cross, rcond=1e-10)[0]).sum(axis=0)
        return bool((explained >= (1 - 1e-8) * covariance.diagonal()[columns[own]]).all())

    def design(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The columns for some encoded rows, [column, row], on the model's scale."""
        shifts = [codes[f] == np.arange(1, levels)[:, None] for f, levels in zip(self.factors, self.shape, strict=True)]
        return np.vstack([*shifts, values[np.array(self.numbers[len(self.factors) :], int) - self.table.discrete]])

    def linear(self, coefficients: np.ndarray, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """`coefficients` times the `design`, without building that."""
        total = np.zeros(codes.shape[1])
        for name, number in zip(self.parents + self.regressors, self.numbers, strict=True):
            own = coefficients[self.places(name)]
            is_factor = number < self.table.discrete
            total += np.append(0, own).take(codes[number]) if is_factor else own * values[number - self.table.discrete]
        return total


def widened(interval: np.ndarray, others: np.ndarray, level: float) -> np.ndarray:
    """The ends of an `interval` (estimate, lower, upper) with the variance between completions added, by Rubin's rule.

    That variance rests on few completions, so its part has a t quantile of its own.
    """
    (estimate, lower, upper), copies = interval, len(others)
    between = (1 + 1 / copies) * others.var(axis=0, ddof=1) * t_quantile(np.array([copies - 1.0]), level)[0] ** 2
    return estimate + np.array(
        [-np.sqrt((estimate - lower) ** 2 + between), np.sqrt((upper - estimate) ** 2 + between)]
    )


def densities(edges: np.ndarray, prior: np.ndarray, posterior: np.ndarray) -> pd.DataFrame:
    """The table of `curves`, from both distribution functions at some `edges`."""
    steps = np.diff(edges)
    wide = steps > 0
    heights = {"prior": np.diff(prior)[wide] / steps[wide], "posterior": np.diff(posterior)[wide] / steps[wide]}
    return pd.DataFrame({"value": (edges[:-1] + steps / 2)[wide], **heights})
