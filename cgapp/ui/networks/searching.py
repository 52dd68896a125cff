"""The search's settings, and its trace."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from cgapp.drawing.palette import GREY
from cgapp.ui import charts, shell, state, text, widgets

if TYPE_CHECKING:
    from cgapp.search import Ranking

_METHODS = {
    "auto": ("Automatic", "Exact where that takes a few seconds, otherwise the order search."),
    "exact": ("Exact", "Proves the ranking, or says at once which limits would let it."),
    "order": ("Order search", "Rearranges the variables and picks parents; for tables of any size."),
    "greedy": ("Greedy", "Changes one arrow at a time, with restarts, as in the paper. Fast, but it can stall."),
}
_MOST_POINTS = 2000


def settings() -> None:
    """The method and its options."""
    chosen = state.current().settings
    left, right = st.columns(2, gap="large")
    with left:
        _field(
            st.radio,
            "Method",
            "method",
            options=list(_METHODS),
            format_func=lambda method: _METHODS[method][0],
            captions=[caption for _, caption in _METHODS.values()],
        )
    with right, st.grid(2, min_column_width=150):
        _field(st.number_input, "Networks to list", "top", min_value=1, max_value=max(200, chosen.top), step=1)
        _field(st.number_input, "Seed", "seed", min_value=0, step=1, help="The same seed gives the same result.")
        _field(
            st.selectbox,
            "Effort",
            "effort",
            options=sorted({0.1, 0.3, 1.0, 3.0, 10.0, 30.0, chosen.effort}),
            format_func=lambda effort: f"{effort:g} ×",
            help="How much work the automatic method and the arrow probabilities may spend. 1 is a few seconds.",
        )
        _field(
            st.number_input,
            "Restarts",
            "restarts",
            optional=True,
            min_value=0,
            step=1,
            placeholder="Automatic",
            disabled=chosen.method == "exact",
            help="How many times a search that has stalled begins again from a random change.",
        )
        _start()
    shell.messages("search")


def trace(ranking: "Ranking") -> None:
    """How good the network was at each step."""
    st.subheader("Trace of the search", anchor=False)
    steps = ranking.trace
    if steps.empty:
        st.caption("The exact search accounts for every allowed network at once, so it leaves no trace.")
        return
    shown = steps.assign(behind=steps["log_posterior"].max() - steps["log_posterior"])
    shown = shown.iloc[:: -(len(shown) // _MOST_POINTS + 1)]
    ticks = [0, *(10**power for power in range(9) if 10**power <= shown["behind"].max())]
    encoding = {
        "x": {"field": "step", "type": "quantitative", "title": "Step", "axis": {"tickMinStep": 1}},
        "y": {
            "field": "behind",
            "type": "quantitative",
            "title": "Log posterior behind the best",
            "scale": {"type": "symlog", "reverse": True, "nice": False, "padding": 8},
            "axis": {"values": ticks, "format": ",d"},
        },
    }
    stage = {"field": "stage", "type": "nominal", "title": None}
    points = {
        "color": stage,
        "shape": stage,
        "tooltip": [{"field": "stage"}, {"field": "log_posterior", "format": ",.2f"}],
    }
    layers = [
        {"mark": {"type": "line", "color": GREY, "strokeWidth": 1}},
        {"mark": {"type": "point", "filled": True}, "encoding": points},
    ]
    chart = {
        "layer": [{"data": {"values": shown.to_dict("records")}, "encoding": encoding, "layer": layers}],
        "height": 280,
    }
    st.caption("The top is the best network found. Tabu steps go downhill on purpose, to look beyond it.")
    charts.show(chart, name="search-trace", frame=steps, alt="The log posterior at each step of the search")


def _start() -> None:
    start = state.current().settings.start
    networks: dict[str, Any] = {"No arrows": None} | widgets.known_networks()
    label = next((label for label, arrows in networks.items() if arrows == start), "The one chosen earlier")
    networks[label] = start
    widgets.bound(
        st.selectbox,
        "Start from",
        key="search_start",
        value=label,
        change=lambda label: _change(start=networks[label]),
        at="search",
        options=list(networks),
        disabled=state.current().settings.method == "exact",
        help=f"The network that the search tries to improve first; now one of {text.count(len(start or ()), 'arrow')}.",
    )


def _change(**changes: Any) -> None:
    state.update(settings=replace(state.current().settings, **changes))


def _field(widget: Any, label: str, name: str, **options: Any) -> None:
    value = getattr(state.current().settings, name)
    widgets.bound(
        widget,
        label,
        key=f"search_{name}",
        value=value,
        change=lambda new: _change(**{name: new}),
        at="search",
        **options,
    )
