"""The browser component behind every interactive graph, built on the vis-network bundle that pyvis ships."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st

from cgapp.errors import InputError
from cgapp.ui.assets import asset

Edit = dict[str, Any]
"""One thing done with the mouse: its `kind`, and the `arrow`, or the `name` and `place`, that it concerns."""


def load_library() -> None:
    """Send vis-network to the browser. Apart from the graphs, it is sent once instead of with every edit."""
    st.components.v2.component("cgapp_vis", js=_library())(key="vis_library")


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
    script = "\n".join(map(asset, ("routing.js", "graph.js")))
    component = st.components.v2.component("cgapp_graph", html=asset("graph.html"), css=asset("graph.css"), js=script)
    component(key=key, data=drawing | answer, on_edits_change=receive)


@cache
def _library() -> str:
    pyvis = find_spec("pyvis")  # found, not imported: importing it would load IPython
    assert pyvis is not None and pyvis.origin is not None
    bundle = (Path(pyvis.origin).parent / "lib/vis-9.1.2/vis-network.min.js").read_text("utf-8")
    return (
        f"const vis = {{}};\n(function (exports, module, define) {{\n{bundle}\n}}).call(globalThis, vis, {{}});\n"
        "globalThis.cgappVis = vis; dispatchEvent(new Event('cgapp-vis'));\nexport default function () {}\n"
    )
