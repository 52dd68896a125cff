"""The browser component behind every interactive graph."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from cgapp.errors import InputError
from cgapp.ui.assets import asset

Edit = dict[str, Any]
"""One thing done with the mouse: its `kind`, and the `arrow`, or the `name`, `place` and `tier`, that it concerns."""


def mount(key: str, drawing: dict[str, Any], apply: Callable[[Edit], None]) -> None:
    """Show `drawing`, and pass each edit to `apply`. If that raises `InputError`, the graph shows the reason."""
    done_key, refusal_key = f"{key}_done", f"{key}_refusal"

    def receive() -> None:
        # Quick edits may arrive together, or twice, so the browser numbers them and repeats each until it is answered.
        for edit in st.session_state[key]["edits"] or ():
            if edit["number"] > st.session_state.get(done_key, 0):
                st.session_state[done_key] = edit["number"]
                try:
                    apply(edit)
                except InputError as error:
                    st.session_state[refusal_key] = str(error)

    answer = {"done": st.session_state.get(done_key, 0), "refusal": st.session_state.pop(refusal_key, "")}
    script = "\n".join(map(asset, ("sheet.js", "graph.js")))
    component = st.components.v2.component("cgapp_graph", html=asset("graph.html"), css=asset("graph.css"), js=script)
    component(key=key, data=drawing | answer, on_edits_change=receive)
