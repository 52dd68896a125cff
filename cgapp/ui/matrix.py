"""Square charts with a cell for each ordered pair of variables."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from cgapp.ui import charts, widgets

_BLOCK = 40
_LEGEND = {"orient": "bottom", "direction": "horizontal"}  # beside the cells, it would leave a narrow screen


def window(names: Sequence[str], *, key: str) -> tuple[list[str], list[str]]:
    """The rows and columns to draw: all, or for a wide table the blocks that the visitor chooses."""
    if len(names) <= _BLOCK + 10:
        return list(names), list(names)
    blocks = {start: list(names[start : start + _BLOCK]) for start in range(0, len(names), _BLOCK)}
    with st.container(horizontal=True):
        row, column = (
            widgets.box(
                side,
                blocks,
                key=f"{key}_{side}",
                format_func=lambda start: f"{blocks[start][0]} … {blocks[start][-1]}",
                width=300,
            )
            for side in ("Rows", "Columns")
        )
    return blocks[row], blocks[column]


def show(specification: dict[str, Any], **options: Any) -> None:
    """A `chart` at its own size, which scrolls sideways on a narrow screen. `options` are those of `charts.show`."""
    with st.container(horizontal=True, wrap=False):
        charts.show(specification, width="content", **options)


def chart(
    cells: list[dict[str, Any]],
    rows: list[str],
    columns: list[str],
    *,
    titles: tuple[str | None, str | None],
    colour: dict[str, Any],
) -> dict[str, Any]:
    """A Vega-Lite specification.

    Each cell has a `row`, a `column`, a `mark` written in `ink`, a `meaning` for its tooltip, and what `colour` reads.
    """
    longest = max(len(rows), len(columns))
    step = 52 if longest <= 6 else 36 if longest <= 14 else 26 if longest <= 26 else 18
    axis = {
        "labelLimit": 150,
        "labelOverlap": False,
        "labelFlush": False,
        "ticks": False,
        "domain": False,
        "labelPadding": 6,
    }
    slant = 0 if max(map(len, columns)) * 8 <= step else -45 if step > 20 else -90
    return {
        # Inside a layer the cells stay JSON; at the top, Streamlit would convert them through pandas and Arrow.
        "layer": [
            {
                "data": {"values": cells},
                "encoding": {
                    "y": {
                        "field": "row",
                        "type": "nominal",
                        "scale": {"domain": rows},
                        "title": titles[0],
                        "axis": axis,
                    },
                    "x": {
                        "field": "column",
                        "type": "nominal",
                        "scale": {"domain": columns},
                        "title": titles[1],
                        "axis": axis | {"orient": "top", "labelAngle": slant},
                    },
                    "tooltip": {"field": "meaning"},
                },
                "layer": [
                    {
                        "mark": {"type": "rect", "cornerRadius": 3, "width": step - 2, "height": step - 2},
                        "encoding": {"color": colour | {"legend": colour["legend"] | _LEGEND}},
                    },
                    {
                        "mark": {"type": "text", "fontSize": 13 if step > 30 else 10},
                        "encoding": {"text": {"field": "mark"}, "fill": {"field": "ink", "scale": None}},
                    },
                ],
            }
        ],
        "width": step * len(columns),
        "height": step * len(rows),
        "autosize": {"type": "pad"},
    }
