"""What every page shows of the history: Undo and Redo, the choices set aside, and notices of what is gone."""

import streamlit as st

from cgapp.ui import refusals, text
from cgapp.ui.history import Step
from cgapp.ui.visitor import workspace, workspaces

_MOST_LISTED = 20


def buttons() -> None:
    """Undo and Redo, each with the change that it stands for."""
    history = workspace().history
    with st.container(horizontal=True, wrap=False, gap="xsmall", horizontal_alignment="right", key="history"):
        _set_aside()
        _button("Undo", history.now if history and history.past else None)
        _button("Redo", history.future[0] if history and history.future else None)


def notices() -> None:
    """Each stays until it is dismissed."""
    slot = st.empty()  # always there, so that what follows keeps its place
    if not workspace().notices:
        return
    with slot.container(gap="xsmall"):
        for notice in workspace().notices:
            key = f"notice_{abs(hash(notice))}"
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"alert_{key}"):
                st.warning(notice, icon=":material/warning:")
                st.button("Dismiss", key=key, on_click=workspace().dismiss, args=(notice,))


def _button(verb: str, step: Step | None) -> None:
    label = f"**{verb}** {text.plain(step.label)}" if step else f"**{verb}**"
    st.button(
        label,
        key=verb.lower(),
        icon=f":material/{verb.lower()}:",
        size="small",
        wrap=False,
        disabled=step is None,
        on_click=refusals.action(_undo if verb == "Undo" else _redo),
    )


def _undo() -> None:
    space = workspace()
    if history := space.history:
        workspaces().move(space, history.undone())
        space.dismiss(history.now.warning)


def _redo() -> None:
    space = workspace()
    if history := space.history:
        workspaces().move(space, history := history.redone())
        space.warn(history.now.warning)


def _set_aside() -> None:
    history, slot = workspace().history, st.empty()
    analysis = history and history.now.analysis
    if not analysis or not (choices := analysis.aside.in_words(analysis.data.variables)):
        return
    with slot.popover(f"{len(choices):,} set aside", type="tertiary", size="small", icon=":material/inventory_2:"):
        st.caption(
            "These do not count now. Each returns when its columns, and for parameters its parents, are as before."
        )
        lines = [f"- {text.plain(choice)}" for choice in choices[:_MOST_LISTED]]
        st.markdown("\n".join(lines + [f"- {len(choices) - len(lines):,} more"] * (len(choices) > len(lines))))
        st.button("Discard them", on_click=refusals.action(_discard))


def _discard() -> None:
    from cgapp.choices import Aside  # the heading is drawn before pandas loads
    from cgapp.ui import state

    state.update(aside=Aside())
