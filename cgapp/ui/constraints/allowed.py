"""What the constraints leave: how many DAGs, which arrows, and which pairs cannot be examined."""

import pandas as pd
import streamlit as st

from cgapp.drawing.palette import TEXT
from cgapp.graph import Arrows, Constraints, count_allowed, count_dags
from cgapp.graph.constraints import Status
from cgapp.ui import jobs, matrix, state, text
from cgapp.ui.data.binning import offer_binning

# What can become of an arrow: the mark in its cell, and the cell's colour.
_FATES = {
    Status.ALLOWED: ("", "rgba(59, 125, 216, 0.25)"),
    Status.REQUIRED: ("R", "rgba(142, 111, 209, 0.6)"),
    Status.FORBIDDEN: ("✕", "rgba(220, 90, 69, 0.5)"),
    Status.BACKWARDS: ("<", "rgba(224, 138, 30, 0.42)"),
    Status.UNEXAMINABLE: ("?", "rgba(31, 158, 122, 0.55)"),
    Status.CONTINUOUS_TO_DISCRETE: ("/", "rgba(128, 140, 160, 0.13)"),
    Status.IMPLIED: ("–", "rgba(128, 140, 160, 0.4)"),
}


def remaining() -> None:
    """The number of DAGs that the rules allow."""
    data, rules = state.current().data, state.current().rules
    sizes = len(data.discrete), len(data.continuous)
    counts = jobs.value("dag_count", (rules,), lambda job: (count_allowed(data, rules), count_dags(*sizes)))
    left, total = counts or (None, None)
    left = total if rules == Constraints() else left
    with st.container(gap=None):
        st.metric(
            "Networks that remain",
            None if left is None else text.big(left),
            help="The directed acyclic graphs (DAGs) that keep every rule. The search chooses among these.",
        )
        if total is not None and left == total:
            st.caption("That is all of them: nothing is ruled out yet.")
        elif total is not None:
            uncounted = "They cannot be counted under these rules. " * (left is None)
            st.caption(f"{uncounted}Without constraints there are {text.big(total)}.")


def unexaminable(pairs: Arrows, *, key: str) -> None:
    """Name the pairs that no allowed network can link, and offer the remedy."""
    if not pairs:
        return
    named = text.plain(text.listing((f"{measure} with {factor}" for measure, factor in pairs), 4))
    st.warning(
        f"**{text.count(len(pairs), 'pair')} cannot be examined:** {named}. The rules leave only an arrow from a "
        "continuous to a discrete variable, which the model cannot have. No arrow there does not mean unrelated.",
        icon=":material/help:",
    )
    offer_binning(pairs, key=key)


def allowed_matrix() -> None:
    """Each possible arrow, and the rule that decides it."""
    data, rules = state.current().data, state.current().rules
    st.caption("Each cell is the arrow from its row’s variable to its column’s. Those without a mark are allowed.")
    rows, columns = matrix.window(data.variables, key="allowed")
    statuses = rules.statuses(data, ((parent, child) for parent in rows for child in columns if parent != child))
    table = [(*arrow, status) for arrow, status in statuses.items()]
    cells = [
        {
            "row": parent,
            "column": child,
            "mark": _FATES[fate][0],
            "ink": TEXT,
            "fate": f"{_FATES[fate][0]}  {fate}",
            "meaning": f"{parent} → {child}: {fate}",
        }
        for parent, child, fate in table
    ]
    used = [fate for fate in _FATES if fate in statuses.values()]
    colour = {
        "field": "fate",
        "type": "nominal",
        "scale": {
            "domain": [f"{_FATES[fate][0]}  {fate}" for fate in used],
            "range": [_FATES[fate][1] for fate in used],
        },
        "legend": {"title": None, "labelLimit": 0, "symbolType": "square", "columns": 2},
    }
    matrix.show(
        matrix.chart(cells, rows, columns, titles=("From", "To"), colour=colour),
        name="allowed-arrows",
        frame=pd.DataFrame(table, columns=["from", "to", "status"]),
        alt="Which arrows the constraints allow",
    )
