"""Building blocks for charts against the imaginary sample size."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from cgapp.drawing.palette import BLUE, CATEGORIES, GREY, TEXT

Span = tuple[float, float]
Layers = alt.LayerChart | alt.FacetChart
Options = dict[str, Any]

SIZE = "Imaginary sample size"
SIZE_TIP = alt.Tooltip("iss:Q", title="Size", format=",.3~r")
ROW_LABELS: Options = {
    "title": None,
    "labelLimit": 260,
    "labelPadding": 8,
    "labelFontSize": 13,
    "labelColor": TEXT,
    "labelOverlap": False,
    "labelFlush": False,
    "ticks": False,
    "domain": False,
}
"""An axis of names, every one of them shown."""
_DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 4]]


def size_axis(span: Span, field: str = "iss") -> alt.X:
    """A logarithmic x axis over `span`, labelled at round sizes."""
    decades = math.log10(span[1] / span[0])
    digits = (1, 2, 5) if decades < 1.6 else (1, 3) if decades < 2.9 else (1,)
    ticks = [digit * 10.0**power for power in range(-6, 10) for digit in digits]
    label = "datum.value >= 1e4 ? format(datum.value, '~s') : format(datum.value, ',~r')"
    return alt.X(
        field=field,
        type="quantitative",
        title=SIZE,
        scale={"type": "log", "domain": list(span), "nice": False},
        axis={"values": [t for t in ticks if span[0] <= t <= span[1]] or list(span), "labelExpr": label, "grid": False},
    )


def series_style(names: Sequence[str]) -> Options:
    """Encodings that tell the lines of the column `series` apart by both colour and dashes."""
    legend: Options = {
        "orient": "top",
        "title": None,
        "symbolType": "stroke",
        "symbolSize": 400,
        "labelLimit": 400,
        "offset": 8,
    }
    legend["columns"] = 2 if sum(map(len, names)) > 60 else 0
    return {
        "color": alt.Color("series:N", scale={"domain": list(names), "range": CATEGORIES}, legend=legend),
        "strokeDash": alt.StrokeDash("series:N", scale={"domain": list(names), "range": _DASHES}, legend=legend),
    }


def lines(frame: pd.DataFrame, span: Span, y: alt.Y, **mark: Any) -> alt.Chart:
    """A line of `y` against `iss` for each `series`, or one line where there is no such column."""
    chart = alt.Chart(frame).mark_line(strokeWidth=2.5, clip=True, **mark)
    style = series_style(list(dict.fromkeys(frame.series))) if "series" in frame else {}
    return chart.encode(x=size_axis(span), y=y, **style)


def value_axis(title: str, **options: Any) -> alt.Y:
    """The y axis for the column `value`."""
    options.setdefault("scale", {"zero": False})
    return alt.Y("value:Q", title=title, **options)


def factor_axis(values: pd.Series) -> alt.Y:
    """A y axis for `values` and zero. It is linear near zero and logarithmic beyond, if they reach far."""
    title, low, high = "Log Bayes factor", min(values.min(), 0), max(values.max(), 0)
    if high - low < 150:
        pad = 0.08 * (high - low) + 0.02
        return value_axis(title, scale={"domain": [low - pad, high + pad], "nice": False})
    low, high = 1.5 * low - 1, 1.5 * high + 1
    ticks = [0, *(sign * 10**power for power in range(9) for sign in (1, -1))]
    axis = {"values": [tick for tick in ticks if low <= tick <= high], "format": ",d"}
    return value_axis(title, scale={"type": "symlog", "domain": [low, high], "nice": False}, axis=axis)


def zero_line(axis: str = "y") -> alt.Chart:
    """A rule across the chart at zero."""
    return alt.Chart(pd.DataFrame({"value": [0]})).mark_rule(color=GREY).encode(**{axis: "value:Q"})


def rules(sizes: Sequence[float], opacity: float) -> alt.Chart:
    """A thin dashed rule at each size."""
    chart = alt.Chart(pd.DataFrame({"iss": np.array(sizes, float)}))
    return chart.mark_rule(color=TEXT, opacity=opacity, strokeDash=[3, 3], clip=True).encode(x="iss:Q")


def flags(sizes: Mapping[str, float], span: Span, font: int = 12) -> list[alt.Chart]:
    """A labelled rule at each size within `span`. The rules end in steps, so that none crosses another's label."""
    shown = [(size, label) for label, size in sizes.items() if span[0] <= size <= span[1]]
    leftward = bool(shown) and np.log([size for size, _ in shown]).mean() > np.log(span).mean()
    side: Options = {"align": "right", "dx": -5} if leftward else {"align": "left", "dx": 5}
    layers = []
    for row, (size, label) in enumerate(sorted(shown, reverse=bool(leftward))):
        flag = alt.Chart(pd.DataFrame({"iss": [size], "label": [label]})).encode(x="iss:Q")
        lift, floor = -(font + 6) * row, alt.value("height")
        pole = flag.mark_rule(color=TEXT, opacity=0.7, strokeDash=[3, 3], y2Offset=lift)
        words = flag.mark_text(color=TEXT, fontSize=font, dy=lift - 0.8 * font, **side)
        layers += [pole.encode(y=alt.value(0), y2=floor), words.encode(y=floor, text="label:N")]
    return layers


def probability_colour(*, legend: bool) -> alt.Color:
    """From clear to solid blue for the column `support`, on any background."""
    key: Options = {"title": "Probability of a link", "orient": "bottom", "titleOrient": "left", "offset": 8}
    key |= {"gradientLength": 130, "gradientThickness": 10, "values": [0, 0.5, 1], "format": "~r"}
    scale = {"domain": [0, 1], "range": [f"{BLUE}12", BLUE], "interpolate": "rgb"}
    return alt.Color("support:Q", scale=scale, legend=key if legend else None)
