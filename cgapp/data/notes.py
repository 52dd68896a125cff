"""Everything that was dropped, changed or guessed in loading a table, for `Dataset.notes` and the Data page alike."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cgapp.data.cells import listed
from cgapp.data.gap_notes import gap_notes
from cgapp.data.reading.provenance import Provenance
from cgapp.data.variables.gaps import kept_gaps
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.redundancy import collinear_sets, determined_columns
from cgapp.data.variables.rules import Factor

_KINDS = {"discrete": "is discrete", "continuous": "is continuous", "ignored": "is left out"}
_KEYWORDS = ("sheet", "header", "decimal", "day_first", "missing", "keep_case", "gaps")
ROW_REPORTS = ("counted", "subjects", "timed", "arranged")
# For the notes on what a row stands for: what a program's user can do about each.
_ROW_KEYWORDS = {
    "counts": " If so, choose it with counts=.",
    "subject": " If so, choose it with subject=.",
    "time": " Choose it with time=.",
    "pairs": " Choose them with time= and pairs=True.",
    "subjects": " If the rows are independent, say subject=False.",
    "timed": " The order of time is in the table's tiers.",
    "counted": "",
    "arranged": "",
}


class Note(NamedTuple):
    """A sentence about some `columns`, or about the file where there are none.

    The `topic` of a doubt is the keyword of `load` that settles it. The others are "type" for a column's type or its
    being left out, "rows" for what gaps cost, "marked" for measurements and, last, what foretells their gaps,
    "redundant" for columns that others determine, and "remark". What a row stands for is offered under its keyword,
    and reported under one of `ROW_REPORTS`.
    """

    text: str
    topic: str = "remark"
    columns: tuple[str, ...] = ()


def notes_on(
    table: pd.DataFrame,
    decisions: Mapping[str, Decision],
    used: np.ndarray,
    choices: Mapping[str, Any],
    lines: np.ndarray | None = None,
) -> Iterator[Note]:
    """The file first, then each column, then the rows and what ties columns together.

    Where the decisions were made on repeated rows, `lines` has the place of each in `table`.
    """
    used = used if lines is None else np.flatnonzero(np.isin(lines, used))
    provenance = Provenance.of(table)
    yield from map(Note, provenance.remarks)
    yield from (Note(doubt, keyword) for keyword, doubt in provenance.doubts.items())
    if provenance.decimal == "," and "decimal" not in {*provenance.doubts, *choices}:
        yield Note("The numbers were read with a decimal comma.")
    dummies = {dummy for columns in provenance.dummies.values() for dummy in columns}
    for name, decision in decisions.items():
        is_unasked = decision.rule is None and name not in choices.get("ignore", ()) and name not in dummies
        if decision.doubtful or is_unasked or decision.copy_of:
            yield Note(_typed(decision), "type", (name,))
        if decision.rule or (is_unasked and decision.column.format.dates not in (None, "calendar")):
            yield from (Note(f"“{name}”: {remark}", "remark", (name,)) for remark in decision.column.remarks)
            rule = decision.rule
            is_na_settled = isinstance(rule, Factor) and rule.gap_level and "NA" not in rule.levels
            for topic, doubt in decision.column.doubts.items():
                if topic != "gaps" or not is_na_settled:
                    yield Note(f"“{name}”: {doubt}", topic, (name,))
    yield from starmap(Note, gap_notes(decisions, used, lines))
    decisions, used = _complete_part(decisions, used)
    for found in determined_columns(decisions, used):
        text = f"“{found.name}” can be worked out from “{found.by}”, so a link between them is no finding."
        yield Note(f"{text} Consider leaving it out.", "redundant", (found.name,))
    for names in collinear_sets(decisions, used):
        text = f"{listed(names, 12)} are collinear: each is a weighted sum of the others. Consider leaving one out."
        yield Note(text, "redundant", names)


def as_sentences(notes: Iterable[Note], decisions: Mapping[str, Decision]) -> tuple[str, ...]:
    """The notes for a program's user: with the type of every column, and the keyword that settles each doubt."""
    on_file: list[str] = []
    on_rest = []
    on_column = {name: [_typed(decision)] for name, decision in decisions.items()}
    for text, topic, columns in notes:
        if topic in _ROW_KEYWORDS:
            on_file.append(text + _ROW_KEYWORDS[topic])
        elif topic in ("rows", "marked", "redundant") or len(columns) > 1:
            on_rest.append(text)
        elif topic != "type":
            sentence = f"{text} Choose with {topic}=." if topic in _KEYWORDS else text
            (on_column[columns[0]] if columns else on_file).append(sentence)
    return (*on_file, *(sentence for sentences in on_column.values() for sentence in sentences), *on_rest)


def _typed(decision: Decision) -> str:
    return f"“{decision.name}” {_KINDS[decision.kind]}. {decision.reason}"


def _complete_part(decisions: Mapping[str, Decision], used: np.ndarray) -> tuple[Mapping[str, Decision], np.ndarray]:
    """Columns and rows without gaps, in which to look for redundancy: as many columns as leave half the rows."""
    kept, rows, columns = kept_gaps(decisions.values()), used, dict(decisions)
    for name in sorted(kept, key=lambda name: (decisions[name].gaps, name)):
        if len(fewer := rows[~kept[name][rows]]) >= len(used) / 2:
            rows = fewer
        else:
            del columns[name]
    return columns, rows
