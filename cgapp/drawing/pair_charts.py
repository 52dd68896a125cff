"""The Bayes factor of one arrow against the size, and the data behind it."""

import altair as alt
import numpy as np
import pandas as pd

from cgapp.data import Dataset
from cgapp.drawing.nodes import node_labels
from cgapp.drawing.palette import BLUE, CATEGORIES, ORANGE, TEXT
from cgapp.drawing.size_charts import Layers, Options, factor_axis, flags, lines, zero_line

MOST_DOTS = 800
MOST_LEVELS = 15
_EVERY_LABEL: Options = {"labelFlush": False, "labelOverlap": False}


def factor_chart(curve: pd.DataFrame, marks: dict[str, float], *, height: int = 330, font: int = 12) -> Layers:
    """The curves of an `ArrowReasons`, Steck's approximation among them, with a labelled rule at each of `marks`."""
    frame = curve.rename(columns={"comparison": "series", "log_factor": "value"})
    steck = frame.dropna(subset="approximation").assign(series="Steck's approximation", value=lambda f: f.approximation)
    span = (frame.iss.min(), frame.iss.max())
    both = pd.concat([frame, steck])[["iss", "series", "value"]]
    return alt.layer(lines(both, span, factor_axis(frame.value)), zero_line(), *flags(marks, span, font), height=height)


def pair_table(data: Dataset, first: str, second: str) -> pd.DataFrame:
    """What `pair_chart` draws: columns x and y, with `rows` and `share` for two discrete variables.

    Otherwise it is a fixed sample of the rows, in the data's own units, with a discrete variable as x.
    """
    data = data.complete_in([first, second])
    if first in data.discrete and second in data.discrete:
        across, down = (data.codes[data.discrete.index(name)].astype(int) for name in (first, second))
        index = pd.MultiIndex.from_product([data.levels[first], data.levels[second]], names=["x", "y"])
        counts = np.bincount(across * len(data.levels[second]) + down, data.weights, len(index))
        counts = counts.round(1) if (counts % 1).any() else counts.astype(np.int64)
        table = pd.DataFrame({"rows": counts}, index).reset_index()
        return table.assign(share=(table.rows / table.groupby("x").rows.transform("sum")).fillna(0))
    data = data.at_most(MOST_DOTS) if data.layout.counts else data  # every visit of a subject is a dot
    rows = np.random.default_rng(0).choice(data.rows, min(data.rows, MOST_DOTS), replace=False)
    sample = data.encoding.decode(data.codes[:, rows], data.values[:, rows])
    return pd.DataFrame({"x": sample[first], "y": sample[second]})


def pair_chart(data: Dataset, first: str, second: str, table: pd.DataFrame) -> Layers:
    """`second` against `first`: a table of counts, dots by level, or a scatter plot.

    Columns `mean`, `line` and `curve` of the table, as `adjusted_data` gives them, are drawn too.
    """

    def levels(name: str, field: str) -> dict:
        totals = table.groupby(field, observed=True).rows.sum() if "rows" in table else table[field].value_counts()
        common = set(totals.nlargest(MOST_LEVELS).index)
        return {"domain": [level for level in data.levels[name] if level in common]}

    def only(frame: pd.DataFrame, **scales: dict) -> pd.DataFrame:
        keep = np.logical_and.reduce([frame[field].isin(scale["domain"]) for field, scale in scales.items()])
        return frame[keep].astype(dict.fromkeys(scales, str))

    title = node_labels(data.variables)
    upright = {"labelAngle": 0 if sum(map(len, data.levels.get(first, ()))) < 45 else -40} | _EVERY_LABEL
    if "rows" in table:
        across, down = levels(first, "x"), levels(second, "y")
        base = alt.Chart(only(table, x=across, y=down)).encode(
            x=alt.X("x:N", title=title[first], scale=across, axis=upright),
            y=alt.Y("y:N", title=title[second], scale=down, axis=_EVERY_LABEL),
        )
        shade = alt.Opacity("share:Q", scale={"domain": [0, 1], "range": [0.04, 1]}, legend=None)
        counts = base.mark_text(color=TEXT, fontSize=13).encode(text=alt.Text("rows:Q", format=","))
        return alt.layer(base.mark_rect(color=BLUE).encode(opacity=shade), counts, height=330)
    y = alt.Y("y:Q", title=title[second], **_measured(data, second, table.y))
    dot: Options = {"color": BLUE, "size": 60 if len(table) < 100 else 18, "opacity": 0.75 if len(table) < 100 else 0.4}
    if first in data.continuous:
        x = alt.X("x:Q", title=title[first], **_measured(data, first, table.x))
        strokes: dict[str, Options] = {"line": {"color": ORANGE}, "curve": {"color": TEXT, "strokeDash": [6, 4]}}
        fits = [
            alt.Chart(table[["x", field]].rename(columns={field: "y"})).mark_line(strokeWidth=2.5, **stroke)
            for field, stroke in strokes.items()
            if field in table
        ]
        return alt.layer(alt.Chart(table).mark_circle(**dot), *fits, height=330).encode(x=x, y=y)
    across = levels(first, "x")
    shown = only(table, x=across)
    base = alt.Chart(shown.assign(jitter=np.arange(len(shown)) * 0.618 % 1))
    base = base.encode(x=alt.X("x:N", title=title[first], scale=across, axis=upright))
    spread = alt.XOffset("jitter:Q", scale={"domain": [-0.6, 1.6]})
    height = alt.Y(f"mean({'mean' if 'mean' in table else 'y'}):Q", title=title[second])
    size = min(40, 260 / len(across["domain"]))
    means = base.mark_tick(color=ORANGE, thickness=3, size=size, opacity=1).encode(y=height)
    return alt.layer(base.mark_circle(**dot).encode(y=y, xOffset=spread), means, height=330)


def _measured(data: Dataset, name: str, values: pd.Series) -> Options:
    """A column's scale and axis: logarithmic if it is transformed, and its largest values would squeeze the rest."""
    transform = data.encoding.transforms[name]
    low, high = transform.low or 0, transform.high or 0
    if min(low, values.min()) <= 0 or high < 5 * transform.anchor:
        return {"scale": {"zero": False}}
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    ticks = np.outer(powers, [1, 3] if len(powers) < 5 else [1]).ravel()
    return {"scale": {"type": "log", "nice": False, "padding": 8}, "axis": {"values": ticks.tolist(), "format": ",~r"}}


def share_chart(data: Dataset, first: str, second: str, table: pd.DataFrame) -> alt.Chart:
    """A bar for each level of `first`, split by the shares of `second`, from columns x, y, `share` and `rows`."""
    common = set(table.groupby("x", observed=True).rows.sum().nlargest(MOST_LEVELS).index)
    levels, outcomes = [level for level in data.levels[first] if level in common], list(data.levels[second])
    shown, title = table[table.x.isin(levels)].astype({"x": str, "y": str}), node_labels(data.variables)
    bars = alt.Chart(shown.assign(place=shown.y.map(outcomes.index)), height=alt.Step(30 if len(levels) < 6 else 19))
    legend: Options = {"orient": "bottom", "columns": 3, "labelLimit": 100, "symbolLimit": 12}
    above: Options = {"titleAngle": 0, "titleAlign": "left", "titleX": 0, "titleY": -4, "titleLimit": 0}
    return bars.mark_bar().encode(
        x=alt.X("share:Q", title=None, scale={"domain": [0, 1]}, axis={"format": "%", "tickCount": 4}),
        y=alt.Y("x:N", title=title[first], scale={"domain": levels}, axis={"labelLimit": 120} | _EVERY_LABEL | above),
        color=alt.Color("y:N", title=title[second], scale={"domain": outcomes, "range": CATEGORIES}, legend=legend),
        order="place:Q",
        tooltip=[alt.Tooltip("y:N", title="level"), alt.Tooltip("share:Q", format=".1%"), "rows:Q"],
    )


def risk_chart(data: Dataset, first: str, second: str, table: pd.DataFrame) -> Layers:
    """The chance of each level of `second` against the measurement `first`: `share` as dots, and the model's `line`.

    Of two levels only the second is drawn, and of many only the most common.
    """
    title, levels = node_labels(data.variables), list(data.levels[second])
    common = set(table.groupby("y").rows.sum().nlargest(len(CATEGORIES)).index)
    drawn = levels[1:] if len(levels) == 2 else [level for level in levels if level in common]
    chance = f"Chance that {title[second]} is {drawn[0]}" if len(drawn) == 1 else "Chance"
    base = alt.Chart().encode(x=alt.X("x:Q", title=title[first], **_measured(data, first, table.x)))
    if len(drawn) > 1:
        legend: Options = {"orient": "bottom", "columns": 3, "labelLimit": 100}
        scale: Options = {"domain": drawn, "range": CATEGORIES}
        base = base.encode(color=alt.Color("y:N", title=title[second], scale=scale, legend=legend))
    axis: Options = {"format": "~%", "tickCount": 5}
    dots = base.mark_circle(color=BLUE, size=60, opacity=0.8).encode(
        y=alt.Y("share:Q", title=chance, axis=axis),
        tooltip=[alt.Tooltip("y:N", title="level"), alt.Tooltip("share:Q", format=".1%"), "rows:Q"],
    )
    line = base.mark_line(color=ORANGE, strokeWidth=2.5, interpolate="monotone").encode(y="line:Q")
    return alt.layer(line, dots, data=table[table.y.isin(drawn)], height=260)
