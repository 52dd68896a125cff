"""Lesson 2: conjugate updating, one row at a time (Bøttcher §4.3, §4.4)."""

from functools import cache
from typing import cast

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.data import Dataset
from cgapp.drawing.palette import BLUE, GREY, ORANGE
from cgapp.drawing.size_charts import series_style
from cgapp.local.conjugate import Dirichlet, NormalInverseGamma
from cgapp.model import fit
from cgapp.prior import Prior, freeze
from cgapp.ui.lessons import parts
from cgapp.ui.lessons.rats import example

NAME, TITLE = "Prior to posterior", "Learning one row at a time"

Beliefs = tuple[Dirichlet, NormalInverseGamma]

_HEIGHT = 330


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """The posterior of a Dirichlet and of a regression after so many rats."""
    with side:
        st.markdown(
            "The rats arrive in random order. Each one turns the prior into a **posterior**, which is the prior for "
            "the next."
        )
        rows = parts.control("Rats seen", "rows", range(25), 4)
        size = parts.control("Imaginary sample size", "size", [3, 6, 12, 48, 200], 6)
    shares, line = _one_by_one(size, rows)
    steps, batch = _numbers(shares, line), _numbers(*_all_at_once(size, rows))
    with stage:
        with st.container(horizontal=True, gap="medium"):
            with st.container(gap="xsmall"):
                st.markdown("**A Dirichlet:** how common is each drug?")
                _densities(shares)
            with st.container(gap="xsmall"):
                st.markdown("**A regression:** how does w2 follow w1?")
                _regression(_one_by_one(size, 0)[1], line, rows)
        numbers = {name: [f"{steps[name]:.5g}", f"{batch[name]:.5g}"] for name in steps}
        parts.table({"Posterior": ["One row at a time", "All rows at once"], **numbers}, "The posterior in numbers")
    gap = max(abs(steps[name] - batch[name]) for name in steps)
    agreement = f"One at a time and all at once agree to {int(-np.log10(max(gap, 1e-15)))} decimal places."
    with side:
        parts.takeaway(
            f"The data have **{rows / (rows + size):.0%}** of the weight: {rows} real against {size} imaginary rats. "
            + (agreement if rows else "Move the slider to add rats.")
        )
        st.caption(
            "A **Dirichlet** is a belief about shares; its α count real and imaginary rats. The band holds the line "
            "with probability 90%. The newest rat is the diamond."
        )


@cache
def _shuffled() -> Dataset:
    return example().data.take(np.random.default_rng(4).permutation(24))


@cache
def _all_at_once(size: int, rows: int) -> Beliefs:
    prior = freeze(_shuffled(), Prior(iss=size, regression="separate"))  # the same whatever the rows seen
    families = fit(_shuffled().take(range(rows or 24)), [("w1", "w2")], prior).families
    return cast(
        Beliefs, tuple(families[name].posterior if rows else families[name].local_prior for name in ("drug", "w2"))
    )


@cache
def _one_by_one(size: int, rows: int) -> Beliefs:
    if not rows:
        return _all_at_once(size, 0)
    data, (shares, line) = _shuffled(), _one_by_one(size, rows - 1)
    drug, weights = data.codes[data.discrete.index("drug"), rows - 1], data.values[:, rows - 1]
    return Dirichlet(shares.alpha + np.eye(3)[drug]), _after_one_more(line, weights)


def _after_one_more(line: NormalInverseGamma, row: np.ndarray) -> NormalInverseGamma:
    """Equation (10) written out for one row, since the lesson is that this agrees with the engine's single step."""
    nu, gap = line.nu[0], row - line.mu[0]
    root = np.linalg.cholesky((line.lower[0] * line.pivots[0]) @ line.lower[0].T + nu / (nu + 1) * np.outer(gap, gap))
    lower, pivots = root / root.diagonal(), root.diagonal() ** 2
    return NormalInverseGamma(line.nu + 1, line.rho + 1, line.mu + gap / (nu + 1), lower[None], pivots[None])


def _numbers(shares: Dirichlet, line: NormalInverseGamma) -> dict[str, float]:
    counts = {f"α of {level}": alpha for level, alpha in zip(_shuffled().levels["drug"], shares.alpha[0], strict=True)}
    return counts | {"Intercept": line.intercepts[0], "Slope": line.slopes[0, 0], "Variance": line.variances[0]}


def _densities(shares: Dirichlet) -> None:
    grid, levels = np.linspace(0.002, 0.998, 150), _shuffled().levels["drug"]
    frame = pd.concat(
        pd.DataFrame({"series": level, "share": grid, "density": shares.density(grid, 0, index)})
        for index, level in enumerate(levels)
    )
    curves = alt.Chart(frame, height=_HEIGHT).mark_line(strokeWidth=3)
    chart = curves.encode(
        x=alt.X("share:Q", title="Share of rats", axis={"format": "%", "tickCount": 4}),
        y=alt.Y("density:Q", title="Density", scale={"domain": [0, max(7, 1.05 * frame.density.max())]}),
        **series_style(levels),
    )
    parts.chart(chart, "Posterior of the drugs' shares", frame)


def _regression(prior: NormalInverseGamma, line: NormalInverseGamma, rows: int) -> None:
    grid = np.linspace(3, 23, 21)
    mean, scale = np.array([line.line(np.array([x])) for x in grid])[:, :, 0].T
    reach = line.half_width(scale[None])[0]
    before = prior.intercepts[0] + prior.slopes[0, 0] * grid
    frame = pd.DataFrame({"w1": grid, "posterior": mean, "prior": before, "lower": mean - reach, "upper": mean + reach})
    x = alt.X("w1:Q", title="w1", scale={"domain": [3, 23], "nice": False}, axis={"tickCount": 5})
    y = alt.Y("w2:Q", title="w2", scale={"domain": [0, 20]}, axis={"tickCount": 5})
    band = alt.Chart(frame.rename(columns={"lower": "w2"})).mark_area(color=BLUE, opacity=0.18, clip=True)
    both = alt.Chart(frame.melt("w1", ["posterior", "prior"], "series", "w2")).mark_line(strokeWidth=3)
    seen = _shuffled().frame[["w1", "w2"]].iloc[:rows]
    dots = alt.Chart(seen.iloc[:-1]).mark_circle(size=80, color=GREY, opacity=0.9)
    newest = alt.Chart(seen.iloc[-1:]).mark_point(shape="diamond", size=260, color=ORANGE, filled=True, opacity=1)
    layers = [band.encode(y2="upper:Q"), both.encode(**series_style(["posterior", "prior"])), dots, newest]
    parts.chart(alt.layer(*layers, height=_HEIGHT).encode(x=x, y=y), "Posterior of the regression", frame)
