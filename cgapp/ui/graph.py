"""Networks on a page: an interactive view, an editor and a still picture. All share the variables' places."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from cgapp.formats import layered_positions, network_svg
from cgapp.formats.differences import Differences
from cgapp.formats.drawing import ADDED, CLEAR, INK, LINE, REMOVED, SHADED
from cgapp.formats.layout import Variables, label, node_width
from cgapp.graph import Arrow
from cgapp.ui import canvas, state, text

if TYPE_CHECKING:
    from cgapp.search import Network

MANY = 16
"""With more variables than this, a variable's neighbours are too far apart to be read in place."""

# How each kind of arrow is drawn. Each differs from the others in more than its colour.
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {"colour": LINE, "width": 1.8},
    "reversible": {"colour": LINE, "width": 1.8, "dashes": [7, 5], "legend": "could point either way"},
    "added": {"colour": ADDED, "width": 3.2, "badge": "+", "legend": "added"},
    "removed": {"colour": REMOVED, "width": 2, "dashes": [1, 5], "badge": "−", "legend": "removed"},
    "required": {"colour": ADDED, "width": 3.2, "badge": "✓", "legend": "required"},
    "forbidden": {"colour": REMOVED, "width": 2, "dashes": [5, 5], "badge": "✕", "legend": "forbidden"},
}


def view(
    arrows: Iterable[Arrow],
    *,
    key: str,
    reversible: Iterable[Arrow] = (),
    added: Iterable[Arrow] = (),
    removed: Iterable[Arrow] = (),
    labels: Mapping[Arrow, str] | None = None,
    weights: Mapping[Arrow, float] | None = None,
    legends: Mapping[str, str] | None = None,
    height: int | None = None,
    focus: str | None = None,
    refocus: Callable[[str], None] | None = None,
) -> Arrow | None:
    """Show a network of the open table, and return the arrow that is selected, if any.

    `labels` are written on arrows, `weights` from 0 to 1 set their thickness, and `legends` reword what "added",
    "removed" and "reversible" mean. The view turns to the variable `focus` whenever that changes, and `refocus` learns
    which variable the visitor turns to.
    """
    own = tuple(arrows)
    kinds = dict.fromkeys(own, "plain")
    for kind, marked in (("reversible", reversible), ("added", added), ("removed", removed)):
        kinds |= dict.fromkeys(marked, kind)
    selected = state.memory().get(selection_key(key))
    selected = selected if selected in own else None

    def apply(edit: canvas.Edit) -> None:
        if edit["kind"] == "select":
            state.memory()[selection_key(key)] = edit["arrow"] and tuple(edit["arrow"])
        elif edit["kind"] == "focus" and refocus:
            refocus(edit["name"])
        else:
            _arrange(edit, own)

    drawing = _drawing(kinds, labels or {}, weights or {}, legends or {}, height)
    canvas.mount(key, drawing | {"selected": selected, "focus": focus}, apply)
    return selected


def selection_key(key: str) -> str:
    """Where `state.memory` holds the arrow selected in a view, so that another control can set it too."""
    return f"{key}_selected"


def editor(
    kinds: Mapping[Arrow, str],
    *,
    key: str,
    add: Callable[[Arrow], None],
    remove: Callable[[Arrow], None],
    pen: str = "plain",
) -> None:
    """Let the visitor drag to `add` an arrow of the kind `pen`, and click to `remove` one. Either may refuse."""

    def apply(edit: canvas.Edit) -> None:
        if edit["kind"] not in ("add", "remove"):
            _arrange(edit, kinds)
            return
        (add if edit["kind"] == "add" else remove)(tuple(edit["arrow"]))
        if len(state.current().data.variables) <= 8:  # so few need no arranging by the first result
            state.update(positions=state.positions())

    canvas.mount(key, _drawing(kinds, {}, {}, {}, None) | {"pen": pen}, apply)


def picture(
    arrows: Iterable[Arrow],
    *,
    data: Variables | None = None,
    positions: Mapping[str, tuple[float, float]] | None = None,
    alt: str | None = None,
    **marks: Any,
) -> None:
    """A still drawing, of the open table unless `data` is given. `marks` go to `network_svg`."""
    if data is None:
        data, positions = state.current().data, positions or state.positions()
    arrows = tuple(arrows)
    alt = alt or f"Network with {text.listing(map(text.arrow, arrows), 12) or 'no arrows'}"
    draw = partial(network_svg, data, arrows, positions, **marks)
    is_slow = len(arrows) > 60
    st.image(
        state.recall("large_picture", (data.discrete, arrows, positions, marks), draw) if is_slow else draw(), alt=alt
    )


def differences(network: "Network", reference: "Network") -> Differences:
    """How one ranked network differs from another."""
    return Differences.between(reference.arrows, reference.reversible, network.arrows, network.reversible)


def _arrange(edit: canvas.Edit, arrows: Iterable[Arrow]) -> None:
    if edit["kind"] == "tidy":
        state.update(positions=layered_positions(state.current().data, arrows))
    elif edit["kind"] == "move":
        x, y = edit["place"]
        state.update(positions=state.positions() | {edit["name"]: (float(x), float(y))})


def _drawing(
    kinds: Mapping[Arrow, str],
    labels: Mapping[Arrow, str],
    weights: Mapping[Arrow, float],
    legends: Mapping[str, str],
    height: int | None,
) -> dict[str, Any]:
    data, places = state.current().data, state.positions()
    discrete, count = set(data.discrete), len(data.variables)
    return {
        "nodes": [
            {
                "name": name,
                "label": label(name),
                "width": node_width(name),
                "discrete": name in discrete,
                "place": places[name],
            }
            for name in data.variables
        ],
        "arrows": [
            {"ends": arrow, "kind": kind, "label": labels.get(arrow, ""), "weight": weights.get(arrow)}
            for arrow, kind in kinds.items()
        ],
        "styles": {kind: style | {"legend": legends.get(kind, style.get("legend"))} for kind, style in _STYLES.items()},
        "many": MANY,
        "colours": {"ink": INK, "shaded": SHADED, "clear": CLEAR, "line": LINE},
        "height": height or (350 if count <= 6 else 430 if count <= MANY else 480 if count <= 30 else 550),
    }
