"""Two networks against each other, node by node."""

import altair as alt
import pandas as pd
import streamlit as st

from cgapp.analysis import compare_networks
from cgapp.drawing.palette import BLUE, ORANGE, TEXT
from cgapp.drawing.size_charts import ROW_LABELS, Layers, Options, zero_line
from cgapp.graph import Arrows
from cgapp.graph.differences import Differences
from cgapp.ui import charts, jobs, state, text, widgets
from cgapp.ui.ranking import ranking
from cgapp.ui.sensitivity import parts

_MOST_BARS = 20
_KEYS = ("sensitivity_comparison_first", "sensitivity_comparison_second")


def show_comparison() -> None:
    """The Bayes factor between any two networks, and the nodes that it comes from."""
    analysis = state.current()
    if not ranking():
        return
    first, second = _pair(parts.network_choices())
    data, prior = analysis.data, analysis.prior
    found = jobs.value("comparison", (prior, first, second), lambda job: compare_networks(data, first, second, prior))
    if not found:
        return
    st.markdown(text.plain(found.verdict))
    nodes = found.nodes[found.nodes.first_parents != found.nodes.second_parents]
    if nodes.empty:
        return
    nodes = nodes.sort_values("log_factor", key=abs, ascending=False)
    nodes = nodes.assign(
        **{side: nodes[side].map(", ".join).replace("", "–") for side in ("first_parents", "second_parents")}
    )
    left, right = parts.beside()
    with left:
        charts.show(_bars(nodes.head(_MOST_BARS)), name="factor by node", frame=nodes, alt="Bayes factor by node")
        st.caption(
            "The Bayes factor is how many times more probable the data are under the first network. Its log is a sum "
            f"over the nodes whose parents differ: {found.log_factor:+,.2f} in all."
        )
        columns = {"node": "Node", "first_parents": "Parents in the first", "second_parents": "Parents in the second"}
        factor = {"log_factor": st.column_config.NumberColumn("Log Bayes factor", format="%+.2f")}
        charts.table(nodes[[*columns, *factor]], name="nodes", hide_index=True, column_config=columns | factor)
    with right:
        st.markdown("**The first network, against the second**")
        parts.draw(
            found.first,
            key="sensitivity_comparison_graph",
            changes=Differences.between(found.second, (), found.first, ()),
        )


def _pair(networks: dict[str, Arrows]) -> tuple[Arrows, Arrows]:
    """The two best until the visitor chooses either. From then on both stay what they are, whatever their ranks."""
    left, right = st.columns(2)
    with left:
        first = widgets.network_box("First network", networks, key=_KEYS[0])
    with right:
        second = widgets.network_box("Second network", networks, key=_KEYS[1], default=1)
    if any(key in state.memory() for key in _KEYS):
        for key, (label, arrows) in zip(_KEYS, (first, second), strict=True):
            widgets.select_network(key, label, {label: arrows}, fixed=True)
    return first[1], second[1]


def _bars(nodes: pd.DataFrame) -> Layers:
    reach = 1.25 * max(nodes.log_factor.abs().max(), 0.1)
    base = alt.Chart(nodes[["node", "log_factor"]].rename(columns={"log_factor": "value"})).encode(
        x=alt.X(
            "value:Q", title="← for the second · log Bayes factor · for the first →", scale={"domain": [-reach, reach]}
        ),
        y=alt.Y(
            "node:N",
            scale={"domain": nodes.node.tolist(), "paddingInner": 0.3},
            axis=ROW_LABELS,
        ),
    )
    layers = [zero_line("x")]
    sides: dict[str, tuple[str, Options]] = {
        "datum.value >= 0": (BLUE, {"align": "left", "dx": 5}),
        "datum.value < 0": (ORANGE, {"align": "right", "dx": -5}),
    }
    for test, (colour, side) in sides.items():
        half = base.transform_filter(test)
        numbers = half.mark_text(color=TEXT, **side).encode(text=alt.Text("value:Q", format="+,.2f"))
        layers += [half.mark_bar(color=colour), numbers]
    return alt.layer(*layers, height={"step": 56 if len(nodes) <= 4 else 26})
