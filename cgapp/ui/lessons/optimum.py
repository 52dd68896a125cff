"""Lesson 5: skew and dependence set the optimal size; rows and variables hardly do (Steck's second part)."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.analysis import approximate_iss, best_size
from cgapp.data import Dataset, Encoding, Factor
from cgapp.drawing.palette import BLUE, ORANGE, TEXT
from cgapp.drawing.size_charts import Options
from cgapp.graph import Arrows
from cgapp.ui import text
from cgapp.ui.lessons import parts
from cgapp.words import size_text

NAME, TITLE = "The optimal size", "What sets the optimal size?"


class Recipe(NamedTuple):
    """A chain of three-level variables. Each copies the one before `dependence` % of the time, or is drawn afresh.

    A fresh draw is the first level `skew` % of the time, and otherwise any level.
    """

    skew: int
    dependence: int
    rows: int = 2000
    variables: int = 4


_TOP = 3000  # of the chart
_STEPS = range(0, 100, 10)
_PANELS = {
    "skew": ("Skew, %", (0, 20, 40, 60, 80, 90)),
    "dependence": ("Dependence, %", (0, 20, 40, 60, 80, 90)),
    "rows": ("Rows", (500, 2000, 8000)),
    "variables": ("Variables", (3, 4, 8, 12)),
}


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """The optimal size as each of four properties of the data changes alone."""
    with side:
        st.markdown(
            "The **optimal size** makes the data most probable. Here each variable of a chain has three levels, and "
            "the prior expects them even and independent."
        )
        skew = parts.control("Skew: how much one level dominates", "skew", _STEPS, 20, shown="{}%".format)
        dependence = parts.control("Dependence: how often it copies", "dependence", _STEPS, 20, shown="{}%".format)
    recipe = Recipe(skew, dependence)
    variants = {
        "2,000 rows of 4 variables": recipe,
        "Four times the rows": recipe._replace(rows=8000),
        "Twice the variables": recipe._replace(variables=8),
    }
    with stage:
        sizes = _sizes(recipe)
        _panels(sizes)
        parts.table(
            {
                "Optimal size": list(variants),
                "Exact": [_shown(_exact(each)) for each in variants.values()],
                "Steck's approximation": [_shown(_approximate(each)) for each in variants.values()],
            },
            "Exact and approximate sizes",
        )
    with side:
        parts.takeaway(_moral(_exact(recipe), sizes))


def _moral(size: float | None, sizes: pd.DataFrame) -> str:
    """What the chart shows, read from its own numbers."""
    if size is None:
        return (
            "The data are just what the prior expects, so **no size is too large**: the chart has that at its top, and "
            "Steck's approximation can only give a large number. A little skew or dependence brings the size "
            "down at once."
        )
    panels = sizes.groupby("varied", sort=False)["size"]
    factors = panels.max() / panels.min()
    changes = text.listing(
        f"{field} {'changes it ' * (field == 'skew')}"
        + ("without limit" if np.isinf(factor) else f"{text.number(factor, 2)}-fold")
        for field, factor in factors.items()
    )
    if factors["rows"] > 2 and size > 100:
        moral = "So close to what the prior expects, chance in a small sample counts too."
    elif min(factors["skew"], factors["dependence"]) < 3 * max(factors["rows"], factors["variables"]):
        moral = (
            "The data are already far from what the prior expects, so the size is small and has little room to fall."
        )
    else:
        moral = "Skew and dependence set it: the further the data are from the prior, the less it should weigh."
    return f"The optimal size is **{_shown(size)}**. {moral}\n\nIn the chart, {changes}."


def _shown(size: float | None) -> str:
    return size_text(size, 2) if size else "no limit"


def _chain(recipe: Recipe) -> tuple[Dataset, Arrows]:
    codes = np.zeros((recipe.variables, recipe.rows), np.uint8)
    for index in range(recipe.variables):
        # The same random numbers serve every recipe, so that a control changes nothing but what it names.
        copy, first, level = np.random.default_rng(index).random((recipe.rows, 3)).T
        fresh = np.where(first < recipe.skew / 100, 0, 3 * level)
        codes[index] = np.where(copy < recipe.dependence / 100, codes[index - 1], fresh) if index else fresh
    names = [f"x{index}" for index in range(recipe.variables)]
    encoding = Encoding(tuple(Factor(name, ("0", "1", "2")) for name in names))
    data = Dataset(encoding, codes, np.empty((0, recipe.rows)), np.arange(recipe.rows), pd.DataFrame(), {}, "chain")
    return data, tuple(pairwise(names))


@cache
def _exact(recipe: Recipe) -> float | None:
    return best_size(*_chain(recipe), parts.PRIOR)


@cache
def _approximate(recipe: Recipe) -> float | None:
    return approximate_iss(*_chain(recipe))


def _sizes(recipe: Recipe) -> pd.DataFrame:
    """The optimal size as each field of the recipe is varied alone; infinite where no size is too large."""
    return pd.DataFrame(
        {"varied": field, "value": value, "size": _exact(recipe._replace(**{field: value})), "here": value == own}
        for (field, (_, values)), own in zip(_PANELS.items(), recipe, strict=True)
        for value in sorted({*values, own})
    ).fillna({"size": np.inf})


def _panels(frame: pd.DataFrame) -> None:
    # Four panels side by side on one x axis of our own, because concatenated charts cannot stretch to the page.
    shown = frame.assign(x=0.0, tick="", size=frame["size"].clip(upper=_TOP))
    for place, (field, (_, values)) in enumerate(_PANELS.items()):
        rows, scale = shown.varied == field, (np.log if place >= 2 else np.asarray)
        shown.loc[rows, "x"] = place + np.interp(scale(shown.value[rows]), scale([values[0], values[-1]]), [0.13, 0.87])
        shown.loc[rows & shown.value.isin([values[0], values[-1]]), "tick"] = shown.value.map("{:,}".format)
    x = alt.X("x:Q", scale={"domain": [0, 4]}, axis=None)
    domain = [1, max(300, min(1.5 * shown["size"].max(), _TOP))]
    axis: Options = {
        "values": [size for size in (1, 3, 10, 30, 100, 300, 1000, _TOP) if size <= domain[1]],
        "labelExpr": f"format(datum.value, ',d') + (datum.value == {_TOP} ? ' or more' : '')",
    }
    y = alt.Y("size:Q", title="Optimal size", scale={"type": "log", "domain": domain, "nice": False}, axis=axis)
    base = alt.Chart(shown).encode(x=x)
    titles = alt.Chart(pd.DataFrame({"x": np.arange(4) + 0.5, "title": [title for title, _ in _PANELS.values()]}))
    words: Options = {"color": TEXT, "fontSize": parts.FONT}
    layers = [
        base.mark_line(color=BLUE, strokeWidth=3.5).encode(y=y, detail="varied:N"),
        base.transform_filter("datum.here").mark_circle(color=ORANGE, size=220, opacity=1).encode(y=y),
        base.mark_text(dy=14, **words).encode(y=alt.value("height"), text="tick:N"),
        titles.mark_text(dy=-22, fontWeight="bold", **words).encode(x=x, y=alt.value(0), text="title:N"),
        alt.Chart(pd.DataFrame({"x": [1, 2, 3]})).mark_rule(color=TEXT, opacity=0.35).encode(x=x),
    ]
    parts.chart(alt.layer(*layers, height=340), "What sets the optimal size", frame)
