"""The controls that go with a graph editor: clear, and a list that does by keyboard what the mouse does."""

from collections.abc import Callable, Sequence

import streamlit as st

from cgapp.errors import InputError
from cgapp.graph import Arrow
from cgapp.ui import shell, state, text, widgets


def clear_button(clear: Callable[[], None] | None) -> None:
    """A button that removes all arrows, if there are any."""
    st.button("Clear arrows", icon=":material/ink_eraser:", on_click=clear and shell.action(clear), disabled=not clear)


def arrow_picker(key: str) -> Callable[[], Arrow]:
    """Two boxes for the ends of an arrow. The function returned reads them, for use in a callback."""
    names = state.current().data.variables
    for end in ("From", "To"):
        widgets.box(end, names, key=f"{key}_{end}", optional=True, placeholder="Variable", width=220)

    def chosen() -> Arrow:
        parent, child = st.session_state[f"{key}_From"], st.session_state[f"{key}_To"]
        if parent is None or child is None or parent == child:
            raise InputError("An arrow joins two different variables. Choose one under From and another under To.")
        return parent, child

    return chosen


def arrow_list(
    label: str,
    arrows: Sequence[Arrow],
    *,
    key: str,
    keep: Callable[[list[Arrow]], None],
    describe: Callable[[Arrow], str] = text.arrow,
) -> None:
    """The arrows as a list from which any can be deleted; `keep` receives those that remain."""
    widgets.bound(
        st.multiselect,
        label,
        key=key,
        value=list(arrows),
        change=keep,
        options=list(arrows),
        format_func=describe,
        placeholder="None",
        wrap=True,
        help="Remove one with its ×, or with Backspace.",
    )
