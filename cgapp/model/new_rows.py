"""Rows to answer for, and the cells in them that a model cannot take at face value."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cgapp.data import Dataset, Factor, Frame, as_frame
from cgapp.data.cells import listed, numeral, spelled
from cgapp.data.variables.rules import in_own_units
from cgapp.errors import InputError
from cgapp.statistics.standard import standard_table
from cgapp.words import counted

UNKNOWN_LEVEL, UNREADABLE, FAR_OUTSIDE = "unknown level", "not in the column's format", "far outside the data"
FLAGS = "(flags)"
"""The name of the column that says what is wrong with a row."""


class EncodedRows(NamedTuple):
    """`codes` and `values` in the engine's order, with a cell that cannot be read as a gap.

    `flags` has a line for each such cell, and for each value far outside the data: its `row` from 0, its `column`,
    the `cell` as text, and the `problem`.
    """

    codes: np.ndarray
    values: np.ndarray
    flags: pd.DataFrame


def encode_rows(data: Dataset, frame: Frame, without: str | None = None) -> EncodedRows:
    """New rows under the encoding of `data`. The variable `without` is unknown in all of them."""
    frame = as_frame(frame)
    columns = columns_of(data, frame)
    codes, values, unreadable = standard_table(data).encoding.read(frame, without=without)
    found = []
    for name, cells in columns.items():
        rule = data.encoding[name]
        if name in unreadable:
            is_level = isinstance(rule, Factor) and not rule.cuts
            found.append(_flags(name, cells, unreadable[name], UNKNOWN_LEVEL if is_level else UNREADABLE))
        if name in data.ranges and name != without:
            low, high = data.ranges[name]
            numbers = in_own_units(rule.format, cells).numbers
            # Beyond either end by over half the data's own width: four standard deviations or more, for a Gaussian.
            if (outside := np.abs(numbers - (low + high) / 2) > high - low).any() and high > low:
                found.append(_flags(name, cells, outside, FAR_OUTSIDE))
    flags = pd.concat(found or [_flags("", pd.Series([]), np.zeros(0, bool), "")])
    return EncodedRows(codes, values, flags.sort_values("row", kind="stable", ignore_index=True))


def columns_of(data: Dataset, frame: pd.DataFrame) -> dict[str, pd.Series]:
    """The column of each variable that the table has. A table with columns, but none of these, is refused."""
    columns = data.encoding.columns_in(frame)
    if len(frame.columns) and not columns:
        wanted = listed(data.variables)
        raise InputError(f"The table has none of the model's variables. Name its columns as they are: {wanted}.")
    return columns


def _flags(name: str, cells: pd.Series, flagged: np.ndarray, problem: str) -> pd.DataFrame:
    rows = np.flatnonzero(flagged)
    texts = pd.array([spelled(cell) for cell in cells.iloc[rows].tolist()], "str")
    return pd.DataFrame({"row": rows, "column": name, "cell": texts, "problem": problem})


def flags_by_row(flags: pd.DataFrame, rows: int) -> np.ndarray:
    """For each row, what is wrong with it in words; an empty text for most."""
    texts = np.full(rows, "", object)
    for row, column, cell, problem in flags.itertuples(index=False):
        texts[row] += f"{'; ' * bool(texts[row])}{column} = {cell}: {problem}"
    return texts


def flags_in_words(data: Dataset, flags: pd.DataFrame) -> list[str]:
    """A sentence for each column and problem."""
    sentences = []
    for (name, problem), lines in flags.groupby(["column", "problem"], sort=False):
        cells = f"“{name}” holds {listed(lines.cell.unique(), 3)} ({counted(len(lines), 'row')})"
        if problem == FAR_OUTSIDE:
            low, high = (numeral(end, 6) for end in data.ranges[str(name)])
            sentences.append(f"{cells}, far outside the data, which run from {low} to {high}. Check the units.")
        elif problem == UNKNOWN_LEVEL:
            sentences.append(f"{cells}, a level that the model has not met. It is treated as unknown.")
        else:
            wanted = data.encoding[str(name)].format.wanted
            sentences.append(f"{cells}, where the model reads {wanted}. It is treated as unknown.")
    return sentences
