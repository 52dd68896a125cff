"""The typed, encoded table that everything else works on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cgapp.cache import Cache, cached_property
from cgapp.data.cells import listed, spelled, unique_names
from cgapp.data.choices import Choices
from cgapp.data.configurations import configuration_numbers
from cgapp.data.notes import Note, as_sentences, notes_on
from cgapp.data.reading.frames import Frame, as_frame, tidied
from cgapp.data.rows.additions import shaped_like
from cgapp.data.rows.arranging import row_weights
from cgapp.data.rows.counts import read_counts, repeated_lines
from cgapp.data.rows.groups import subject_numbers
from cgapp.data.rows.judging import inherited, judged
from cgapp.data.rows.layout import Layout
from cgapp.data.rows.notes import notes_on_rows
from cgapp.data.transforms import Floats
from cgapp.data.variables.decisions import decisions_under
from cgapp.data.variables.encoding import NO_LEVEL, Encoding
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.rules import in_own_units
from cgapp.errors import InputError
from cgapp.words import counted

_MOST_COMPLETED_CELLS = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The rows of a table that are in use, encoded. Made by `load`, and hashed by identity.

    `codes` is uint8 [discrete, rows]. `values` is [continuous, rows] on the model scale: after any transform, not
    standardised. Where rows have `gaps`, those are 255 and NaN.

    `used` holds the rows' places in `table`. That is the table as read, unless its rows were joined or
    put side by side as `layout` says; then `source` is. `load(data.as_read, name=data.name, **data.choices)` builds the
    same Dataset again. `weights` say how many rows each used row stands for: its count, or its share of its subject.
    None is one each. `cache` holds all that has been computed from these rows.
    """

    encoding: Encoding
    codes: np.ndarray
    values: Floats
    used: np.ndarray
    table: pd.DataFrame
    choices: Mapping[str, Any]
    name: str
    is_sample: bool = False
    weights: Floats | None = None
    layout: Layout = field(default_factory=Layout)
    source: pd.DataFrame | None = None
    cache: Cache = field(default_factory=Cache, init=False)

    @property
    def discrete(self) -> tuple[str, ...]:
        return self.encoding.discrete

    @property
    def continuous(self) -> tuple[str, ...]:
        return self.encoding.continuous

    @property
    def variables(self) -> tuple[str, ...]:
        return self.encoding.variables

    @property
    def levels(self) -> Mapping[str, tuple[str, ...]]:
        return self.encoding.levels

    @property
    def rows(self) -> int:
        return len(self.used)

    @cached_property
    def gaps(self) -> np.ndarray | None:
        """Which cells are missing, [discrete and then continuous variable, row]; None if none is."""
        if self.codes.max(initial=0) < NO_LEVEL and not np.isnan(self.values.min(initial=0)):
            return None
        return np.vstack([self.codes == NO_LEVEL, np.isnan(self.values)])

    @property
    def completion_count(self) -> int:
        """How many times its gaps are drawn: none without gaps, else eight, or as few as three in a large table."""
        return 0 if self.gaps is None else min(max(_MOST_COMPLETED_CELLS // self.gaps.size, 3), 8)

    @property
    def nbytes(self) -> int:
        """The memory of the encoded rows."""
        return self.codes.nbytes + self.values.nbytes + self.used.nbytes

    @property
    def total_weight(self) -> float:
        """How many rows the used ones stand for."""
        return self.rows if self.weights is None else float(self.weights.sum())

    @property
    def row_weights(self) -> Floats:
        """`weights`, with ones where there are none."""
        return np.ones(self.rows) if self.weights is None else self.weights

    @property
    def cases(self) -> int:
        """How many independent cases the evidence rests on: rows, counted cases or subjects."""
        return round(self.total_weight)

    @property
    def extent(self) -> str:
        """For example "24 rows", "4,526 cases in 24 rows" or "108 rows of 27 subjects"."""
        rows = counted(self.rows, "pair" if self.layout.pairs else "subject" if self.layout.time else "row")
        if self.layout.counts:
            return f"{counted(self.cases, 'case')} in {rows}"
        return rows if self.subjects is None else f"{rows} of {counted(int(self.subjects.max()) + 1, 'subject')}"

    @property
    def as_read(self) -> pd.DataFrame:
        """The table with the rows and columns of its file."""
        return self.table if self.source is None else self.source

    @property
    def tiers(self) -> tuple[tuple[str, ...], ...]:
        """The variables by time, the constant ones first, for `Constraints(tiers=…)`. Empty without `time=`."""
        tiers = (tuple(name for name in tier if name in self.variables) for tier in self.layout.tiers)
        return tuple(filter(None, tiers))

    @cached_property
    def subjects(self) -> np.ndarray | None:
        """Each used row's subject, numbered from 0. None where every row stands alone."""
        if not self.layout.subject or self.weights is None or self.layout.is_wide:
            return None
        return pd.factorize(subject_numbers(self.table[self.layout.subject])[0][self.used])[0]

    @cached_property
    def counts(self) -> np.ndarray | None:
        """The whole number of separate cases in each used row. None unless the table is one of counts."""
        if not self.layout.counts or self.weights is None or (self.weights % 1).any():
            return None
        return self.weights.astype(np.int64)

    @cached_property
    def choices_by_variable(self) -> Mapping[str, Any]:
        """`choices`, with those for a column of the file also under its name at each time."""
        return inherited(Choices(**self.choices), self.layout).as_keywords()

    @cached_property
    def decisions(self) -> Mapping[str, Decision]:
        """For every column of the table, what became of it (`kind`) and why (`reason`)."""
        cases = judged(self.table, self.layout, Choices(**self.choices))
        return cases.completed(decisions_under(self.encoding, cases.table, cases.choices, {}))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was decided and why, and what deserves a second look, in plain sentences."""
        return as_sentences(self.review, self.decisions)

    @cached_property
    def review(self) -> tuple[Note, ...]:
        """Every row and column that was left out, every cell not taken as written, and every guess."""
        layout, lines = self.layout, None
        if layout.counts:
            lines = repeated_lines(self.all_counts(), self.table.shape[1])
        variables = {name: each for name, each in self.decisions.items() if name not in (layout.counts, layout.subject)}
        return (
            *notes_on_rows(self.table, layout, self.decisions, self.choices, self.cases),
            *notes_on(self.table, variables, self.used, self.choices, lines),
        )

    def all_counts(self) -> Floats:
        """For a table of counts, that of every row, used or not."""
        assert self.layout.counts
        return read_counts(self.table, self.layout.counts, self.choices.get("decimal"))

    @cached_property
    def log_jacobian(self) -> Floats:
        """For each continuous column, the weighted sum over rows of log |d transform / dx|."""
        pairs = zip(self.encoding.transforms.values(), self.values, strict=True)
        weights = 1.0 if self.weights is None else self.weights
        return np.array(
            [0.0 if t.is_identity else np.nansum(weights * t.log_derivative(t.inverse(y))) for t, y in pairs]
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The used rows and columns, with levels as categories and measurements in their own units."""
        frame = self.encoding.decode(self.codes, self.values)
        for name, transform in self.encoding.transforms.items():
            if not transform.is_identity:
                frame[name] = self.measurements(name)
        return frame

    @cached_property
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        """The least and the greatest value of each measurement, binned or not, in its own units."""
        ends = {name: self.measurements(name) for name in self.continuous}
        for name, factor in self.encoding.factors.items():
            if factor.cuts:
                ends[name] = np.append(in_own_units(factor.format, self.table[name]).numbers, factor.cuts)
        return {name: (float(np.nanmin(numbers)), float(np.nanmax(numbers))) for name, numbers in ends.items()}

    def measurements(self, name: str) -> Floats:
        """A continuous variable in its own units, for the used rows."""
        measure, values = self.encoding.measures[name], self.values[self.continuous.index(name)]
        if measure.transform.is_identity:
            return values
        # The way back through a transform would turn 3 into 2.9999999, so the cells are read again. The values
        # decide, though: a saved analysis may hold cells that were read by other rules.
        numbers = measure.read(self.table[name]).numbers[self.used]
        agree = measure.transform.forward(numbers) == values
        return numbers if agree.all() else np.where(agree, numbers, measure.transform.inverse(values))

    def take(self, row_indices: ArrayLike) -> "Dataset":
        """Those rows, repeats included, under the same encoding. A boolean mask works too."""
        rows = np.arange(self.rows)[np.asarray(row_indices)]
        codes, values = self.codes.take(rows, axis=1), self.values.take(rows, axis=1)
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, codes=codes, values=values, used=self.used[rows], is_sample=True, weights=weights)

    def complete_in(self, names: Iterable[str]) -> "Dataset":
        """The rows that have a value for each of these variables."""
        if self.gaps is None:
            return self
        return self.take(~self.gaps[[(self.discrete + self.continuous).index(name) for name in names]].any(axis=0))

    def at_most(self, rows: int, seed: int = 0) -> "Dataset":
        """Up to so many rows of equal weight that stand for the table, for plots and simulations.

        They are counted cases, or the same number of visits from each subject, drawn at random if there are more.
        """
        random = np.random.default_rng(seed)
        if self.weights is None:
            return self if self.rows <= rows else self.take(np.sort(random.choice(self.rows, rows, replace=False)))
        size = min(rows, self.rows if self.counts is None else self.cases)
        # Evenly spaced points along the weights: each row comes as often as its weight asks, give or take one.
        order = random.permutation(self.rows)
        if self.subjects is not None:
            order = order[np.argsort(random.permutation(self.rows)[self.subjects[order]], kind="stable")]
        points = (np.arange(size) + 0.5) * (self.total_weight / size)
        chosen = order[np.searchsorted(np.cumsum(self.weights[order]), points).clip(max=self.rows - 1)]
        return replace(self.take(np.sort(chosen)), weights=None)

    def weighted(self, weights: ArrayLike) -> "Dataset":
        """The same rows, each standing for so many, which need not be whole numbers."""
        numbers = np.array(weights, float)
        if numbers.shape != (self.rows,) or not (np.isfinite(numbers) & (numbers > 0)).all():
            raise InputError(f"Give one weight above zero for each of the {self.rows:,} rows.")
        return replace(self, weights=numbers)

    def new_rows(self, frame: Frame) -> "Dataset":
        """The rows of another table, encoded as these are, for `followed_by`. They keep their gaps only if these do.

        They may have the counts, subjects and times of this table's file. Without those, each row is one case.
        """
        table, layout = tidied(as_frame(frame)), self.layout
        table = shaped_like(table.set_axis(unique_names(table.columns), axis=1), layout, Choices(**self.choices))
        if not layout.counts or layout.counts not in table:
            return encoded(table, self.encoding, gaps=self.gaps is not None)
        counts = read_counts(table, layout.counts, self.choices.get("decimal"))
        new = encoded(table[counts > 0], self.encoding, gaps=self.gaps is not None)
        return new.weighted(counts[counts > 0][new.used])

    def followed_by(self, more: "Dataset") -> "Dataset":
        """These rows and then those of `more`, which has the same encoding. Their `table` holds the variables alone.

        It also keeps the counts or the subjects. A subject who is in both parts still counts once.
        """
        parts, used = (self, more), np.arange(self.rows + more.rows)
        table, weights = pd.concat([part.frame for part in parts], ignore_index=True), None
        if any(part.weights is not None for part in parts):
            weights = np.hstack([part.row_weights for part in parts])
        if self.layout.counts:
            table[self.layout.counts] = 1 if weights is None else weights
        elif (subject := self.layout.subject) and not self.layout.is_wide:
            names = [
                part.table[subject].iloc[part.used] if subject in part.table else [""] * part.rows for part in parts
            ]
            table[subject] = pd.array([spelled(name) for each in names for name in each], "str")
            weights = row_weights(table, self.layout, used, None)
        return replace(
            self,
            codes=np.hstack([part.codes for part in parts]),
            values=np.hstack([part.values for part in parts]),
            used=used,
            table=table,
            weights=weights,
            source=None,
        )

    def configurations(self, names: Iterable[str]) -> np.ndarray:
        """For each row, its number among the configurations of these discrete variables that occur."""
        numbers = np.zeros(self.rows, np.int64)
        for name in names:  # renumbered at each step, so that many variables cannot overflow
            columns = [numbers, self.codes[self.discrete.index(name)]]
            numbers = pd.factorize(configuration_numbers(columns, [1, len(self.levels[name])], self.rows))[0]
        return numbers

    def recode(self, encoding: Encoding) -> "Dataset":
        """The same table under another encoding. Unless it has gaps, it loses the rows that are then incomplete."""
        if encoding == self.encoding:
            return self
        table, decimal = _with_variables(self.table, encoding), self.choices.get("decimal")
        usual = row_weights(table, self.layout, self.used, decimal)
        own_rows = self.is_sample or self.gaps is not None or not np.array_equal(self.weights, usual)  # type: ignore[arg-type]
        rows = self.used if own_rows else np.flatnonzero(self.all_counts()) if self.layout.counts else None
        other = encoded(table if rows is None else table.iloc[rows], encoding, self.name, gaps=self.gaps is not None)
        used = other.used if rows is None else rows[other.used]
        if own_rows:
            weights = None if self.weights is None else self.weights[other.used]
        else:
            weights = row_weights(table, self.layout, used, decimal)
        return replace(
            self, encoding=encoding, codes=other.codes, values=other.values, used=used, table=table, weights=weights
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the rows, and nothing that was computed from them."""
        return Dataset, tuple(getattr(self, entry.name) for entry in fields(self) if entry.init)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, rows={self.rows}, discrete={self.discrete}, continuous={self.continuous})"


def encoded(
    table: Frame,
    encoding: Encoding,
    name: str = "table",
    choices: Mapping[str, Any] | None = None,
    *,
    gaps: bool = False,
) -> Dataset:
    """The complete rows of `table` under a given encoding; with `gaps`, all that have any value.

    Nothing is decided afresh, so one row is enough.
    """
    table = tidied(as_frame(table))
    table = _with_variables(table.set_axis(unique_names(table.columns), axis=1), encoding)
    codes, values = encoding.encode(table)
    known = np.vstack([codes >= 0, ~np.isnan(values)])
    used = np.flatnonzero(known.any(axis=0) if gaps else known.all(axis=0))
    if not len(used):
        raise InputError("No row has a value for every variable. Fill in the gaps, or use other rows.")
    return Dataset(
        encoding, codes.take(used, axis=1).astype(np.uint8), values.take(used, axis=1), used, table, choices or {}, name
    )


def _with_variables(table: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    """The table with a column for every variable, including one that it has only as dummies."""
    lacking = [name for name in encoding.variables if name not in table.columns]
    if not lacking:
        return table
    columns = encoding.columns_in(table)
    if absent := [name for name in lacking if name not in columns]:
        raise InputError(f"The table has no column {listed(absent)}. It needs every variable of the model.")
    return table.assign(**{name: columns[name] for name in lacking})
