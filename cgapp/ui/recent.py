"""The analyses that the server has kept for this browser."""

import time

import streamlit as st

from cgapp.ui import refusals, text
from cgapp.ui.storage import Stored
from cgapp.ui.visitor import workspace, workspaces

_MOST_OFFERED = 3


def offer() -> None:
    """In a tab in which nothing has been done yet: the latest few, to carry on with."""
    space, slot = workspace(), st.empty()
    if not space.wants_offer or space.stored_as or not (recent := workspaces().recent(space)):
        return
    with slot.container(border=True, gap="xsmall", key="recent_offer"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            more = " **Recent**, on the Data page, has the others." * (len(recent) > _MOST_OFFERED)
            st.markdown(f"**Carry on where you left off?**{more}", width="stretch")
            st.button("Not now", type="tertiary", size="small", on_click=_decline)
        for about in recent[:_MOST_OFFERED]:
            _row(about, "offer")


def menu() -> None:
    """All of them, behind a button."""
    if not (recent := workspaces().recent(workspace())):
        return
    popover = st.popover("Recent", icon=":material/history:", key="recent_menu", on_change="rerun")
    if popover.open:
        with popover, st.container(width=560, gap="xsmall", key="recent_list"):
            st.caption("The server keeps these for this browser alone. **Forget** deletes one for good.")
            for about in recent:
                _row(about, "menu")


def _row(about: Stored, place: str) -> None:
    space, key = workspace(), f"recent_{place}_{about.name}"
    is_open = space.stored_as.get(space.key) == about.name
    facts = [text.count(about.rows, "row"), text.count(about.variables, "variable"), _age(about.changed)]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=key):
        sheet = f", {text.plain(about.sheet)}" if about.sheet else ""
        st.markdown(f"**{text.plain(about.table)}**{sheet} :gray[· {' · '.join(facts)}]", width="stretch")
        if st.session_state.get(f"{key}_forget"):
            st.button("Keep", key=f"{key}_keep", size="small")
            forget = refusals.action(_forget, about.name)
            st.button("Forget for good", key=f"{key}_sure", size="small", type="primary", on_click=forget)
        else:
            reopen = refusals.action(_open, about.name)
            st.button(
                "Is open" if is_open else "Open", key=f"{key}_open", size="small", disabled=is_open, on_click=reopen
            )
            st.button("Forget", key=f"{key}_forget", size="small", type="tertiary")


def _age(changed: float) -> str:
    """Not a time of day, since the server does not know the visitor's zone."""
    seconds = time.time() - changed
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{text.count(int(seconds // length), unit)} ago"
    return "just now"


def _decline() -> None:
    workspace().wants_offer = False


def _open(name: str) -> None:
    from cgapp.ui import opening  # the offer is drawn before pandas loads

    opening.open_stored(name)
    st.session_state["recent_menu"] = False


def _forget(name: str) -> None:
    from cgapp.ui import opening

    opening.forget_stored(name)
