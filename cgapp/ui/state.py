"""The visitor's analysis. It lives outside Streamlit's session, which a refresh wipes."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from cgapp.choices import Analysis, carry_over
from cgapp.data import Dataset, examples, load
from cgapp.errors import InputError
from cgapp.formats import layered_positions
from cgapp.graph import Arrows, Constraints
from cgapp.prior import LARGEST_SIZE, Prior, smallest_iss
from cgapp.ui import text
from cgapp.ui.visitor import workspace, workspaces

T = TypeVar("T")

TRUE_NETWORK = "True network"
"""The name under which a simulated table keeps the arrows that it was drawn from."""
_UNDO_STEPS = 50


def rat_analysis() -> Analysis:
    """The rats, with the prior and constraints of Bøttcher's Table 3."""
    return Analysis(
        data=load(examples.rats(), discrete=["sex", "drug"], continuous=["w1", "w2"], name="Rats"),
        prior=Prior(iss=12, scale="bottcher", arrow_odds=1),
        rules=Constraints(forbidden=(("drug", "sex"), ("sex", "drug")), tiers=(("w1",), ("w2",))),
        positions={"sex": (-110, -70), "drug": (110, -70), "w1": (-110, 70), "w2": (110, 70)},
    )


def current() -> Analysis:
    """The analysis that is open: the rats until the visitor opens another."""
    space = workspace()
    if space.analysis is None:
        space.analysis = rat_analysis()
    return space.analysis


def update(**changes: Any) -> None:
    """Replace some of the choices. The table changes through `open_table` or `change_data`.

    A prior whose imaginary sample size is too small for its scale gets a larger one, and the visitor is told.
    """
    before = current()
    if "prior" in changes:
        changes["prior"] = _with_valid_size(changes["prior"])
    workspace().analysis = replace(before, **changes)
    for field in ("prior", "rules"):
        if changes.get(field, getattr(before, field)) != getattr(before, field):
            workspace().derived[field] = (*earlier(field)[-_UNDO_STEPS:], getattr(before, field))


def earlier(field: str) -> tuple:
    """The values that "prior" or "rules" had before, oldest first."""
    return workspace().derived.get(field, ())


def undo(field: str) -> None:
    """Take back the last change to "prior" or "rules"."""
    if steps := earlier(field):
        workspace().analysis = replace(current(), **{field: steps[-1]})
        workspace().derived[field] = steps[:-1]


def recall(name: str, question: object, answer: Callable[[], T]) -> T:
    """`answer()`, worked out again only when `question` or the table is not what it was last time."""
    derived = workspace().derived
    kept = derived.get(name)
    if kept is None or kept[0] != question:
        kept = derived[name] = question, answer()
    return kept[1]


def smallest_size(prior: Prior) -> float:
    """`smallest_iss` on the open table, which may have to refit the prior network."""
    return recall("smallest_size", replace(prior, iss=1), lambda: smallest_iss(current().data, prior))


def open_analysis(analysis: Analysis) -> None:
    """Put `analysis` in place of everything that the visitor had."""
    _replace_table(analysis)
    workspace().memory, workspace().uploads = {}, {}


def open_table(data: Dataset, **fields: Any) -> None:
    """Start on a new table, with the default for each field of `Analysis` that is not given."""
    open_analysis(Analysis(data=data, **fields))


def change_data(data: Dataset) -> None:
    """Use the same table with other column choices, keeping every other choice that still fits."""
    carried = carry_over(current(), data=data)
    analysis, lost = carried.analysis, [*carried.set_aside, *carried.lost]
    _replace_table(analysis)
    try:
        prior = _with_valid_size(analysis.prior)  # more levels need more imaginary rows
    except InputError:
        prior = replace(analysis.prior, scale="proportional")
        lost.append("the chosen scale")
    workspace().analysis = replace(analysis, prior=prior)
    if lost:
        notify(f"With these columns, {text.plain(text.listing(lost))} had to go.")


def positions() -> dict[str, tuple[float, float]]:
    """Every variable's place in every drawing."""
    analysis = current()
    placed = {name: analysis.positions[name] for name in analysis.data.variables if name in analysis.positions}
    if not placed:
        return dict(layered_positions(analysis.data, ()))
    left, bottom = min(x for x, _ in placed.values()), max(y for _, y in placed.values())
    newcomers = [name for name in analysis.data.variables if name not in placed]
    return placed | {name: (left + 150 * (i % 8), bottom + 90 * (1 + i // 8)) for i, name in enumerate(newcomers)}


def settle_positions(arrows: Arrows) -> None:
    """Arrange the variables by `arrows`, unless they have their places already. From then on each keeps its place."""
    if not current().positions:
        update(positions=layered_positions(current().data, arrows))


def memory() -> dict[str, Any]:
    """Small things that pages remember for this visitor and this table."""
    return workspace().memory


def has_file() -> bool:
    """Whether the server still has the file that the table came from, and so can read it another way."""
    return "file" in memory()


def notify(message: str) -> None:
    """Show a line of Markdown for a moment, when the page is next drawn."""
    st.session_state.setdefault("notices", []).append(message)


def _with_valid_size(prior: Prior) -> Prior:
    smallest = smallest_size(prior)
    if math.isinf(smallest):
        raise InputError(
            "With this prior, no imaginary sample size is large enough for the chosen scale. "
            "Use the proportional scale, which holds for any size."
        )
    if prior.iss > smallest:
        return prior
    size = min(float(f"{2 * smallest:.2g}"), LARGEST_SIZE)
    notify(f"This scale needs an imaginary sample size above {smallest:,.6g}, so it is now {size:,.10g}.")
    return replace(prior, iss=size)


def _replace_table(analysis: Analysis) -> None:
    space = workspace()
    workspaces().reserve(space, analysis.data)
    space.drop_results()
    space.analysis, space.derived = analysis, {}
