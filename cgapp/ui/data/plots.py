"""The small distribution plot of a column, as a Vega-Lite specification."""

from typing import Any

import numpy as np

from cgapp.data import Factor, Measure
from cgapp.data.parsing.dates import as_years
from cgapp.data.parsing.words import Words
from cgapp.data.variables.kinds import Decision
from cgapp.drawing.palette import BLUE, GREY

HEIGHT, LEAST_WIDTH = 96, 250
_PADDING = {"left": 2, "right": 2, "top": 2, "bottom": 2}
_BARS, _BINS, _SAMPLE = 12, 20, 20_000


def distribution(decision: Decision) -> dict[str, Any] | None:
    """Bars for levels, a histogram for numbers, and two where there is a transform. None for an empty column."""
    rule, column = decision.rule, decision.column
    colour = GREY if rule is None else BLUE
    if isinstance(rule, Factor):
        return _bars(rule.levels, decision.counts, colour)
    if isinstance(column, Words):
        return _bars(column.labels, column.counts, colour) if column.labels else None
    step = max(1, len(column.numbers) // _SAMPLE)
    numbers = column.numbers[::step]
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or (column.shape.distinct > 1 and column.shape.sd == 0):
        return None
    numbers = as_years(numbers) if column.is_date else numbers
    if not isinstance(rule, Measure) or rule.transform.is_identity:
        return _histogram(numbers, step, colour, "d" if column.is_date else None) | _frame()
    half = {"width": LEAST_WIDTH // 2 - 12, "height": HEIGHT - 31}
    before = _histogram(numbers, step, GREY) | half | {"title": _title("As read")}
    after = _histogram(rule.transform.forward(numbers), step, colour, hide_axis=True) | half
    return {"hconcat": [before, after | {"title": _title("Transformed")}], "spacing": 12, "padding": _PADDING}


def _frame() -> dict[str, Any]:
    return {"height": HEIGHT, "padding": _PADDING, "autosize": {"type": "fit", "contains": "padding"}}


def _title(words: str) -> dict[str, Any]:
    return {"text": words, "fontSize": 11, "fontWeight": "normal", "anchor": "middle", "offset": 2}


def _bars(labels: Any, counts: np.ndarray, colour: str) -> dict[str, Any]:
    shown = np.sort(np.argsort(-counts, kind="stable")[:_BARS])
    axis = {
        "labelAngle": 0,
        "labelLimit": max(26, LEAST_WIDTH // len(shown) - 4),
        "labelOverlap": "greedy",
        "labelFontSize": 11,
        "labelPadding": 3,
        "title": f"the {_BARS} commonest of {len(counts):,}" if len(counts) > _BARS else None,
        "titleFontSize": 11,
        "titlePadding": 2,
    }
    return _frame() | {
        "data": {"values": [{"level": labels[place], "rows": int(counts[place])} for place in shown]},
        "mark": {"type": "bar", "color": colour, "cornerRadiusEnd": 2},
        "encoding": {
            "x": {"field": "level", "type": "nominal", "sort": None, "axis": axis},
            "y": {"field": "rows", "type": "quantitative", "axis": None},
            "tooltip": [{"field": "level"}, {"field": "rows", "type": "quantitative", "format": ","}],
        },
    }


def _histogram(
    numbers: np.ndarray, weight: int, colour: str, labels: str | None = None, hide_axis: bool = False
) -> dict[str, Any]:
    values = np.unique(numbers)
    bins = min(_BINS, max(5, int(2 * len(numbers) ** 0.5)))
    # Bins span whole steps of the data, or whole numbers would fall into a comb.
    step = float(np.diff(values).min()) if len(values) > 1 else max(1.0, abs(values[0]) / 100)
    size = step * np.ceil(((values[-1] - values[0]) / step + 1) / bins)
    counts = np.bincount(((numbers - values[0] + step / 2) / size).astype(int)) * weight
    edges = (values[0] - step / 2 + size * np.arange(len(counts) + 1)).tolist()
    axis: dict[str, Any] = {
        "title": None,
        "tickCount": 3,
        "labelFontSize": 11,
        "labelPadding": 3,
        "labelOverlap": "greedy",
        "grid": False,
    }
    for scale, word in ((1e6, "million"), (1e9, "billion"), (1e12, "trillion")):
        if scale <= np.abs(values).max() < 1000 * scale:
            axis["labelExpr"] = f"datum.value ? format(datum.value / {scale}, '~g') + ' {word}' : '0'"
    bars = [{"from": edges[i], "to": edges[i + 1], "rows": count} for i, count in enumerate(counts.tolist())]
    ends = [] if hide_axis else [{"field": end, "type": "quantitative", "format": ".4~g"} for end in ("from", "to")]
    return {
        "data": {"values": bars},
        "mark": {"type": "rect", "color": colour},
        "encoding": {
            "x": {
                "field": "from",
                "type": "quantitative",
                "scale": {"zero": False, "nice": False},
                "axis": None if hide_axis else axis | ({"format": labels} if labels else {}),
            },
            "x2": {"field": "to"},
            "y": {"field": "rows", "type": "quantitative", "axis": None},
            "y2": {"datum": 0},
            "tooltip": [*ends, {"field": "rows", "type": "quantitative", "format": ","}],
        },
    }
