"""The charts of a fitted network. Names and levels travel as values and titles, never as field names."""

import json
from typing import Any, Literal

import altair as alt
import numpy as np
import pandas as pd
from scipy import special

from cgapp.drawing.palette import BLUE, GREY, ORANGE, TEXT

Chart = alt.LayerChart | alt.FacetChart

_LEGEND = {"title": None, "orient": "top", "offset": 4}
_DIGITS = ",.4~r"


def _series(names: list[str], legend: bool = True) -> alt.Color:
    return alt.Color("series:N", scale={"domain": names, "range": [BLUE, GREY]}, legend=_LEGEND if legend else None)


def _rows_axis(field: str, title: str | None = None, limit: int = 260) -> alt.Y:
    above = {"titleAngle": 0, "titleAlign": "right", "titleX": -12, "titleY": -4, "titleLimit": limit}
    axis = {"labelLimit": limit, "labelOverlap": False, "labelFlush": False, "titleFontSize": 12} | above
    return alt.Y(f"{field}:N", title=title, sort=None, axis=axis)


def _dots(count: int) -> dict:
    return {"color": BLUE, "size": 55 if count < 100 else 16, "opacity": 0.75 if count < 100 else 0.4}


def estimates(table: pd.DataFrame, title: str, span: tuple[float, float], groups: str | None = None) -> Chart:
    """Posterior and prior intervals for each `group` of a summary. Those that leave `span` run off the edge."""
    names = ["Posterior", "Prior"]
    own = [
        table[["group", *columns]]
        for columns in (["estimate", "lower", "upper"], ["prior", "prior_lower", "prior_upper"])
    ]
    frame = pd.concat(
        part.set_axis(["group", "estimate", "lower", "upper"], axis=1).assign(series=name)
        for part, name in zip(own, names, strict=True)
    )
    frame = frame.assign(start=frame.lower.clip(*span), end=frame.upper.clip(*span))
    scale, numbers = {"domain": span, "nice": False, "zero": False}, ("estimate", "lower", "upper")
    base = alt.Chart().encode(
        y=_rows_axis("group", groups),
        yOffset=alt.YOffset("series:N", scale={"domain": names, "paddingOuter": 0.5}),
        color=_series(names),
        tooltip=["group:N", "series:N", *(alt.Tooltip(f"{name}:Q", format=_DIGITS) for name in numbers)],
    )
    thickness = alt.StrokeWidth("series:N", scale={"domain": names, "range": [3, 0.8]}, legend=None)
    bars = base.mark_rule().encode(
        x=alt.X("start:Q", title=title, scale=scale, axis={"tickCount": 7}), x2="end:Q", strokeWidth=thickness
    )
    shape = alt.Shape("series:N", scale={"domain": names, "range": ["circle", "diamond"]}, legend=_LEGEND)
    points = base.mark_point(filled=True, size=70, opacity=1, clip=True).encode(x="estimate:Q", shape=shape)
    return alt.layer(bars, points, data=frame, height=100 + 30 * len(table))


def effects(table: pd.DataFrame, title: str, *, ratios: bool) -> Chart:
    """An estimate and its interval for each `group`, against a line at no effect. `ratios` get a logarithmic axis."""
    scale: dict[str, Any] = {"type": "log" if ratios else "linear", "nice": False, "padding": 14}
    axis: dict[str, Any] = {"tickCount": 7, "format": _DIGITS}
    if ratios:
        low, high = np.log10([min(table.lower.min(), 1), max(table.upper.max(), 1)])
        powers = 10.0 ** np.arange(np.floor(low), high + 1)
        if high - low > 0.7:  # closer together, even steps serve
            digits = [1, 1.5, 2, 3, 5, 7] if high - low < 1.4 else [1, 2, 5] if high - low < 3 else [1]
            axis["values"] = np.outer(powers, digits).ravel().tolist()
    x = alt.X("estimate:Q", title=title, scale=scale, axis=axis)
    numbers = (alt.Tooltip(f"{name}:Q", format=_DIGITS) for name in ("estimate", "lower", "upper"))
    base = alt.Chart().encode(y=_rows_axis("group"), tooltip=["group:N", *numbers])
    none = alt.Chart(pd.DataFrame({"estimate": [float(ratios)]})).mark_rule(color=GREY, strokeDash=[5, 4]).encode(x=x)
    bars = base.mark_rule(color=BLUE, strokeWidth=3).encode(x="lower:Q", x2="upper:Q")
    dots = base.mark_circle(color=BLUE, size=90, opacity=1).encode(x=x)
    return alt.layer(none, bars, dots, data=table, height=70 + 28 * len(table))


def two_curves(
    frame: pd.DataFrame,
    title: str | None,
    names: list[str],
    *,
    height: int,
    legend: bool = True,
    steps: bool = False,
    ticks: dict[float, str] | None = None,
) -> Chart:
    """The second column of `frame` shaded and the third dashed, against the first. `ticks` are labels by place."""
    long = frame.set_axis(["value", *names], axis=1).melt("value", var_name="series", value_name="density")
    axis: dict[str, Any] = {"tickCount": 5}
    if ticks:
        labels = f"{json.dumps(list(ticks.values()))}[indexof({json.dumps(list(ticks))}, datum.value)]"
        axis = {"values": list(ticks), "labelExpr": labels}
    x = alt.X("value:Q", title=title, scale={"zero": False, "nice": False}, axis=axis)
    y = alt.Y("density:Q", axis=None, stack=None)
    base = alt.Chart().encode(x=x, y=y, color=_series(names, legend))
    dashes = alt.StrokeDash(
        "series:N", scale={"domain": names, "range": [[1, 0], [5, 4]]}, legend=_LEGEND if legend else None
    )
    join: Literal["step", "linear"] = "step" if steps else "linear"
    area = alt.Chart(long[long.series == names[0]]).mark_area(color=BLUE, opacity=0.2, interpolate=join)
    lines = base.mark_line(strokeWidth=2, interpolate=join).encode(strokeDash=dashes)
    return alt.layer(area.encode(x=x, y=y), lines, data=long, height=height)


def two_shares(frame: pd.DataFrame, *, height: int) -> Chart:
    """For each level in the first column, the second as a bar with its value and any third as a tick."""
    frame = frame.set_axis(["level", "share", "other"][: frame.shape[1]], axis=1)
    frame = frame.assign(end=frame.iloc[:, 1:].max(axis=None))
    x = alt.X("share:Q", title=None, axis=None, scale={"domain": [0, 1.3 * frame.end.max()], "nice": False})
    base = alt.Chart().encode(y=_rows_axis("level", limit=110))
    labels = base.mark_text(align="left", dx=6, color=TEXT).encode(x="end:Q", text=alt.Text("share:Q", format=".1%"))
    ticks = [base.mark_tick(color=TEXT, thickness=2, opacity=0.8).encode(x="other:Q")] if "other" in frame else []
    return alt.layer(base.mark_bar(color=BLUE, opacity=0.75).encode(x=x), *ticks, labels, data=frame, height=height)


def residuals_by_fit(table: pd.DataFrame, name: str) -> Chart:
    """Residuals against fitted values, with the band that should hold 95%."""
    dots = alt.Chart(table[["fitted", "residual"]]).mark_circle(**_dots(len(table)))
    x = alt.X("fitted:Q", title=f"Fitted {name}", scale={"zero": False, "padding": 12}, axis={"tickCount": 8})
    band = alt.Chart(pd.DataFrame({"residual": [-2.0, 2.0]})).mark_rule(color=GREY, strokeDash=[5, 4])
    y = alt.Y("residual:Q", title="Residual, in standard deviations")
    return alt.layer(band.encode(y=y), dots.encode(x=x, y=y), height=300)


def residuals_by_rank(table: pd.DataFrame) -> Chart:
    """The normal quantile plot."""
    expected = special.ndtri((np.arange(len(table)) + 0.5) / len(table))
    frame = pd.DataFrame({"x": expected, "y": np.sort(table.residual)})
    return against_diagonal(frame, "What a bell curve would give", "Residuals, in order of size")


def against_diagonal(frame: pd.DataFrame, across: str, up: str) -> Chart:
    """Columns `x` and `y`, which would ideally be equal; with a bar from `lower` to `upper` if there are those."""
    x = alt.X("x:Q", title=across, scale={"zero": False, "padding": 12, "nice": False}, axis={"tickCount": 8})
    y = alt.Y("y:Q", title=up, scale={"zero": False})
    ends = [frame.x.min(), frame.x.max()]
    line = alt.Chart(pd.DataFrame({"x": ends, "y": ends})).mark_line(color=GREY, strokeDash=[5, 4], strokeWidth=1.5)
    layers = [line.encode(x=x, y=y), alt.Chart().mark_circle(**_dots(len(frame))).encode(x=x, y=y)]
    if "lower" in frame:
        layers.append(alt.Chart().mark_rule(color=BLUE, opacity=0.25).encode(x=x, y="lower:Q", y2="upper:Q"))
    return alt.layer(*layers, data=frame, height=300)


def calibration(table: pd.DataFrame) -> Chart:
    """Observed shares against fitted probabilities."""
    scale, axis = {"domain": [0, 1], "padding": 10}, {"format": "%", "tickCount": 5}
    x = alt.X("predicted:Q", title="Fitted probability", scale=scale, axis=axis)
    y = alt.Y("observed:Q", title="How often it came true", scale=scale, axis=axis)
    line = alt.Chart(pd.DataFrame({"predicted": [0, 1], "observed": [0, 1]})).mark_line(color=GREY, strokeDash=[5, 4])
    shares = [alt.Tooltip(f"{name}:Q", format=".1%") for name in ("predicted", "observed")]
    size = alt.Size("rows:Q", title="Rows", scale={"range": [15, 400]}, legend={"tickCount": 3})
    dots = (
        alt.Chart(table).mark_circle(color=BLUE, opacity=0.6).encode(size=size, tooltip=["level:N", *shares, "rows:Q"])
    )
    return alt.layer(line.encode(x=x, y=y), dots.encode(x=x, y=y), height=300)


def intervals_by_row(table: pd.DataFrame, name: str) -> Chart:
    """Predictions with their intervals, from the lowest to the highest."""
    frame = table.sort_values("mean").assign(rank=np.arange(1, len(table) + 1))
    x = alt.X("rank:Q", title="Rows, from the lowest prediction to the highest", axis={"tickMinStep": 1})
    base = alt.Chart().encode(x=x.scale(zero=False, padding=12, nice=False))
    dots = base.mark_circle(**_dots(len(frame))).encode(
        y=alt.Y("mean:Q", title=f"Predicted {name}", scale={"zero": False})
    )
    return alt.layer(
        base.mark_rule(color=BLUE, opacity=0.25).encode(y="lower:Q", y2="upper:Q"), dots, data=frame, height=300
    )


def held_out(table: pd.DataFrame) -> Chart:
    """Each network's distance from the best, with two standard errors either way."""
    reach = 2 * table.difference_error
    frame = table[["network", "difference"]].assign(lower=table.difference - reach, upper=table.difference + reach)
    base = alt.Chart().encode(y=_rows_axis("network"))
    x = alt.X(
        "difference:Q", title="Held-out log density per row, against the best (higher is better)", scale={"padding": 12}
    )
    zero = alt.Chart(pd.DataFrame({"difference": [0.0]})).mark_rule(color=ORANGE, strokeDash=[5, 4]).encode(x=x)
    bars = base.mark_rule(color=BLUE, strokeWidth=3).encode(x="lower:Q", x2="upper:Q")
    dots = base.mark_circle(color=BLUE, size=90, opacity=1).encode(x=x)
    return alt.layer(zero, bars, dots, data=frame, height=70 + 32 * len(frame))
