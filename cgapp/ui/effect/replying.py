"""Asking which variables came before the exposure, and turning the reply into tiers."""

import streamlit as st

from cgapp.effects import Effect, placed_around
from cgapp.ui import shell, state, text
from cgapp.ui.ranking import search_again

_BEFORE, _AFTER = "Before", "After"
_MOST_LISTED = 8


def ask(found: Effect) -> None:
    """A row for each variable that matters, and two buttons that settle all that are open."""
    exposure, names = text.plain(found.question.exposure), list(found.asks or found.undecided[:_MOST_LISTED])
    still_open = [name for name in state.current().data.variables if name in found.order.open]
    keys = {name: f"effect_reply_{f'{found.question.exposure}:{name}'.encode().hex()}" for name in names}
    st.caption(
        f"What came before {exposure} may be a common cause, and is adjusted for. What came after may be part of the "
        "effect, and is not. The data cannot tell which."
    )
    with st.container(gap="xxsmall"):
        for name, key in keys.items():
            with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
                st.markdown(f"**{text.plain(name)}**", width="content")
                label = f"{text.plain(name)} came"
                st.segmented_control(label, [_BEFORE, _AFTER], key=key, label_visibility="collapsed")

    def reply(for_rest: str | None) -> None:
        own = {name: said for name, key in keys.items() if (said := st.session_state.get(key))}
        replies = dict.fromkeys(still_open, for_rest) | own
        _settle(found, *([name for name in replies if replies[name] == side] for side in (_BEFORE, _AFTER)))

    has_replies = any(st.session_state.get(key) for key in keys.values())
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Use my replies", type="primary", disabled=not has_replies, on_click=shell.action(reply, None, at="reply")
        )
        if len(still_open) > 1:
            for side in (_BEFORE, _AFTER):
                label = f"{'The rest' if has_replies else 'All'} came {side.lower()}"
                st.button(label, key=f"effect_all_{side}", on_click=shell.action(reply, side, at="reply"))
    if len(still_open) > len(names):
        st.caption(f"In all, {len(still_open)} are open: {text.plain(text.listing(still_open, 12))}.")
    shell.messages("reply")


def _settle(found: Effect, before: list[str], after: list[str]) -> None:
    question = found.question
    rules = placed_around(state.current().rules, question.exposure, question.outcome, before=before, after=after)
    sides = [f"{text.listing(names, 2)} {side}" for side, names in (("before", before), ("after", after)) if names]
    state.change(state.history().now, f"putting {' and '.join(sides)} {question.exposure}", rules=rules)
    search_again()
    state.notify("Your reply is now in the time tiers, which the Constraints page shows.")
