"""The boxes that put the question."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from cgapp.choices.order import outcome_of
from cgapp.data import Dataset
from cgapp.effects import Question
from cgapp.effects.question import observed_levels
from cgapp.ui import shell, state, text, widgets

_HALF = "effect_half"  # where `state.memory` holds an exposure or an outcome while the other is not chosen
_ONE_UNIT, _TWO_VALUES = "One unit more", "Two values"
_LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)


def boxes() -> Question | None:
    """The analysis's question, once both its variables are chosen."""
    analysis = state.current()
    data, question = analysis.data, analysis.question
    names = _chosen()
    with st.container(horizontal=True, vertical_alignment="bottom", key="effect_question"):
        for place, (label, hint) in enumerate(
            [("Exposure", "What you might change"), ("Outcome", "What it may affect")]
        ):
            widgets.bound(
                st.selectbox,
                label,
                key=f"effect_{label.lower()}",
                value=names[place],
                change=lambda new, place=place: _choose(place, new),  # type: ignore[misc]
                options=data.variables,
                optional=True,
                placeholder=hint,
                width=250,
            )
        if question:
            swap = shell.action(_choose, 0, question.outcome)
            st.button("Swap", icon=":material/swap_horiz:", type="tertiary", on_click=swap)
            with st.popover("What to compare", icon=":material/tune:", key="effect_options"):
                _options(data, question)
    return question


def _chosen() -> list[str | None]:
    analysis = state.current()
    if analysis.question:
        return [analysis.question.exposure, analysis.question.outcome]
    half = state.memory().get(_HALF) or [None, outcome_of(analysis.data, analysis.rules)]
    return [name if name in analysis.data.variables else None for name in half]


def _choose(place: int, name: str | None) -> None:
    """Choosing the other box's variable swaps the two. Each variable that stays keeps its levels."""
    names, earlier = _chosen(), state.current().question
    if name is not None and name == names[1 - place]:
        names[1 - place] = names[place]
    names[place] = name
    exposure, outcome = names
    if exposure is None or outcome is None:
        state.memory()[_HALF] = names
        state.update(question=None)
        return
    question = Question(exposure, outcome)
    if earlier:
        question = replace(
            question,
            compare=earlier.compare if earlier.exposure == exposure else None,
            outcome_level=earlier.outcome_level if earlier.outcome == outcome else None,
            level=earlier.level,
        )
    state.update(question=question)


def _revise(**changes: Any) -> None:
    question = state.current().question
    if question:
        state.update(question=replace(question, **changes))


def _options(data: Dataset, question: Question) -> None:
    full, exposure = question.on(data), text.plain(question.exposure)

    def compare(place: int, value: Any) -> None:
        pair = list(full.compare or ())
        if value == pair[1 - place] and question.exposure in data.levels:
            pair[1 - place] = pair[place]
        pair[place] = value
        _revise(compare=pair)

    box: dict[str, Any] = {"widget": st.number_input, "format": "%g"}
    if question.exposure in data.levels:
        box = {"widget": st.selectbox, "options": observed_levels(data, question.exposure)}
    else:
        widgets.bound(
            st.segmented_control,
            f"Change in {exposure}",
            key="effect_change",
            value=_TWO_VALUES if full.compare else _ONE_UNIT,
            change=lambda new: _revise(compare=_quartiles(data, question.exposure) if new == _TWO_VALUES else None),
            options=[_ONE_UNIT, _TWO_VALUES],
            required=True,
        )
    for place, value in enumerate(full.compare or ()):
        widgets.bound(
            label=f"From {exposure}" if place == 0 else "To",
            key=f"effect_compare_{place}_{question.exposure.encode().hex()}_{'options' in box}",
            value=value,
            change=lambda new, place=place: compare(place, new),  # type: ignore[misc]
            at="effect_options",
            **box,
        )
    if question.outcome in data.levels:
        widgets.bound(
            st.selectbox,
            f"The chance that {text.plain(question.outcome)} is",
            key="effect_outcome_level",
            value=full.outcome_level,
            change=lambda new: _revise(outcome_level=new),
            options=observed_levels(data, question.outcome),
        )
    widgets.bound(
        st.segmented_control,
        "Interval",
        key="effect_level",
        value=question.level,
        change=lambda new: _revise(level=new),
        options=sorted({*_LEVELS, question.level}),
        format_func=lambda level: f"{100 * level:g}%",
        required=True,
    )
    shell.messages("effect_options")


def _quartiles(data: Dataset, name: str) -> tuple[float, float]:
    """Or the ends of the range, where those two are the same."""
    low, high = (float(f"{end:.4g}") for end in np.nanquantile(data.at_most(5000).measurements(name), [0.25, 0.75]))
    return (low, high) if low < high else data.ranges[name]
