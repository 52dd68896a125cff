"""Which columns describe a subject and which a visit, and the joining of forms that a file stacks in rows."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from cgapp.data.cells import listed
from cgapp.data.parsing.words import Words
from cgapp.data.reading.provenance import Provenance
from cgapp.data.rows.groups import cells_at, distinct_values, first_rows, has_one_value_each, values_of
from cgapp.data.rows.names import is_time
from cgapp.data.variables.kinds import Decision
from cgapp.words import counted


class Columns(NamedTuple):
    """A table's columns by how they behave within a subject.

    Attributes:
        constant: Those with one value for each subject.
        once: Those of them that are written once: in rows of their own, or in the subject's first row.
        varying: The others, but for `form`.
        form: The column that only says which form a row holds.
        visits: A mask of the rows that hold more than constants.
    """

    constant: list[str]
    once: list[str]
    varying: list[str]
    form: str | None
    visits: np.ndarray


def sorted_columns(kinds: Mapping[str, Decision], subjects: np.ndarray) -> Columns:
    """Sort these columns, which must not include the subject's. Empty ones are in no group."""
    rows = len(subjects)
    filled, single = {}, []
    for name, decision in kinds.items():
        if decision.gaps < rows:
            values = values_of(decision.column)
            filled[name] = ~np.isnan(values)
            single += [name] * has_one_value_each(values, subjects)
    form = _form_column(kinds, filled, single)
    visits = np.zeros(rows, bool)
    for name in filled:
        if name not in single and name != form and kinds[name].rule:
            visits |= filled[name]
    is_first = np.zeros(rows, bool)
    is_first[first_rows(subjects, np.ones(rows, bool))] = True
    constant, once = [], []
    for name in single:
        has, differs = filled[name], distinct_values(kinds[name].column) > 1
        expected = visits & (first_rows(subjects, has) >= 0)[subjects]
        if not has.all() and (not (has & visits).any() or (differs and not (has & ~is_first).any())):
            once.append(name)
        elif (expected & ~has).any() and not (differs and (has & visits).sum() > expected.sum() / 2):
            continue  # a mark at some visits, such as "relapse", says nothing about the others
        constant.append(name)
    return Columns(constant, once, [name for name in filled if name not in (*constant, form)], form, visits)


def _form_column(kinds: Mapping[str, Decision], filled: Mapping[str, np.ndarray], single: list[str]) -> str | None:
    """A column of words such that every answer is given under one of its levels only."""
    answers = [
        name
        for name, has in filled.items()
        if kinds[name].rule and not is_time(name, kinds[name].column) and not (name in single and has.all())
    ]
    if sum(filled[name].all() for name in answers) > 1:
        return None
    for name in answers:
        if isinstance(column := kinds[name].column, Words) and name not in single:
            levels = set()
            for other in (other for other in answers if other != name):
                codes = column.codes[filled[other]]
                if codes.min() != codes.max():
                    break
                levels.add(codes[0])
            else:
                if len(levels) > 1:
                    return name
    return None


def joined(
    table: pd.DataFrame, kinds: Mapping[str, Decision], subjects: np.ndarray, columns: Columns
) -> tuple[pd.DataFrame, str]:
    """The table with what is written once in all of its subject's rows, and a sentence that says so.

    Rows that held nothing else go, but each subject keeps one.
    """
    kept = columns.visits.copy()
    kept[first_rows(subjects, np.ones(len(table), bool))[first_rows(subjects, kept) < 0]] = True
    rows = np.flatnonzero(kept)
    result = table.iloc[rows].reset_index(drop=True)
    for name in columns.once:
        sources = first_rows(subjects, ~np.isnan(values_of(kinds[name].column)))
        result[name] = cells_at(table[name], sources[subjects[rows]])
    remark = f"Each subject's rows were joined: what is written once, in {listed(columns.once)}, holds for all of them."
    if gone := len(table) - len(rows):
        remark += f" {counted(gone, 'row')} held nothing else, which leaves {len(rows):,}."
    return Provenance.of(table).attach(result), remark
