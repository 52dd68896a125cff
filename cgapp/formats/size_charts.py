"""Building blocks for charts against the imaginary sample size."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from cgapp.formats.palette import BLUE, CATEGORIES, GREY, TEXT

Span = tuple[float, float]

SIZE = "Imaginary sample size"
SIZE_TIP = {"field": "iss", "type": "quantitative", "title": "Size", "format": ",.3~r"}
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


def lines(frame: pd.DataFrame, span: Span, y: alt.Y, **mark: Any) -> alt.Chart:
    """A line of `y` against `iss` for each `series`, told apart by both colour and dashes."""
    names = list(dict.fromkeys(frame.series))
    legend = {"orient": "top", "title": None, "symbolType": "stroke", "symbolSize": 400, "labelLimit": 400}
    if sum(map(len, names)) > 45:
        legend["direction"] = "vertical"
    tips = [{"field": "series", "type": "nominal", "title": "Line"}, SIZE_TIP]
    return (
        alt.Chart(frame)
        .mark_line(**{"strokeWidth": 2.5, "clip": True} | mark)
        .encode(
            x=size_axis(span),
            y=y,
            color=alt.Color("series:N", scale={"domain": names, "range": CATEGORIES}, legend=legend),
            strokeDash=alt.StrokeDash("series:N", scale={"domain": names, "range": _DASHES}, legend=legend),
            tooltip=[*tips, {"field": "value", "type": "quantitative", "title": "Value", "format": ",.4~r"}],
        )
    )


def value_axis(title: str, **options: Any) -> alt.Y:
    """The y axis for the column `value`."""
    return alt.Y(field="value", type="quantitative", title=title, **{"scale": {"zero": False}} | options)


def factor_axis(values: pd.Series, title: str = "Log Bayes factor") -> alt.Y:
    """A y axis for `values` and zero. It is linear near zero and logarithmic beyond, if they reach far."""
    low, high = min(values.min(), 0), max(values.max(), 0)
    if high - low < 30:
        pad = 0.08 * (high - low) + 0.02
        return value_axis(title, scale={"domain": [low - pad, high + pad], "nice": False})
    low, high = 1.5 * low - 1, 1.5 * high + 1
    ticks = [0, *(sign * 10**power for power in range(9) for sign in (1, -1))]
    axis = {"values": [tick for tick in ticks if low <= tick <= high], "format": ",d"}
    return value_axis(title, scale={"type": "symlog", "domain": [low, high], "nice": False}, axis=axis)


def zero_line() -> alt.Chart:
    """A rule across the chart at zero."""
    return alt.Chart(pd.DataFrame({"value": [0]})).mark_rule(color=GREY).encode(y="value:Q")


def rules(sizes: Sequence[float], **mark: Any) -> alt.Chart:
    """A thin dashed rule at each size."""
    style = {"color": TEXT, "opacity": 0.45, "strokeDash": [3, 3], "clip": True} | mark
    return alt.Chart(pd.DataFrame({"iss": np.array(sizes, float)})).mark_rule(**style).encode(x="iss:Q")


def flags(sizes: Mapping[str, float], span: Span, font: int = 12) -> list[alt.Chart]:
    """A labelled rule at each size within `span`. The labels are stacked at the bottom, so that they cannot collide."""
    shown = {label: size for label, size in sizes.items() if span[0] <= size <= span[1]}
    layers = [rules(list(shown.values()), opacity=0.7)]
    for row, (label, size) in enumerate(shown.items()):
        left = size > math.sqrt(span[0] * span[1])
        mark = {"align": "right" if left else "left", "dx": -5 if left else 5, "dy": -(font + 4) * (row + 0.8)}
        text = alt.Chart(pd.DataFrame({"iss": [size], "label": [label]})).mark_text(color=TEXT, fontSize=font, **mark)
        layers.append(text.encode(x="iss:Q", y=alt.value("height"), text="label:N"))
    return layers


def probability_colour(title: str) -> alt.Color:
    """From clear to solid blue for the column `support`, on any background."""
    return alt.Color(
        "support:Q",
        scale={"domain": [0, 1], "range": [f"{BLUE}12", BLUE], "interpolate": "rgb"},
        legend={
            "title": title,
            "orient": "bottom",
            "titleOrient": "left",
            "titleLimit": 300,
            "gradientLength": 130,
            "gradientThickness": 10,
            "values": [0, 0.5, 1],
            "format": "~r",
            "offset": 8,
        },
    )
