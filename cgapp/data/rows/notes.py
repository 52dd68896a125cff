"""What the notes say about counts, subjects and times: what was done, and what is on offer."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data.notes import Note
from cgapp.data.rows.counts import likely_counts
from cgapp.data.rows.forms import sorted_columns
from cgapp.data.rows.groups import distinct_values, subject_numbers
from cgapp.data.rows.layout import Layout
from cgapp.data.rows.subjects import attendance, likely_subject, likely_time
from cgapp.data.rows.times import LEAST_ATTENDANCE
from cgapp.data.variables.kinds import Decision
from cgapp.words import counted

_FEW_TIMES, _MANY_TIMES = 5, 20


def notes_on_rows(
    table: pd.DataFrame, layout: Layout, decisions: Mapping[str, Decision], choices: Mapping[str, Any], cases: int
) -> Iterator[Note]:
    """`cases` is the number of cases or subjects in use."""
    subject, remarks = layout.subject, list(layout.remarks)
    if layout.counts:
        text = f"Each row stands for as many cases as “{layout.counts}” says: {cases:,} are used."
        yield Note(text, "counted", (layout.counts,))
    elif layout.time:
        once = f" Each of the {cases:,} subjects counts once in the evidence." * layout.pairs
        yield Note(remarks.pop(0) + once, "timed", (layout.time,))
    elif subject:
        origin = "names" if choices.get("subject") else "was taken to name"
        text = f"“{subject}” {origin} the subject. Rows of one subject are not independent, so the evidence is that of "
        yield Note(f"{text}{counted(cases, 'subject')}, each counted once.", "subjects", (subject,))
        yield from _time_offer(table, subject, decisions)
    else:
        yield from _offers(table, decisions, choices)
    yield from (Note(remark, "arranged") for remark in remarks)


def _offers(table: pd.DataFrame, decisions: Mapping[str, Decision], choices: Mapping[str, Any]) -> Iterator[Note]:
    kept = {name: decision for name, decision in decisions.items() if name not in choices.get("ignore", ())}
    if name := likely_counts(kept, len(table)):
        text = f"The table has one row for each combination of the other columns, so “{name}” may count its cases."
        yield Note(text, "counts", (name,))
    elif "subject" not in choices and (found := likely_subject(table, decisions)):
        text = f"Rows with the same “{found.name}” resemble each other. If it names {found.subjects:,} subjects"
        yield Note(
            f"{text}, the rows are not independent, and links look surer than they are.", "subject", (found.name,)
        )


def _time_offer(table: pd.DataFrame, subject: str, decisions: Mapping[str, Decision]) -> Iterator[Note]:
    subjects = subject_numbers(table[subject])[0]
    others = {name: decision for name, decision in decisions.items() if name != subject}
    columns = sorted_columns(others, subjects)
    time = likely_time(others, subjects, columns)
    if time is None or not any(others[name].rule for name in columns.varying if name != time):
        return
    times = distinct_values(others[time].column)
    fits = times <= _MANY_TIMES and attendance(others[time].column, subjects) >= 2 * LEAST_ATTENDANCE
    if fits:
        text = f"“{time}” has {times} times. With a variable for each, the network can follow the order of time."
        yield Note(text, "time", (time,))
    if (times > _FEW_TIMES or not fits) and np.bincount(subjects).max() > 1:
        start = "With so many times" if fits else f"“{time}” has {times:,} times. Instead of a variable for each"
        yield Note(
            f"{start}, pairs of before and after can show what leads from one visit to the next.", "pairs", (time,)
        )
