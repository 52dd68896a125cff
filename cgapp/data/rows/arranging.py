"""From the table as read to the table whose columns are the variables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data.cells import listed
from cgapp.data.choices import Choices
from cgapp.data.reading.provenance import Provenance
from cgapp.data.rows.counts import read_counts, repeated_lines, thinning
from cgapp.data.rows.forms import Columns, joined, sorted_columns
from cgapp.data.rows.groups import subject_numbers
from cgapp.data.rows.layout import Layout, named_rows
from cgapp.data.rows.subjects import likely_subject
from cgapp.data.rows.times import side_by_side
from cgapp.data.transforms import Floats
from cgapp.data.variables.decisions import first_decisions
from cgapp.data.variables.dummies import with_dummies_combined
from cgapp.data.variables.kinds import Decision
from cgapp.errors import InputError


def arranged(table: pd.DataFrame, choices: Choices, memo: dict[Any, Any]) -> tuple[pd.DataFrame, Layout]:
    """The table under the choices about its rows, and what they came to. Mostly it is `table` itself."""
    if choices.counts:
        return _counted(table, choices.counts, choices.decimal)
    if choices.subject is False:
        return table, Layout()
    kinds = first_decisions(table, choices.in_effect(), memo)
    subject = choices.subject or _found_subject(table, kinds, choices)
    if subject is None:
        if choices.time:
            raise InputError(f"To order rows by “{choices.time}”, say which column names their subject.")
        return table, Layout()
    assert isinstance(subject, str)
    subjects, nameless = subject_numbers(table[subject])
    if len(nameless) == len(table):
        raise InputError(f"Column “{subject}” has no values in any row, so it cannot be the subject. Choose another.")
    if len(nameless) and choices.time:
        raise InputError(f"Column “{subject}” names no subject in {named_rows(nameless)}. Fill it in, or remove them.")
    if subjects.max() == 0:
        raise InputError(f"Column “{subject}” has one value only, which would leave one subject. Choose another.")
    others = {name: decision for name, decision in kinds.items() if name != subject}
    columns = sorted_columns(others, subjects)
    layout = Layout(subject=subject, time=choices.time, pairs=bool(choices.pairs))
    if choices.time:
        return _by_time(table, kinds, subjects, columns, layout, choices)
    remarks = []
    if len(nameless):
        remarks.append(f"“{subject}” is empty in {named_rows(nameless)}; each counts as a subject of its own.")
    if columns.once and subjects.max() + 1 < len(table):
        table, remark = joined(table, kinds, subjects, columns)
        layout = replace(layout, joined=tuple(columns.once))
        remarks.append(remark)
    return table, replace(layout, remarks=tuple(remarks))


def row_weights(table: pd.DataFrame, layout: Layout, used: np.ndarray, decimal: str | None) -> Floats | None:
    """What each used row stands for: its count, or its share of its subject. None where that is one for all."""
    if layout.counts:
        return read_counts(table, layout.counts, decimal)[used]
    if not layout.subject or layout.is_wide:
        return None
    subjects = subject_numbers(table[layout.subject])[0][used]
    sizes = np.bincount(subjects)
    return 1 / sizes[subjects] if sizes.max() > 1 else None


def _found_subject(table: pd.DataFrame, kinds: Mapping[str, Decision], choices: Choices) -> str | None:
    """A column with a chosen type is wanted as a variable. A chosen time is a sign that there is a subject."""
    found = likely_subject(table, kinds)
    if found is None or choices.insists_on(found.name) or found.name == choices.time:
        return None
    return found.name if found.is_clear or choices.time else None


def _counted(table: pd.DataFrame, name: str, decimal: str | None) -> tuple[pd.DataFrame, Layout]:
    counts, remarks = read_counts(table, name, decimal), []
    if len(empty := np.flatnonzero(counts == 0)):
        remarks.append(f"The count is 0 in {named_rows(empty)}, which therefore play{'s' * (len(empty) == 1)} no part.")
    if (step := thinning(counts, table.shape[1])) > 1:
        remarks.append(
            f"The columns were typed, binned and transformed on one in {step:,} of the cases, and the numbers of rows "
            "in their notes and plots are on that scale. The scores use all cases."
        )
    table = with_dummies_combined(table, repeated_lines(counts, table.shape[1]), apart=name)
    return table, Layout(counts=name, remarks=tuple(remarks))


def _by_time(
    table: pd.DataFrame,
    kinds: Mapping[str, Decision],
    subjects: np.ndarray,
    columns: Columns,
    layout: Layout,
    choices: Choices,
) -> tuple[pd.DataFrame, Layout]:
    dummies = {dummy for names in Provenance.of(table).dummies.values() for dummy in names if not kinds[dummy].rule}
    constant = [name for name in columns.constant if name != layout.time and name not in dummies]
    varying = [name for name in columns.varying if name != layout.time and name not in dummies]
    wanted = [name for name in varying if kinds[name].rule and name not in choices.ignore]
    if layout.time in columns.constant and kinds[layout.time].rule:
        raise InputError(
            f"Column “{layout.time}” never changes within a subject, so it cannot be the time. Choose another."
        )
    if not wanted and kinds[layout.time or ""].gaps < len(table):
        raise InputError(f"No column in use changes with “{layout.time}” within a subject. Choose another time.")
    remarks = []
    if unused := [*(name for name in varying if name not in wanted), *filter(None, [columns.form])]:
        remarks.append(f"Not in use, and so not put side by side: {listed(unused)}.")
    for name in wanted:  # their cells are not met again as they were written
        column = kinds[name].column
        remarks += [f"“{name}”: {remark}" for remark in (*column.remarks, *column.doubts.values())]
    columns = columns._replace(constant=constant, varying=wanted)
    return side_by_side(table, kinds, subjects, columns, replace(layout, remarks=tuple(remarks)))
