"""Pieces that the tabs of the Sensitivity page share."""

from typing import Any, Literal

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.analysis import Sweep
from cgapp.analysis.sizes import rounded
from cgapp.drawing.nodes import node_width
from cgapp.formats.names import network_file_name
from cgapp.graph import Arrows, equivalence_class
from cgapp.graph.differences import Differences
from cgapp.ui import downloads, graph, jobs, shell, state, text, widgets
from cgapp.ui.sizes import move_to, own_size, sized_prior
from cgapp.words import size_text, spelled

ROUND_SIZES = [rounded(digit * 10.0**power) for power in range(-2, 9) for digit in (1, 2, 5)]
EFFORTS = {"Quick": 0.1, "Thorough": 0.5, "Very thorough": 3.0}
_MOST_THUMBNAIL = 420  # pixels across a drawing whose names can still be read in a thumbnail


def wants_probabilities() -> bool:
    """Whether sweeps compute arrow probabilities: the visitor's choice, or else yes unless the table is very wide."""
    return state.memory().get("sensitivity_probabilities", len(state.current().data.variables) <= 60)


def effort() -> float:
    """The work that the search may spend under each prior."""
    return EFFORTS[state.memory().get("sensitivity_effort", "Quick")]


def start_rule(name: str, inputs: tuple) -> bool | Literal["always"]:
    """Start unasked if only this page's options changed. `inputs` begins with the prior and the constraints."""
    last = jobs.finished(name)
    return "always" if last and last.inputs[:2] == inputs[:2] else True


def current_sweep() -> Sweep | None:
    """The finished sweep, if it was made with the visitor's prior (at any size) and constraints."""
    analysis, outcome = state.current(), jobs.finished("sweep")
    if outcome is None:
        return None
    sweep = outcome.value
    matches = sweep.rules == analysis.rules and sweep.prior.at_size(1) == sized_prior().at_size(1)
    return sweep if matches else None


def network_choices() -> dict[str, Arrows]:
    """Every network that the visitor has met, by label."""
    sweep = current_sweep()
    swept = {f"Network {label} of the sweep": arrows for label, arrows in sweep.networks.items()} if sweep else {}
    return widgets.known_networks() | swept | {"Empty network": ()}


def is_small() -> bool:
    """Whether the visitor's networks fit a thumbnail."""
    places = state.positions()
    across = [x + side * node_width(name) / 2 for name, (x, _) in places.items() for side in (-1, 1)]
    return len(places) <= 8 and max(across) - min(across) <= _MOST_THUMBNAIL


def beside() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Room for a chart and a card for a network, which stands beside it if it is small, and otherwise below."""
    main, side = st.columns([5, 2], gap="medium") if is_small() else (st.container(), st.container())
    return main, side.container(border=True)


def thumbnail(arrows: Arrows, changes: Differences) -> None:
    """A still drawing with its `changes` marked."""
    graph.picture(arrows, added=changes.marks["added"], removed=changes.marks["removed"])


def caveats(notes: list[str], *, settled: bool) -> None:
    """What limits a verdict: in small print, or as a warning with a remedy if the search was too short."""
    if settled:
        if notes:
            st.caption(text.plain(" ".join(notes)))
        return
    harder = [name for name, value in EFFORTS.items() if value > effort()]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(text.plain(" ".join(notes)), icon=":material/casino:")
        if harder:
            st.button(
                "Search harder", on_click=shell.action(lambda: state.memory().update(sensitivity_effort=harder[0]))
            )


def draw(arrows: Arrows, *, key: str, changes: Differences | None = None) -> None:
    """A network with its `changes` marked, and its downloads. A small one is a still picture; a larger one zooms."""
    analysis = state.current()
    reversible = equivalence_class(analysis.data, arrows, analysis.rules).reversible
    marks: dict[str, Any] = {"added": (), "removed": ()} | (changes.marks if changes else {})
    with st.container(gap=None):
        if is_small():
            graph.picture(arrows, reversible=reversible, **marks)
            keys = {"+ added": marks["added"], "− removed": marks["removed"], "dashed: either way": reversible}
        else:
            graph.view(arrows, key=key, reversible=reversible, **marks)
            keys = {}
        with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
            if any(keys.values()):
                st.caption(text.plain(" · ".join(words for words, marked in keys.items() if marked)))
            files = downloads.network_files(
                analysis.data, arrows, state.positions(), rules=analysis.rules, reversible=reversible
            )
            label = next((name for name, each in network_choices().items() if each == arrows), "network")
            downloads.menu(network_file_name(analysis.data, label, ""), files, key=f"{key}_menu")


def adopt_button(size: float, *, key: str) -> None:
    """A button that makes `size` the visitor's imaginary sample size."""
    ours = own_size() == size
    label = f"{size_text(size)} is your size" if ours else f"Use size {size_text(size)}"
    if st.button(label, key=key, type="primary", icon=":material/check:", disabled=ours):
        move_to(size)
        state.notify(f"The prior now counts as {sized_prior().sizes.in_words()}.")
        st.rerun()


def spelled_out(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """`frame` with those columns of networks as text."""
    return frame.assign(**{column: frame[column].map(spelled).replace("", "no arrows") for column in columns})
