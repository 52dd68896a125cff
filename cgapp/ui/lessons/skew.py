"""Lesson 4: independent data and an independent prior can still give an arrow (Steck's first part)."""

from functools import cache

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.analysis import ArrowReasons, explain_arrow
from cgapp.data import Dataset, load
from cgapp.drawing.pair_charts import factor_chart
from cgapp.prior import Prior
from cgapp.ui import text
from cgapp.ui.lessons import parts

NAME, TITLE = "An arrow from nothing", "Independent, and yet an arrow"

_SIZES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
_ROWS = 400


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """The Bayes factor for an arrow between two exactly independent variables."""
    with side:
        st.markdown(f"A and B are exactly independent, both in {_ROWS} real rows and in the uniform prior.")
        skew = parts.control("Skew: how often each says yes", "skew", range(50, 100, 5), 90, shown="{}%".format)
        size = parts.control("Imaginary sample size", "size", _SIZES, 200)
    reasons = _reasons(skew)
    curve = reasons.curve[reasons.curve.comparison == reasons.curve.comparison[0]]
    log_factor = float(curve.log_factor[curve.iss == size].iloc[0])
    real, imaginary = _counts(skew), np.full((2, 2), size / 4)
    with stage:
        chart = factor_chart(curve, {f"size {size:,}": size}, height=330, font=parts.FONT)
        parts.chart(chart, "The Bayes factor for the arrow", curve)
        tables = {"Real rows": real, "Imaginary rows": imaginary, "Together": real + imaginary}
        parts.table(
            {
                "A, B": list(tables),
                **{
                    f"{a}, {b}": [f"{table[i, j]:,.10g}" for table in tables.values()]
                    for i, a in enumerate(("yes", "no"))
                    for j, b in enumerate(("yes", "no"))
                },
                "Odds ratio (1 is independence)": [
                    f"**{t[0, 0] * t[1, 1] / t[0, 1] / t[1, 0]:.2f}**" for t in tables.values()
                ],
            },
            "Real and imaginary rows",
        )
    steck = reasons.uniformity
    assert steck is not None
    with side:
        arrows = (("A", "B"),) if log_factor > 0 else ()
        with st.container(horizontal_alignment="center"):
            parts.network(arrows, "The best network", data=_table(skew), positions={"A": (-70, 0), "B": (70, 0)})
        parts.takeaway(_outcome(log_factor))
    with stage:
        st.caption(
            "The **log Bayes factor** is the evidence for the arrow, which wins above zero. Steck's **U** measures "
            f"skew and dependence. Here it is {steck.u:.3g}. Times the rows, less the arrow's one extra parameter, "
            f"that is {steck.margin:.1f}. "
            + (
                "Above zero, a large size always gives the arrow."
                if steck.margin > 0
                else "Below zero, a large size never gives it."
            )
        )


def _outcome(log_factor: float) -> str:
    winner, lead = "**The arrow wins**" if log_factor > 0 else "**The empty network wins**", abs(log_factor)
    if lead < np.log(1.1):
        return f"{winner}, but it is nearly a tie: its lead is only {text.number(100 * np.expm1(lead), 1)}%."
    if log_factor > 0:
        return f"{winner} by {text.odds(lead)} to 1: real and imaginary rows together are not independent."
    return f"{winner}, rightly, by {text.odds(lead)} to 1: the arrow does not pay its way."


def _counts(skew: int) -> np.ndarray:
    margin = np.array([skew, 100 - skew])
    return np.outer(margin, margin) * _ROWS // 100**2


@cache
def _table(skew: int) -> Dataset:
    cells = np.array([("yes", "yes"), ("yes", "no"), ("no", "yes"), ("no", "no")])
    return load(pd.DataFrame(cells.repeat(_counts(skew).ravel(), axis=0), columns=["A", "B"]), discrete=["A", "B"])


@cache
def _reasons(skew: int) -> ArrowReasons:
    between = np.sqrt(np.multiply(_SIZES[1:], _SIZES[:-1], dtype=float))
    return explain_arrow(_table(skew), [("A", "B")], "A", "B", Prior(iss=4, arrow_odds=1), iss=[*_SIZES, *between])
