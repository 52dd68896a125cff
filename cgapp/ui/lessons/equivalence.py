"""Lesson 3: networks that tie, Bayes factors that repeat (Bøttcher's Theorem 8.1), and the number of DAGs."""

import math
from functools import cache

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.data import Dataset, load
from cgapp.drawing.palette import ORANGE
from cgapp.drawing.size_charts import series_style
from cgapp.graph import Arrow, Arrows, count_dags
from cgapp.search import score
from cgapp.ui import text
from cgapp.ui.lessons import parts

NAME, TITLE = "Equivalent networks", "When networks tie"

_PLACES = {"u": (-58, 45), "v": (0, -45), "w": (58, 45)}
_SHAPES: dict[str, Arrows] = {
    "chain": (("u", "v"), ("v", "w")),
    "reversed chain": (("w", "v"), ("v", "u")),
    "fork": (("v", "u"), ("v", "w")),
    "collider": (("u", "v"), ("w", "v")),
}
# The arrow under test, and the rest of the network.
_TESTS: dict[str, tuple[Arrow, Arrows]] = {
    "The test:  \nv has parent u": (("w", "v"), (("u", "v"),)),
    "Case 1:  \nv has parent u too": (("w", "v"), (("u", "v"), ("u", "w"))),
    "Case 2:  \nw has parent u": (("v", "w"), (("u", "w"),)),
    "Neither:  \nv has no parent": (("w", "v"), (("u", "w"),)),
}
_PARTS = {"ties": "Ties", "theorem": "Theorem 8.1", "count": "Counting"}
_ROWS = 200


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """One of the lesson's three parts."""
    with side:
        part = parts.control(
            "Part", "part", list(_PARTS), "ties", widget=st.segmented_control, shown=_PARTS.__getitem__
        )
        if part == "count":
            variables = parts.control("Variables", "variables", range(1, 31), 4)
        else:
            shapes = ["chain", "fork", "collider"]
            truth = parts.control(
                f"Draw {_ROWS} rows from a", "truth", shapes, "chain", widget=st.segmented_control, shown=str
            )
    with stage:
        words = _count(variables) if part == "count" else _ties(truth) if part == "ties" else _theorem(truth)
    with side:
        parts.takeaway(words)


@cache
def _sample(truth: str) -> Dataset:
    columns = dict(zip("uvw", np.random.default_rng(1).normal(size=(3, _ROWS)), strict=True))
    for parent, child in _SHAPES[truth]:
        columns[child] = columns[child] + 0.7 * columns[parent]
    return load(pd.DataFrame(columns), continuous=list("uvw"))


def _card(data: Dataset, title: str, arrows: Arrows, number: str, added: Arrows = ()) -> None:
    with st.container(border=True, gap="xsmall", horizontal_alignment="center", height="stretch"):
        parts.network(arrows, title.split("  \n")[0].rstrip(":"), data=data, positions=_PLACES, added=added)
        st.markdown(f"## {number}".replace("-", "−"), text_alignment="center", anchors=False)
        st.markdown(title, text_alignment="center")


def _ties(truth: str) -> str:
    data = _sample(truth)
    scores = {name: score(data, arrows, parts.PRIOR) for name, arrows in _SHAPES.items()}
    best = max(scores.values())
    st.markdown("**The log scores of four networks with the same two links**")
    with st.grid(4, min_column_width=150):
        for name, arrows in _SHAPES.items():
            _card(data, f"{name.capitalize()}  \nodds {text.odds(scores[name] - best)}", arrows, f"{scores[name]:.2f}")
    st.markdown(
        "The first three all say one thing: *once v is known, u tells nothing about w*. They describe the same "
        "distributions, so they are **equivalent**, and no amount of data can rank them.\n\n"
        "The **collider** says something else: *u and w are independent, until v is known*."
    )
    if scores["collider"] == best:
        return "The collider wins alone. It has no equivalent, so here the data do settle both directions."
    return (
        f"The true {truth} ties with two other networks. The data find both links, but cannot say which way they point."
    )


def _theorem(truth: str) -> str:
    data = _sample(truth)
    st.markdown("**The log Bayes factor for adding the arrow marked +, in four networks**")
    with st.grid(4, min_column_width=150):
        for title, (arrow, rest) in _TESTS.items():
            log_factor = score(data, (*rest, arrow), parts.PRIOR) - score(data, rest, parts.PRIOR)
            _card(data, title, rest, f"{log_factor:+.3f}", (arrow,))
    st.markdown(
        "A **Bayes factor** is how many times more probable the data become. Adding w → v changes only the term of v, "
        "so the rest of the network does not matter (case 1). Reversing an arrow between two variables with the same "
        "other parents gives an equivalent network, so that does not matter either (case 2)."
    )
    return (
        "The first three factors are equal, whatever the data. A search computes one and gets the others for nothing."
    )


def _count(variables: int) -> str:
    halves = {"One kind of variable": lambda n: (0, n), "Half of them discrete": lambda n: (n // 2, n - n // 2)}
    frame = pd.DataFrame(
        {"series": name, "variables": n, "log10_dags": math.log10(count_dags(*split(n)))}
        for name, split in halves.items()
        for n in range(1, 31)
    )
    x = alt.X("variables:Q", title="Variables", scale={"domain": [1, 30], "nice": False}, axis={"tickCount": 6})
    y = alt.Y("log10_dags:Q", title="Number of DAGs, as a power of ten", axis={"tickCount": 6})
    curves = alt.Chart(frame).mark_line(strokeWidth=3).encode(**series_style(list(halves)))
    here = alt.Chart(frame[frame.variables == variables]).mark_circle(size=220, color=ORANGE, opacity=1)
    parts.chart(alt.layer(curves, here, height=420).encode(x=x, y=y), "The number of DAGs", frame)
    pure, mixed = (count_dags(*split(variables)) for split in halves.values())
    return (
        f"A **DAG** is a network without cycles. On {text.count(variables, 'variable')} there can be "
        f"**{text.big(pure)}**. With {variables // 2} of them discrete, and as in Bøttcher’s model without "
        f"continuous parents, {text.big(mixed)}.\n\n"
        f"At a billion a second, scoring those takes {_duration(mixed / 1e9)}."
    )


def _duration(seconds: float) -> str:
    for unit, length in (("year", 31_557_600), ("day", 86_400), ("minute", 60), ("second", 1)):
        if (number := int(seconds / length)) >= 2:
            return f"{text.big(number)} {unit}s"
    return "an instant"
