"""The pattern of a table's gaps, as a Vega-Lite specification."""

from typing import Any

from cgapp.data.gap_pattern import GapPattern
from cgapp.drawing.palette import BLUE, GREY, ORANGE
from cgapp.words import listing, shortened

_TREATMENTS = {"keep": ("Gap, row used", BLUE), "drop": ("Gap, row dropped", ORANGE), "level": ("Gap as a level", GREY)}
_LINE, _NAME_LETTERS = 20, 24


def pattern_chart(pattern: GapPattern, unit: str = "row") -> dict[str, Any]:
    """A line for each set of columns, coloured in the rows where they have gaps."""
    short = shortened((line.columns[0] for line in pattern.lines), _NAME_LETTERS)
    tracks, runs = [], []
    for line in pattern.lines:
        first, *others = line.columns
        label = short.get(first, first) + f" + {len(others)} more" * bool(others) + f" ({line.gaps:,})"
        about = {"line": label, "columns": listing(line.columns, 12), "gaps": line.gaps}
        about["treatment"] = _TREATMENTS[line.treatment][0]
        tracks.append(about | {"from": 0, "to": pattern.rows})
        runs += [about | {"from": start, "to": end} for start, end in line.runs.tolist()]
    present = {line.treatment for line in pattern.lines}
    names, colours = zip(*(style for key, style in _TREATMENTS.items() if key in present), strict=True)
    colour = {
        "field": "treatment",
        "type": "nominal",
        "scale": {"domain": names, "range": colours},
        "legend": {"title": None, "orient": "top"},
    }
    bar = {"type": "bar", "height": _LINE - 4}
    return {
        "height": {"step": _LINE},
        "encoding": {
            "x": {
                "field": "from",
                "type": "quantitative",
                "title": f"{unit.capitalize()}s, sorted by their gaps",
                "scale": {"domain": [0, pattern.rows], "nice": False},
                "axis": {"grid": False, "tickCount": 6, "tickMinStep": 1, "format": ",d"},
            },
            "x2": {"field": "to"},
            "y": {
                "field": "line",
                "type": "nominal",
                "title": None,
                "sort": [track["line"] for track in tracks],
                "axis": {"labelLimit": 0, "labelOverlap": False},
            },
            "tooltip": [{"field": "columns"}, {"field": "gaps", "type": "quantitative", "format": ","}],
        },
        "layer": [
            {"data": {"values": tracks}, "mark": bar | {"color": GREY, "opacity": 0.12}},
            {"data": {"values": runs}, "mark": bar, "encoding": {"color": colour}},
        ],
    }
