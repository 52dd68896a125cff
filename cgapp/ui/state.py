"""The visitor's analysis, and the one way to change it. It lives outside Streamlit's session, which a refresh wipes."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from cgapp.choices import Analysis, carry_over
from cgapp.choices.differences import difference
from cgapp.data import Dataset
from cgapp.drawing.bands import banded
from cgapp.errors import InputError
from cgapp.formats import layered_positions
from cgapp.graph import Arrows
from cgapp.prior import LARGEST_SIZE, Prior, smallest_iss
from cgapp.ui import text
from cgapp.ui.examples import FIRST, example
from cgapp.ui.examples import TRUE_NETWORK as TRUE_NETWORK
from cgapp.ui.history import History, Step
from cgapp.ui.visitor import workspace, workspaces

T = TypeVar("T")


def history() -> History:
    """What the visitor has done. It begins with the rats."""
    space = workspace()
    if space.history is None:
        space.history = History.starting(example(FIRST))
    return space.history


def current() -> Analysis:
    """The analysis that is open."""
    return history().now.analysis


def change(start: Step, label: str = "", /, **changes: Any) -> None:
    """Open the analysis of `start` with some of its fields replaced, as one step that Undo takes back.

    Every change goes through here. All choices that still apply are carried over, and the visitor is told of the
    others. An `InputError` leaves everything as it was. Without a `label`, the step is named by what differs.
    """
    before = replace(start.analysis, positions=positions()) if "positions" in changes else start.analysis  # as drawn
    carried = carry_over(before, **changes)
    analysis, lost, notices = carried.analysis, list(carried.lost), list[str]()
    if changes.keys() & {"data", "prior"}:
        try:
            prior, notices = with_valid_size(analysis.data, analysis.prior)  # more levels need more imaginary rows
        except InputError:
            if "prior" in changes:
                raise
            prior = replace(analysis.prior, scale="proportional")
            lost.append("the chosen scale")
        analysis = replace(analysis, prior=prior)
    if not (label := label or difference(before, analysis)):
        workspace().history = history().placed(analysis.positions)  # no step, but from now on the places are fixed
        return
    warning = f"**Could not be kept** on {text.plain(label)}: {_listed(lost, 12)}. Undo takes it back." * bool(lost)
    step = replace(start, analysis=analysis, label=label, warning=warning, untouched=start.untouched and not changes)
    workspaces().move(workspace(), history().then(step))
    workspace().warn(warning)
    if carried.set_aside:
        notices.append(f"**Set aside** for as long as it does not fit: {_listed(carried.set_aside)}.")
    if carried.returned:
        notices.append(f"**Back in use:** {_listed(carried.returned)}.")
    for notice in notices:
        notify(notice)


def update(**changes: Any) -> None:
    """Replace some fields of the open analysis."""
    change(history().now, **changes)


def has_file() -> bool:
    """Whether the server still has the file that the table came from, and so can read it another way."""
    return bool(history().now.file)


def recall(name: str, question: object, answer: Callable[[], T]) -> T:
    """`answer()`, worked out again only when `question` or the table is not what it was last time."""
    derived = workspace().derived
    kept = derived.get(name)
    if kept is None or kept[0] != question:
        kept = derived[name] = question, answer()
    return kept[1]


def smallest_size(prior: Prior) -> float:
    """`smallest_iss` on the open table, which may have to refit the prior network."""
    return recall("smallest_size", (prior.at_size(1), prior.iss is None), lambda: smallest_iss(current().data, prior))


def positions() -> dict[str, tuple[float, float]]:
    """Every variable's place in every drawing."""
    analysis = current()
    placed = {name: analysis.positions[name] for name in analysis.data.variables if name in analysis.positions}
    if not placed:
        return layered_positions(analysis.data, (), analysis.rules.tiers)
    left, bottom = min(x for x, _ in placed.values()), max(y for _, y in placed.values())
    newcomers = [name for name in analysis.data.variables if name not in placed]
    placed |= {name: (left + 150 * (i % 8), bottom + 90 * (1 + i // 8)) for i, name in enumerate(newcomers)}
    return banded(placed, analysis.rules.tiers)


def settle_positions(arrows: Arrows) -> None:
    """Arrange the variables by `arrows`, unless they have places already that show the tiers. This is no step."""
    analysis = current()
    placed, tiers = dict(analysis.positions), analysis.rules.tiers
    if not placed or banded(placed, tiers) != placed:
        workspace().history = history().placed(layered_positions(analysis.data, arrows, tiers))


def memory() -> dict[str, Any]:
    """Small things that pages remember for this visitor and this table."""
    return workspace().memories[history().now.key]


def notify(message: str) -> None:
    """Show a line of Markdown for a moment, when the page is next drawn."""
    st.session_state.setdefault("notices", []).append(message)


def with_valid_size(data: Dataset, prior: Prior) -> tuple[Prior, list[str]]:
    """`prior` with an imaginary sample size that is large enough for its scale, and a notice if that is a new one."""
    smallest = smallest_iss(data, prior)
    if math.isinf(smallest):
        raise InputError(
            "With this prior, no imaginary sample size is large enough for the chosen scale. "
            "Use the proportional scale, which holds for any size."
        )
    if prior.iss is None or prior.iss > smallest:
        return prior, []
    size = min(float(f"{2 * smallest:.2g}"), LARGEST_SIZE)
    notice = (
        f"This scale needs an imaginary sample size above {text.number(smallest)}, so it is now {text.number(size)}."
    )
    return prior.at_size(size), [notice]


def _listed(choices: Iterable[str], most: int = 3) -> str:
    return text.plain(text.listing(choices, most))
