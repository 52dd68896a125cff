"""The visitor's analysis. It lives outside Streamlit's session, which a refresh wipes."""

from dataclasses import replace
from typing import Any

import streamlit as st

from cgapp.data import Dataset, examples, load
from cgapp.formats import Analysis, layered_positions
from cgapp.graph import Constraints
from cgapp.prior import Prior
from cgapp.ui import text
from cgapp.ui.carrying import carried_over
from cgapp.ui.visitor import workspace, workspaces

TRUE_NETWORK = "True network"
"""The name under which a simulated table keeps the arrows that it was drawn from."""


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
    """Replace some of the choices. The table changes through `open_table` or `change_data`."""
    workspace().analysis = replace(current(), **changes)


def open_analysis(analysis: Analysis) -> None:
    """Put `analysis` in place of everything that the visitor had."""
    _replace_table(analysis)
    workspace().memory = {}


def open_table(data: Dataset, **fields: Any) -> None:
    """Start on a new table, with the default for each field of `Analysis` that is not given."""
    open_analysis(Analysis(data=data, **fields))


def change_data(data: Dataset) -> None:
    """Use the same table with other column choices, keeping every other choice that still fits."""
    analysis, lost = carried_over(current(), data)
    _replace_table(analysis)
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


def memory() -> dict[str, Any]:
    """Small things that pages remember for this visitor and this table."""
    return workspace().memory


def notify(message: str) -> None:
    """Show a line of Markdown for a moment, when the page is next drawn."""
    st.session_state.setdefault("notices", []).append(message)


def _replace_table(analysis: Analysis) -> None:
    space = workspace()
    workspaces().reserve(space, analysis.data)
    space.drop_results()
    space.analysis = analysis
