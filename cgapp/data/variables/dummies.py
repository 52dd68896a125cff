"""Dummy columns, of which at most one is 1 in a row, as the one discrete variable that they came from.

Left apart, they would be joined by arrows that only say that they exclude one another.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os.path import commonprefix

import numpy as np
import pandas as pd

from cgapp.data.cells import MARKS, unique_names
from cgapp.data.parsing.series import factorise
from cgapp.data.reading.provenance import Provenance

NONE_LEVEL = "(none)"
_MEANINGS = dict.fromkeys(("1", "1.0", "true"), 1) | dict.fromkeys(("0", "0.0", "false"), 0) | dict.fromkeys(MARKS, -1)
_OTHER = -2
_FEWEST_ROWS, _FIRST_ROWS = 8, 32
# Columns that do not fill every row count as exclusive only if chance alone would have made them meet this often.
_EXPECTED_OVERLAPS = 10


def with_dummies_combined(table: pd.DataFrame, rows: np.ndarray | None = None, apart: str = "") -> pd.DataFrame:
    """The table with one more column in front of each run of dummies, which its `Provenance.dummies` lists.

    They are sought in these `rows`, which may repeat, and in all columns but the one set `apart`.
    """
    provenance, given = Provenance.of(table), table
    table = without_combined(table)
    judged = table if rows is None else table.drop(columns=apart, errors="ignore").take(rows)
    runs = list(_runs(judged)) if len(judged) >= _FEWEST_ROWS else []
    if rows is not None and runs == list(provenance.dummies.values()):
        return given
    if not runs and not provenance.dummies:
        return table
    table, dummies = table.copy(deep=False), {}
    for columns in runs:
        name = unique_names([*table.columns, _name(columns)])[-1]
        table.insert(table.columns.tolist().index(columns[0]), name, combined(table, columns))
        dummies[name] = columns
    return replace(provenance, dummies=dummies).attach(table)


def without_combined(table: pd.DataFrame) -> pd.DataFrame:
    """The table as it was read."""
    added = [name for name, columns in Provenance.of(table).dummies.items() if {name, *columns} <= set(table.columns)]
    return table.drop(columns=added) if added else table


def combined(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """For each row, the level of the dummy that is 1. Where several are, or that is not known, a gap."""
    flags = np.array([_flags(table[name]) for name in columns])
    ones = np.count_nonzero(flags == 1, axis=0)
    codes = np.select([ones == 1, (flags == 0).all(axis=0)], [flags.argmax(axis=0), len(columns)], -1)
    levels = unique_names([*(name.removeprefix(_prefix(columns)) or name for name in columns), NONE_LEVEL])
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels), ordered=True), table.index)


def _flags(series: pd.Series) -> np.ndarray:
    """1, 0, −1 for a gap, or −2 for anything else."""
    codes, texts = factorise(series)
    return np.array([_MEANINGS.get(text.lower(), _OTHER) for text in texts.to_pylist()], np.int8)[codes]


def _runs(table: pd.DataFrame) -> Iterator[list[str]]:
    """Neighbouring columns that are the dummies of one variable."""
    names = table.columns.tolist()
    first = np.array([_meaning(cell) for cell in table.iloc[0].tolist()]) != _OTHER
    pairs = np.flatnonzero(first[1:] & first[:-1])
    if not len(pairs):
        return
    glance, suspects = np.full((len(names), min(len(table), _FIRST_ROWS)), _OTHER), np.union1d(pairs, pairs + 1)
    glance[suspects] = np.frompyfunc(_meaning, 1, 1)(table.iloc[:_FIRST_ROWS, suspects].to_numpy(object).T)
    known: dict[int, np.ndarray] = {}

    def flags_from(start: int, length: int) -> Iterator[np.ndarray]:
        for place in range(start, start + length):
            if place not in known:
                known[place] = _flags(table.iloc[:, place])
            if not (known[place] == 1).any():
                return
            yield known[place]

    start = 0
    while start < len(names) - 1:
        length = len(_exclusive(iter(glance[start:]))) if first[start] else 0
        if length > 2 or (length == 2 and _prefix(names[start : start + 2])):
            flags = _exclusive(flags_from(start, length))
            if _are_dummies(names[start : start + len(flags)], flags):
                yield names[start : start + len(flags)]
                start += len(flags) - 1
        start += 1


def _meaning(cell: object) -> int:
    return -1 if cell is None else _MEANINGS.get(str(cell).strip().lower(), _OTHER)


def _exclusive(columns: Iterator[np.ndarray]) -> list[np.ndarray]:
    """The first of these columns, as long as they hold only 0 and 1 and no row has two ones."""
    run, taken = [], np.False_
    for flags in columns:
        if (flags == _OTHER).any() or (taken & (flags == 1)).any():
            break
        run.append(flags)
        taken = taken | (flags == 1)
    return run


def _are_dummies(names: list[str], flags: list[np.ndarray]) -> bool:
    if len(flags) < 2:
        return False
    rows, counts = np.count_nonzero(np.min(flags, axis=0) >= 0), np.count_nonzero(np.equal(flags, 1), axis=1)
    if not (np.array(flags) == 0).all(axis=0).any():
        return bool(len(flags) > 2 and rows >= _FEWEST_ROWS)  # of two such columns, each is a copy of the other
    pairs = (counts.sum() ** 2 - counts @ counts) / 2
    return bool(_prefix(names) and pairs >= _EXPECTED_OVERLAPS * rows > 0)


def _prefix(names: Sequence[str]) -> str:
    """What the names begin with, up to a sign such as the underscore of "site_a"."""
    found = re.match(r".*\w[_.:= -]+", commonprefix(list(names)))  # noqa: RUF071 - these are no paths
    return found[0] if found else ""


def _name(columns: Sequence[str]) -> str:
    stem = _prefix(columns).rstrip("_.:= -") or commonprefix(list(columns)).rstrip("0123456789")  # noqa: RUF071
    return stem if len(stem) >= 3 or _prefix(columns) else "/".join(columns[:3]) + "/…" * (len(columns) > 3)
