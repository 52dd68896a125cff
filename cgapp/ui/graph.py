"""Networks on a page: an interactive view, an editor and a still picture. All share the variables' places and bands."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from cgapp.drawing.bands import banded, vacant_place
from cgapp.drawing.layout import Variables
from cgapp.drawing.network import sample_svg
from cgapp.errors import InputError
from cgapp.formats import layered_positions, network_svg
from cgapp.graph import Arrow, Constraints
from cgapp.graph.differences import Differences
from cgapp.ui import canvas, state, text

if TYPE_CHECKING:
    from cgapp.search import Network

MANY = 16
"""With more variables than this, a variable's neighbours are too far apart to be read in place."""
_FEW = 8  # so few variables need no arranging by the first result

_LEGENDS = {
    "reversible": "could point either way",
    "required": "required by you",
    "forbidden": "forbidden",
    "added": "added",
    "removed": "removed",
}


def view(
    arrows: Iterable[Arrow],
    *,
    key: str,
    legends: Mapping[str, str] | None = None,
    height: int | None = None,
    focus: str | None = None,
    refocus: Callable[[str], None] | None = None,
    **marks: Any,
) -> Arrow | None:
    """Show a network of the open table under the visitor's rules, and return the arrow that is selected, if any.

    `marks` go to `network_svg`, and `legends` reword what "added", "removed" and "reversible" mean. The view turns to
    the variable `focus` whenever that changes, and `refocus` learns which variable the visitor turns to.
    """
    own = tuple(arrows)
    selected = state.memory().get(selection_key(key))
    selected = selected if selected in own else None

    def apply(edit: canvas.Edit) -> None:
        if edit["kind"] == "select":
            state.memory()[selection_key(key)] = edit["arrow"] and tuple(edit["arrow"])
        elif edit["kind"] == "focus" and refocus:
            refocus(edit["name"])
        else:
            _arrange(edit, own)

    drawing = _drawing(own, state.current().rules, legends or {}, height, **marks)
    canvas.mount(key, drawing | {"selected": selected, "focus": focus}, apply)
    return selected


def selection_key(key: str) -> str:
    """Where `state.memory` holds the arrow selected in a view, so that another control can set it too."""
    return f"{key}_selected"


def editor(
    arrows: Iterable[Arrow], *, key: str, add: Callable[[Arrow], None], remove: Callable[[Arrow], None], pen: str = ""
) -> None:
    """Let the visitor drag to `add` an arrow, and click to `remove` one. Either may refuse.

    With a `pen`, "required" or "forbidden", it is the rules that are edited: the forbidden arrows are shown beside
    `arrows`, and a variable can be dragged into another tier.
    """
    own, rules = tuple(arrows), state.current().rules

    def apply(edit: canvas.Edit) -> None:
        if edit["kind"] in ("add", "remove"):
            (add if edit["kind"] == "add" else remove)(tuple(edit["arrow"]))
            if len(state.current().data.variables) <= _FEW:
                state.update(positions=state.positions())
        elif pen and edit["kind"] == "move" and edit["tier"] != state.current().rules.tier_of.get(edit["name"]):
            _change_tier(edit)
        else:
            _arrange(edit, (*own, *rules.forbidden) if pen else own)

    shown = rules if pen else replace(rules, required=())
    drawing = _drawing(own, shown, {}, None, forbidden=rules.forbidden if pen else ())
    canvas.mount(key, drawing | {"pen": sample_svg(pen or "plain"), "tiering": bool(pen)}, apply)


def picture(
    arrows: Iterable[Arrow],
    *,
    data: Variables | None = None,
    positions: Mapping[str, tuple[float, float]] | None = None,
    alt: str | None = None,
    **marks: Any,
) -> None:
    """A still drawing, of the open table and its rules unless `data` is given. `marks` go to `network_svg`."""
    if data is None:
        data, positions = state.current().data, positions or state.positions()
        marks.setdefault("rules", state.current().rules)
    arrows = tuple(arrows)
    required = marks["rules"].required if "rules" in marks else ()
    named = (text.arrow(arrow) + " (required)" * (arrow in required) for arrow in arrows)
    st.image(
        network_svg(data, arrows, positions, **marks),
        alt=alt or f"Network with {text.listing(named, 12) or 'no arrows'}",
    )


def differences(network: "Network", reference: "Network") -> Differences:
    """How one ranked network differs from another."""
    return Differences.between(reference.arrows, reference.reversible, network.arrows, network.reversible)


def _arrange(edit: canvas.Edit, arrows: Iterable[Arrow]) -> None:
    data, rules = state.current().data, state.current().rules
    if edit["kind"] == "tidy":
        state.update(positions=layered_positions(data, arrows, rules.tiers))
    elif edit["kind"] == "move":
        if edit["tier"] not in (None, rules.tier_of.get(edit["name"])):
            raise InputError(
                f"{edit['name']} is not in tier {edit['tier'] + 1}. To put it there, drag it on the Constraints page."
            )
        state.update(positions=banded(_dropped(edit), rules.tiers))


def _change_tier(edit: canvas.Edit) -> None:
    analysis, name = state.current(), edit["name"]
    rules = analysis.rules.with_tier(edit["tier"], [name])
    if analysis.positions or len(analysis.data.variables) <= _FEW:
        places = _dropped(edit)
        state.update(rules=rules, positions=banded(places | {name: vacant_place(name, places)}, rules.tiers))
    else:
        state.update(rules=rules)


def _dropped(edit: canvas.Edit) -> dict[str, tuple[float, float]]:
    x, y = edit["place"]
    return state.positions() | {edit["name"]: (float(x), float(y))}


def _drawing(
    arrows: tuple[Arrow, ...], rules: Constraints, legends: Mapping[str, str], height: int | None, **marks: Any
) -> dict[str, Any]:
    data = state.current().data
    count, svg = len(data.variables), network_svg(data, arrows, state.positions(), rules=rules, **marks)
    kinds = {kind: words for kind, words in (_LEGENDS | dict(legends)).items() if f'data-kind="{kind}"' in svg}
    entries = {"discrete": "discrete", "continuous": "continuous"} | kinds
    return {
        "svg": svg,
        "names": data.variables,
        "tiers": rules.tiers,
        "legend": [(sample_svg(kind), words) for kind, words in entries.items()],
        "many": MANY,
        "height": height or (350 if count <= 6 else 430 if count <= MANY else 480 if count <= 30 else 550),
    }
