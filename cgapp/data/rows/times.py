"""From a row for each visit to a row for each subject, or for each two visits in succession."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cgapp.data.cells import listed, name_words, spelled, unique_names
from cgapp.data.parsing.columns import Column
from cgapp.data.parsing.dates import period_label
from cgapp.data.parsing.words import Words
from cgapp.data.reading.limits import MAX_COLUMNS
from cgapp.data.reading.provenance import Provenance
from cgapp.data.rows.forms import Columns
from cgapp.data.rows.groups import cells_at, first_rows, values_of
from cgapp.data.rows.layout import Layout, named_rows
from cgapp.data.variables.kinds import Decision
from cgapp.errors import InputError
from cgapp.words import counted, listing

MOST_TIMES = 60
LEAST_ATTENDANCE = 0.25
"""With rows for less than this share of all subjects at all times, the subjects share no schedule."""

_SCHEDULED = 0.5
_STAGES = {"screening": -2, "baseline": -1, "pre": -1, "pretest": -1, "before": -1, "start": -1}
_STAGES |= {"post": 1, "posttest": 1, "after": 1, "end": 2, "final": 2, "followup": 2, "follow": 2}


class Visits(NamedTuple):
    """Each subject and time that has a row, sorted by both. `of_row` is each row's visit or −1; `labels` name times."""

    subjects: np.ndarray
    times: np.ndarray
    of_row: np.ndarray
    labels: list[str]

    @property
    def attendance(self) -> float:
        return len(self.times) / (len(self.labels) * len(np.unique(self.subjects)))


class _Made(NamedTuple):
    """A column for one time: its name, the column of the file, its tier, and that column's row for each new row."""

    name: str
    origin: str
    tier: int
    rows: np.ndarray


def side_by_side(
    table: pd.DataFrame, kinds: Mapping[str, Decision], subjects: np.ndarray, columns: Columns, layout: Layout
) -> tuple[pd.DataFrame, Layout]:
    """The table in the shape that `layout` asks for: the `constant` columns first, then the `varying` ones by time."""
    subject, time = layout.subject, layout.time
    assert subject and time
    visits = _visits(kinds[time].column, table[time], subjects)
    rows_of = {name: _rows_by_visit(table, kinds[name], visits, subject, time) for name in columns.varying}
    if layout.pairs:
        owners, made, remark = _pairs(visits, rows_of, time)
    else:
        owners, made, remark = _wide(visits, rows_of, int(subjects.max()) + 1, time)
    made = [each for each in made if (each.rows >= 0).any()]
    if len(made) + len(columns.constant) >= MAX_COLUMNS:
        raise InputError(f"That would make {len(made):,} columns, and the limit is {MAX_COLUMNS:,}. Leave some out.")
    fresh = iter(
        unique_names([*table.columns, *(each.name for each in made if each.name != each.origin)])[table.shape[1] :]
    )
    made = [each if each.name == each.origin else each._replace(name=next(fresh)) for each in made]

    cells = {subject: cells_at(table[subject], first_rows(subjects, np.ones(len(table), bool))[owners])}
    for name in columns.constant:
        cells[name] = cells_at(table[name], first_rows(subjects, ~np.isnan(values_of(kinds[name].column)))[owners])
    cells |= {each.name: cells_at(table[each.origin], each.rows) for each in made}
    by_time = [tuple(each.name for each in made if each.tier == tier) for tier in sorted({e.tier for e in made})]
    origins = {each.name: each.origin for each in made if each.name != each.origin}
    tiers = tuple(filter(None, [tuple(columns.constant), *by_time]))
    result = _provenance(Provenance.of(table), origins, kinds).attach(pd.DataFrame(cells))
    return result, replace(layout, tiers=tiers, origins=origins, remarks=(remark, *layout.remarks))


def _wide(
    visits: Visits, rows_of: Mapping[str, np.ndarray], subjects: int, time: str
) -> tuple[np.ndarray, list[_Made], str]:
    times = len(visits.labels)
    if times > MOST_TIMES or visits.attendance < LEAST_ATTENDANCE:
        problem = "too many for a variable each" if times > MOST_TIMES else "and few subjects share any of them"
        raise InputError(
            f"Column “{time}” has {times:,} different times, {problem}. "
            "Use pairs of before and after instead, or a column that numbers the visits."
        )
    grid = np.full((times, subjects), -1)
    grid[visits.times, visits.subjects] = np.arange(len(visits.times))
    made = [
        _Made(_name(name, label), name, tier, np.append(rows, -1)[grid[tier]])
        for tier, label in enumerate(visits.labels)
        for name, rows in rows_of.items()
    ]
    remark = f"Each subject is one row, with a variable for each “{time}”, in the order {listing(visits.labels, 12)}."
    if missed := grid.size - len(visits.times):
        remark += f" Missed visits are gaps: {missed:,} of {grid.size:,}."
    return np.arange(subjects), made, remark


def _pairs(visits: Visits, rows_of: Mapping[str, np.ndarray], time: str) -> tuple[np.ndarray, list[_Made], str]:
    follows = np.diff(visits.subjects) == 0
    # Where the subjects share a schedule, two visits with a missed one between them are a longer step than the rest.
    adjacent = follows & (np.diff(visits.times) == 1) if visits.attendance >= _SCHEDULED else follows
    before = np.flatnonzero(adjacent)
    if not len(before):
        raise InputError(f"No subject has rows at two successive times of “{time}”. Choose another time or subject.")
    timed = np.flatnonzero(visits.of_row >= 0)
    any_row = timed[np.unique(visits.of_row[timed], return_index=True)[1]]
    made = [_Made(time, time, 0, any_row[before])] + [
        _Made(f"{name}_{label}", name, 1 + step, rows[before + step])
        for step, label in enumerate(("before", "after"))
        for name, rows in rows_of.items()
    ]
    remark = f"Each row is a visit and the subject's next, by “{time}”, which is the time of the earlier one."
    if skipped := int(follows.sum()) - len(before):
        remark += f" Left out for spanning a missed visit: {counted(skipped, 'pair')}."
    return visits.subjects[before], made, remark


def _visits(column: Column, series: pd.Series, subjects: np.ndarray) -> Visits:
    values = values_of(column)
    timed = ~np.isnan(values)
    if isinstance(column, Words):
        order = _order_of_words(column, series, subjects)
        labels, times = [column.labels[place] for place in order], np.argsort(order)[column.codes[timed]]
    else:
        distinct, times = np.unique(values[timed], return_inverse=True)
        labels = [period_label(value, "day") if column.is_date else spelled(value) for value in distinct.tolist()]
    if len(labels) < 2:
        problem = "has one value only" if labels else "has no values in any row"
        raise InputError(f"Column “{series.name}” {problem}, so it cannot be the time. Choose another.")
    cells, places = np.unique(subjects[timed] * len(labels) + times, return_inverse=True)
    of_row = np.full(len(values), -1)
    of_row[timed] = places
    return Visits(cells // len(labels), cells % len(labels), of_row, labels)


def _order_of_words(column: Words, series: pd.Series, subjects: np.ndarray) -> list[int]:
    """The labels' places by time: as declared, by their numbers, or by words like "before" and the file's order."""
    labels = column.labels
    if column.declared and series.cat.ordered:
        return list(range(len(labels)))
    stages = [_STAGES.get(name_words(label)[0], 0) for label in labels]
    patterns = {re.sub(r"\d+", "0", label) for label, stage in zip(labels, stages, strict=True) if not stage}
    timed = column.codes >= 0
    turns = pd.Series(subjects).groupby(subjects).cumcount().to_numpy()[timed]
    usual_turn = np.bincount(column.codes[timed], turns, len(labels)) / np.maximum(column.counts, 1)
    by_number = len(patterns) == 1  # the labels are in that order already
    return sorted(range(len(labels)), key=lambda i: (stages[i], i if by_number and not stages[i] else usual_turn[i]))


def _rows_by_visit(table: pd.DataFrame, decision: Decision, visits: Visits, subject: str, time: str) -> np.ndarray:
    """For each visit the row that has this column's value, or −1. Rows of different forms may share a visit."""
    filled = np.flatnonzero(~np.isnan(values_of(decision.column)))
    own = visits.of_row[filled]
    if len(untimed := filled[own < 0]):
        raise InputError(
            f"Column “{time}” has no time in {named_rows(untimed)}, where “{decision.name}” has a value. "
            "Fill it in, or remove those rows."
        )
    repeats = np.bincount(own, minlength=len(visits.times))
    if len(clashes := np.flatnonzero(repeats > 1)):
        rows = filled[own == own[repeats[own] > 1][0]]
        who, when = (listed([spelled(table[name].iloc[rows[0]])]) for name in (subject, time))
        others = np.setdiff1d(filled[repeats[own] > 1], rows)
        more = f" The same happens in {named_rows(others)}." if len(clashes) > 1 else ""
        raise InputError(
            f"Subject {who} has more than one “{decision.name}” at “{time}” {when}: in {named_rows(rows)}.{more} "
            "Keep one row for each subject and time, or choose another time."
        )
    result = np.full(len(visits.times), -1)
    result[own] = filled
    return result


def _name(name: str, label: str) -> str:
    """For example "w1", but "x2_1" and "w_before"."""
    return f"{name}{'' if name[-1].isalpha() and label.isdigit() else '_'}{label}"


def _provenance(old: Provenance, origins: Mapping[str, str], kinds: Mapping[str, Decision]) -> Provenance:
    """A measurement stays one at every time, even where it has few different values then."""
    return replace(
        old,
        labels=old.labels | {name: old.labels[origin] for name, origin in origins.items() if origin in old.labels},
        value_labels=old.value_labels | {n: old.value_labels[o] for n, o in origins.items() if o in old.value_labels},
        measurements=[*old.measurements, *(n for n, origin in origins.items() if kinds[origin].kind == "continuous")],
        dummies={},
    )
