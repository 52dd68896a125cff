"""The charts of a sweep, for the page and the report."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from cgapp.drawing.palette import CATEGORIES, GREY, ORANGE, TEXT
from cgapp.drawing.size_charts import (
    ROW_LABELS,
    SIZE_TIP,
    Layers,
    Options,
    Span,
    lines,
    probability_colour,
    rules,
    size_axis,
    value_axis,
)
from cgapp.words.sweeps import Verdict, briefly

if TYPE_CHECKING:
    from cgapp.analysis import Sweep

MOST_LINKS = 24
_STRIP = "Best network"
_HEIGHT = 300


def shown_links(sweep: Sweep, variable: str = "") -> pd.DataFrame:
    """The rows of `sweep.verdicts` that the heat map shows: if not all fit, those that depend on the prior first."""
    verdicts = sweep.verdicts
    if variable:
        verdicts = verdicts[(verdicts.parent == variable) | (verdicts.child == variable)]
    likely_somewhere = sweep.paths.support[:, verdicts.index].max(axis=0) >= 0.2
    notable = (verdicts.verdict != Verdict.NO_EVIDENCE) | likely_somewhere | (np.arange(len(verdicts)) < 8)
    verdicts = verdicts[notable & (verdicts.verdict != Verdict.FORBIDDEN)]
    # Taking turns among the verdicts, with most turns to the one that matters, keeps each kind in the picture.
    pace = verdicts.verdict.map({Verdict.DEPENDS: 1.0, Verdict.HOLDS: 2.0}).fillna(6.0)
    turns = (verdicts.groupby("verdict").cumcount() + 1) * pace
    shown = verdicts[turns.rank(method="first") <= MOST_LINKS]
    strength = sweep.paths.support[:, shown.index].mean(axis=0).round(9)
    return shown.iloc[np.lexsort((-strength, pd.factorize(shown.verdict)[0]))]


def link_heatmap(sweep: Sweep, *, chosen: float | None = None, variable: str = "") -> Layers:
    """Each link's probability at each size, under a strip that names the best network, with the verdicts at the side.

    With `chosen`, that size is framed and the chart has a selection called "size". With `variable`, only its
    links are shown.
    """
    links, cells, span = shown_links(sweep, variable), _cells(sweep), _span(sweep)
    frame = sweep.paths.frame(cells, links.index.tolist())
    unknown = alt.Chart(frame.loc[frame.rule == Verdict.UNEXAMINABLE, ["middle", "link"]])
    frame = frame[frame.rule != Verdict.UNEXAMINABLE].assign(
        support=lambda f: f.probability.fillna(f.in_best.astype(float))
    )
    x: Options = {"x": size_axis(span, "left"), "x2": "right:Q"}
    y = alt.Y("link:N", scale={"domain": [_STRIP, *links.link], "paddingInner": 0.1}, axis=ROW_LABELS)
    tips = [
        alt.Tooltip("link:N", title="Link"),
        SIZE_TIP,
        alt.Tooltip("probability:Q", title="Probability", format=".3f"),
        alt.Tooltip("in_best:N", title="In the best network"),
    ]
    data = alt.Chart(
        frame[["iss", "left", "middle", "right", "link", "probability", "support", "in_best", "plausible"]]
    )
    faded = alt.Opacity("plausible:N", scale={"domain": [True, False], "range": [1, 0.4]}, legend=None)
    heat = data.mark_rect(cursor="pointer").encode(
        **x, y=y, color=probability_colour(legend=bool(sweep.points[0].probabilities)), opacity=faded, tooltip=tips
    )
    dots = data.transform_filter("datum.in_best").mark_circle(color=TEXT, size=22, opacity=0.9, aria=False)
    running = len(sweep.points) < len(sweep.planned) and not sweep.cancelled
    words = "…" if running else map(briefly, links.verdict, links.flips)
    sides = alt.Chart(pd.DataFrame({"link": links.link, "words": words}))
    flips = links[["link", "flips"]].explode("flips").dropna().rename(columns={"flips": "iss"}).astype({"iss": float})
    step = 38 if len(links) <= 7 else 27 if len(links) <= 13 else 19
    layers = [
        heat,
        dots.encode(x="middle:Q", y=y, tooltip=tips),
        alt.Chart(flips).mark_tick(color=TEXT, thickness=2.5, size=step - 5, opacity=1).encode(x="iss:Q", y=y),
        unknown.mark_text(text="?", color=ORANGE, fontWeight="bold", fontSize=13).encode(x="middle:Q", y=y),
        *_strip(sweep, cells, y),
        sides.mark_text(align="left", dx=8, color=TEXT, fontSize=12).encode(x=alt.value("width"), y=y, text="words:N"),
    ]
    if chosen is not None:
        pick = alt.selection_point("size", fields=["iss"], toggle=False)
        layers[0] = heat.add_params(pick)
        box = alt.Chart(cells[cells.iss == chosen]).mark_rect(filled=False, stroke=ORANGE, strokeWidth=2.5)
        layers.append(box.encode(**x))
    return alt.layer(*([] if running else _veils(sweep, labelled=True)), *layers, height={"step": step})


def odds_chart(sweep: Sweep) -> Layers:
    """The posterior odds of the leading networks against the best one."""
    odds = sweep.odds
    frame = pd.DataFrame({"iss": odds.iss, "series": odds.network, "value": odds.odds.clip(1e-30, 1e30)})
    domain = [min(max(frame.value.min(), 1e-4), 0.1), min(max(frame.value.max(), 1), 1e4) * 1.3]
    axis = {"values": [10.0**power for power in range(-4, 5)], "format": ",~r"}
    y = value_axis("Odds against the best", scale={"type": "log", "domain": domain, "nice": False}, axis=axis)
    return _path_chart(sweep, frame, y)


def arrows_chart(sweep: Sweep) -> Layers:
    """The number of arrows in the best network, and the number expected over all networks."""
    frame = _melted(sweep, arrows="Best network", expected_arrows="Average")
    scale = {"domain": [0, 1.08 * max(frame.value.max(), 1)], "nice": False}
    y = value_axis("Arrows", scale=scale, axis={"tickMinStep": 1, "format": "d"})
    return _path_chart(sweep, frame, y)


def evidence_chart(sweep: Sweep) -> Layers:
    """How probable the data and the best network are at each size, against the best size."""
    frame = pd.DataFrame({"iss": sweep.sizes, "value": sweep.size_evidence})
    # The far sizes are so steep that they would flatten the peak.
    depth = np.clip(-frame.value.min(), 1, max(40, -1.5 * frame.value[sweep.plausible].min()))
    scale = {"domain": [-1.05 * depth, 0.06 * depth], "nice": False}
    return _path_chart(sweep, frame, value_axis("Relative log evidence", scale=scale))


def _melted(sweep: Sweep, **names: str) -> pd.DataFrame:
    return sweep.summary.rename(columns=names).melt("iss", list(names.values()), "series").dropna()


def _path_chart(sweep: Sweep, frame: pd.DataFrame, y: alt.Y) -> Layers:
    changes = rules(sweep.changes.iss.tolist(), opacity=0.45 if len(sweep.changes) < 8 else 0.2)
    path = lines(frame, _span(sweep), y, point=len(sweep.points) < 6)
    return alt.layer(*_veils(sweep), path, changes, height=_HEIGHT)


def _veils(sweep: Sweep, *, labelled: bool = False) -> list[alt.Chart]:
    """Grey behind the sizes on either side of the plausible ones."""
    cells = _cells(sweep).query("plausible")
    low, high = _span(sweep)
    sides = pd.DataFrame({"left": [low, cells.right.max()], "right": [cells.left.min(), high]}).query("left < right")
    veil = alt.Chart(sides).mark_rect(color=GREY, opacity=0.18, aria=False).encode(x="left:Q", x2="right:Q")
    wide = sides[np.log(sides.right / sides.left) > np.log(high / low) / 6]
    words = alt.Chart(wide.assign(middle=np.sqrt(wide.left * wide.right)))
    label = words.mark_text(text="implausible", color=TEXT, fontSize=11, dy=-8).encode(x="middle:Q", y=alt.value(0))
    return [veil, label] if labelled else [veil]


def _edges(sweep: Sweep) -> np.ndarray:
    """Where the columns of the planned sizes meet, so that a sweep in progress keeps its final frame."""
    logs = np.log(sweep.planned)
    half = np.diff(logs) / 2 if len(logs) > 1 else np.array([0.5])
    return np.exp([logs[0] - half[0], *(logs[:-1] + half)[: len(logs) - 1], logs[-1] + half[-1]])


def _span(sweep: Sweep) -> Span:
    edges = _edges(sweep)
    return float(edges[0]), float(edges[-1])


def _cells(sweep: Sweep) -> pd.DataFrame:
    edges, places = _edges(sweep), np.searchsorted(sweep.planned, sweep.sizes)
    left, right = edges[places], edges[places + 1]
    return pd.DataFrame(
        {
            "iss": sweep.sizes,
            "left": left,
            "middle": np.sqrt(left * right),
            "right": right,
            "plausible": sweep.plausible,
        }
    )


def _strip(sweep: Sweep, cells: pd.DataFrame, y: alt.Y) -> list[Any]:
    """A band for each run of sizes with the same best network."""
    runs, colours = [], dict(zip(sweep.leading, CATEGORIES, strict=False))
    for label, run in groupby(zip(sweep.summary.network, cells.left, cells.right, strict=True), lambda cell: cell[0]):
        edges = [edge for _, *both in run for edge in both]
        runs.append((_STRIP, label, edges[0], edges[-1], np.sqrt(edges[0] * edges[-1]), colours.get(label, GREY)))
    strip = alt.Chart(pd.DataFrame(runs, columns=["link", "label", "left", "right", "middle", "colour"]))
    bands = strip.mark_rect(opacity=0.28, x2Offset=-1, xOffset=1, cornerRadius=4)
    return [
        bands.encode(x="left:Q", x2="right:Q", y=y, fill=alt.Fill("colour:N", scale=None)),
        strip.mark_text(color=TEXT, fontWeight="bold", fontSize=13).encode(x="middle:Q", y=y, text="label:N"),
        rules([run[2] for run in runs[1:]], opacity=0.55 if len(runs) <= 8 else 0),
    ]
