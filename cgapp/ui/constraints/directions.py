"""The two quick ways to let a measurement be a category's parent: naming the outcome, and allowing any direction."""

import streamlit as st

from cgapp.choices.order import outcome_of, with_other_outcome
from cgapp.ui import shell, state, widgets


def controls() -> None:
    """The choice of an outcome, and on a mixed table the switch for any direction."""
    data, rules = state.current().data, state.current().rules
    with st.container(gap="xsmall"):
        widgets.bound(
            st.selectbox,
            "Outcome",
            key="outcome",
            optional=True,
            value=outcome_of(data, rules),
            change=_set_outcome,
            at="directions",
            options=data.variables,
            placeholder="The variable that comes last, if any",
            help="Any other variable may be its parent, and it is the parent of none. It gets the last time tier.",
        )
        if rules.any_direction or (data.discrete and data.continuous):
            widgets.bound(
                st.toggle,
                "Any direction between categories and measurements",
                key="any_direction",
                value=rules.any_direction,
                change=lambda allowed: widgets.change_rules(any_direction=allowed),
                at="directions",
                help="Off, such a link points to the measurement unless your tiers or arrows say otherwise. On, the "
                "search tries both ways, which takes longer. The data say little about direction: prefer tiers.",
            )
        shell.messages("directions")


def _set_outcome(name: str | None) -> None:
    analysis = state.current()
    if name != outcome_of(analysis.data, analysis.rules):
        label = "clearing the outcome" if name is None else f"making {name} the outcome"
        state.change(state.history().now, label, rules=with_other_outcome(analysis.data, analysis.rules, name))
