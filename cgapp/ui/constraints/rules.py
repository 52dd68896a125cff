"""Editing forbidden and required arrows, and the parent limit."""

from functools import partial

import streamlit as st

from cgapp.graph import Arrow
from cgapp.ui import editing, graph, shell, state, widgets

_PENS = ("Forbid", "Forbid both ways", "Require")


def editor() -> None:
    """The drawing, with the choice of what a new arrow means."""
    rules = state.current().rules
    with st.container(horizontal=True, vertical_alignment="center"):
        pen = widgets.switch("What a drawn arrow does", _PENS, key="rules_pen", label_visibility="collapsed")
        st.space("stretch")
        drawn = rules.forbidden or rules.required
        editing.clear_button(partial(widgets.change_rules, forbidden=(), required=()) if drawn else None)
    graph.editor(
        rules.required,
        key="rules_graph",
        add=lambda arrow: _add(arrow, st.session_state.get("rules_pen", pen)),
        remove=_remove,
        pen="required" if pen == "Require" else "forbidden",
    )


def arrow_lists() -> None:
    """The same edits from the keyboard."""
    rules = state.current().rules
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = editing.arrow_picker("rules_arrow")
        for pen in _PENS:
            st.button(pen, on_click=shell.action(lambda pen: _add(chosen(), pen), pen, at="rules_list"))
    shell.messages("rules_list")
    editing.arrow_list(
        "Forbidden arrows", rules.forbidden, key="forbidden", keep=lambda kept: widgets.change_rules(forbidden=kept)
    )
    editing.arrow_list(
        "Required arrows", rules.required, key="required", keep=lambda kept: widgets.change_rules(required=kept)
    )


def parent_limit() -> None:
    """The most parents of any variable."""
    widgets.bound(
        st.number_input,
        "Parent limit",
        key="max_parents",
        optional=True,
        value=state.current().rules.max_parents,
        change=lambda limit: widgets.change_rules(max_parents=limit),
        at="max_parents",
        min_value=0,
        step=1,
        placeholder="No limit",
        help="The most arrows that may point to any one variable. A limit lets the exact search reach wider tables.",
        width=150,
    )


def _add(arrow: Arrow, pen: str) -> None:
    rules = state.current().rules
    if pen == "Require":
        widgets.change_rules(required=(*rules.required, arrow))
    else:
        widgets.change_rules(forbidden=(*rules.forbidden, arrow, *([arrow[::-1]] if pen == "Forbid both ways" else [])))


def _remove(arrow: Arrow) -> None:
    rules = state.current().rules
    widgets.change_rules(forbidden=set(rules.forbidden) - {arrow}, required=set(rules.required) - {arrow})
