"""Lesson 6: a known network comes back as rows are added."""

from functools import cache
from typing import NamedTuple

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.data import Dataset, examples, load
from cgapp.drawing.size_charts import Options, series_style
from cgapp.formats import layered_positions
from cgapp.graph import Arrows, equivalence_class, equivalent
from cgapp.graph.differences import Differences
from cgapp.search import Network, learn
from cgapp.ui.lessons import parts

NAME, TITLE = "Finding the truth", "More rows, fewer mistakes"

_ROWS = (10, 20, 40, 80, 160, 320, 640, 1280, 2560, 5120)
_FEW = 80
_SAMPLES = range(1, 6)
_SEED = 30


class Attempt(NamedTuple):
    """The best network of some rows, and its links that are false and the true ones that it misses."""

    network: Network
    false: Arrows
    missed: Arrows


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """The true network beside the one learned from so many rows."""
    data, truth = _world()
    with side:
        st.markdown("We draw rows from a network that we know, and let the search look for it.")
        rows = parts.control("Rows", "rows", _ROWS, 40)
        sample = parts.control("Sample: other rows, same network", "sample", _SAMPLES, 1, widget=st.segmented_control)
    found, places = _attempt(sample, rows), layered_positions(data, truth)
    with stage:
        with st.container(horizontal=True, gap="medium"):
            with st.container(gap="xsmall"):
                st.markdown("**The true network**")
                parts.network(
                    truth,
                    "The true network",
                    data=data,
                    positions=places,
                    reversible=equivalence_class(data, truth).reversible,
                )
            with st.container(gap="xsmall"):
                st.markdown(f"**Learned from {rows:,} rows**")
                marks: Options = {"added": found.false, "removed": found.missed, "reversible": found.network.reversible}
                parts.network(found.network.arrows, "The learned network", data=data, positions=places, **marks)
        _chart(sample, rows)
    with side:
        right = f"**{len(truth) - len(found.missed)} of {len(truth)}** true links are found"
        right += f", and {len(found.false)} false." if found.false else ", and no false one."
        parts.takeaway(f"{right} {_moral(found, truth, rows)}")
        st.caption("A link marked − is missed, one marked + is false. In this model no data orient a dashed one.")


def _moral(found: Attempt, truth: Arrows, rows: int) -> str:
    if equivalent(found.network.arrows, truth):
        return "This is the true network, as far as any data can tell."
    if len(found.missed) <= len(found.false):
        return "" if found.false else "Some of them still point the wrong way."
    if rows <= _FEW:
        return "With few rows, the search prefers to leave a link out."
    return f"What is still missed is weak: {rows:,} rows are not yet enough to show it."


@cache
def _world() -> tuple[Dataset, Arrows]:
    frame, truth = examples.simulate(2, 4, _ROWS[-1] * len(_SAMPLES), _SEED)
    return load(frame, discrete=frame.columns[:2], continuous=frame.columns[2:]), truth


@cache
def _attempt(sample: int, rows: int) -> Attempt:
    data, truth = _world()
    network = learn(data.take((sample - 1) * _ROWS[-1] + np.arange(rows)), parts.PRIOR, top=1).networks[0]

    mistakes = Differences.between(truth, (), network.arrows, ())
    return Attempt(network, mistakes.added, mistakes.removed)


def _chart(sample: int, rows: int) -> None:
    truth, attempts = _world()[1], {each: _attempt(sample, each) for each in _ROWS if each <= rows}
    counts = pd.DataFrame(
        {"rows": each, "True links found": len(truth) - len(found.missed), "False links": len(found.false)}
        for each, found in attempts.items()
    )
    curves = alt.Chart(counts.melt("rows", var_name="series"), height=250).mark_line(strokeWidth=3, point={"size": 70})
    scale = {"type": "log", "domain": [_ROWS[0], _ROWS[-1]], "nice": False, "padding": 12}
    chart = curves.encode(
        x=alt.X("rows:Q", title="Rows", scale=scale, axis={"values": list(_ROWS), "format": ",d", "grid": False}),
        y=alt.Y(
            "value:Q", title="Links", scale={"domain": [0, len(truth)], "nice": False}, axis={"values": [0, len(truth)]}
        ),
        **series_style(list(counts.columns[1:])),
    )
    parts.chart(chart, "Links found against rows", counts)
