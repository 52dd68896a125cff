"""What the constraints leave: how many DAGs, which arrows, and which pairs cannot be examined."""

import pandas as pd
import streamlit as st

from cgapp.drawing.palette import TEXT
from cgapp.graph import Constraints, count_allowed, count_dags
from cgapp.graph.constraints import Status
from cgapp.ui import jobs, matrix, shell, state, text, widgets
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
    data, prior, rules = state.current().data, state.current().prior, state.current().rules

    def count(job: object) -> tuple[int | None, int, bool]:
        """The total is of all DAGs once a measurement may be a category's parent, so that it is never the smaller."""
        space = rules.space(data, prior)
        both_ways = rules.any_direction or bool(space.allowed[space.discrete :, : space.discrete].any())
        discrete = 0 if both_ways else space.discrete
        total = count_dags(discrete, space.size - discrete)
        is_free = rules == Constraints(any_direction=rules.any_direction)
        return total if is_free else count_allowed(data, rules, prior), total, both_ways

    left, total, both_ways = jobs.value("dag_count", (rules, prior.regression), count) or (None, None, False)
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
            free = "Without constraints" + ", and in any direction," * both_ways
            st.caption(f"{uncounted}{free} there are {text.big(total)}.")


def unexaminable(*, key: str) -> None:
    """Name the pairs that no network of Bøttcher's model can link under the rules, and offer the remedies."""
    analysis = state.current()
    if not (pairs := analysis.rules.unexaminable(analysis.data, analysis.prior)):
        return
    named = text.plain(text.listing((f"{measure} with {factor}" for measure, factor in pairs), 4))
    st.warning(
        f"**{text.count(len(pairs), 'pair')} cannot be examined:** {named}. The rules leave only an arrow from a "
        "continuous to a discrete variable, which Bøttcher’s model lacks. No arrow there does not mean unrelated.",
        icon=":material/help:",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Use the default model",
            key=f"{key}_model",
            type="primary",
            help="It links such a pair by a logistic regression. The Prior page changes or undoes this.",
            on_click=shell.action(widgets.change_prior, regression="either"),
        )
        offer_binning(pairs, key=key)


def allowed_matrix() -> None:
    """Each possible arrow, and the rule that decides it."""
    data, rules = state.current().data, state.current().rules
    st.caption("Each cell is the arrow from its row’s variable to its column’s. Those without a mark are allowed.")
    rows, columns = matrix.window(data.variables, key="allowed")
    arrows = ((parent, child) for parent in rows for child in columns if parent != child)
    statuses = rules.statuses(data, arrows, state.current().prior)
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
    if Status.CONTINUOUS_TO_DISCRETE in used:
        st.caption("An arrow marked / is left out only for its types. Require it, or allow any direction, to have it.")
