"""The table's rows: a preview, and what missing values cost."""

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.data import Dataset, Factor
from cgapp.data.cells import spelled
from cgapp.data.parsing.words import Words
from cgapp.data.variables.dummies import without_combined
from cgapp.data.variables.gaps import row_costs
from cgapp.data.variables.kinds import Decision
from cgapp.ui import shell, text, widgets
from cgapp.ui.data.changes import set_gaps

_PREVIEW_CELLS, _PREVIEW_ROWS, _PER_PAGE = 12_000, 200, 20
_POLICIES = {"drop": "Drop the rows", "level": "Make them a level", "ignored": "Leave the column out"}


def preview(data: Dataset) -> None:
    """The first rows as they were read."""
    table = without_combined(data.table)
    count = min(len(table), _PREVIEW_ROWS, max(20, _PREVIEW_CELLS // table.shape[1]))
    used = np.isin(np.arange(count), data.used[:count])
    labels = pd.Index([f"{row}{'' if flag else ' (not used)'}" for row, flag in enumerate(used, 1)])
    how = "as read" if data.source is None else "side by side" if data.layout.time else "as joined"
    st.caption(f"{'All' if count == len(data.table) else 'The first'} {text.count(count, 'row')}, {how}.")
    row_names = st.column_config.Column("Row", width=50 if used.all() else 120)
    cells = [list(map(spelled, row)) for row in table.head(count).to_numpy(object).tolist()]
    st.dataframe(pd.DataFrame(cells, labels, table.columns, dtype=object), column_config={"_index": row_names})


def missing_values(data: Dataset) -> None:
    """Each column with gaps: what they cost, and the other ways to treat them."""
    costs = row_costs(data.decisions.values())
    rows = len(data.decisions[data.variables[0]].cells)  # counted rows are repeated there
    holed = [(place, d, gaps) for place, d in enumerate(data.decisions.values()) if (gaps := _gaps(d)) > 0]
    holed = sorted(
        (entry for entry in holed if entry[2] < rows),
        key=lambda entry: (entry[1].name not in costs, -entry[2]),
    )
    if not holed:
        st.markdown("No column in use has a gap.")
        return
    st.caption(
        "All networks are scored on the same rows, so a row with a gap is dropped, unless the gap becomes a level "
        "of its own. A measurement is cut into bins for that."
    )
    page = widgets.pager("Columns with gaps", len(holed), _PER_PAGE, key="gaps_start", width=230)
    for place, decision, gaps in holed[page]:
        _gap_row(decision, gaps, costs.get(decision.name), rows, f"gaps_{place}")


def _gaps(decision: Decision) -> int:
    """The column's gaps, and any "NA" that was kept as a level and could be one."""
    column = decision.column
    if isinstance(column, Words) and column.has_na:
        return decision.gaps + int(column.counts[column.labels.index("NA")])
    return decision.gaps


def _gap_row(decision: Decision, gaps: int, cost: tuple[int, int] | None, rows: int, key: str) -> None:
    rule, name = decision.rule, text.plain(decision.name)
    is_level = isinstance(rule, Factor) and (not cost or "NA" in rule.levels)
    effect = (
        f"costs {text.count(cost[0], 'row')}, {cost[1]:,} of them for this column alone" if cost else "costs no rows"
    )
    with st.container(horizontal=True, vertical_alignment="center", key=key):
        st.progress(gaps / rows, f"**{name}**: {gaps / rows:.1%} missing; {effect}", width=520)
        widgets.bound(
            st.segmented_control,
            f"Gaps in {name}",
            key=f"{key}_policy",
            value="ignored" if rule is None else "level" if is_level else "drop",
            change=lambda policy: set_gaps(decision.name, policy),
            at=key,
            options=list(_POLICIES),
            format_func=_POLICIES.get,
            required=True,
            label_visibility="collapsed",
        )
    shell.messages(key)
