"""The offer to bin a measurement, wherever a pair cannot be examined."""

from collections.abc import Iterable

import streamlit as st

from cgapp.ui import shell, state, text
from cgapp.ui.data.changes import DEFAULT_BINS, set_bins

_MOST_BUTTONS = 8


def offer_binning(pairs: Iterable[tuple[str, str]], *, key: str) -> None:
    """A button for each continuous variable among the (continuous, discrete) `pairs`, which makes it discrete."""
    names = list(dict.fromkeys(continuous for continuous, _ in pairs))
    if not names:
        return
    explanation = (
        f"Cuts it into {DEFAULT_BINS} ranges with equal numbers of rows. It is then discrete, and may be a parent "
        "of a discrete variable. The Data page changes or undoes this."
    )
    for place, name in enumerate(names[:_MOST_BUTTONS]):
        action = shell.action(_bin, name)
        label = f"Bin {text.plain(name)}"
        st.button(label, key=f"{key}_bin_{place}", icon=":material/bar_chart:", help=explanation, on_click=action)
    if len(names) > _MOST_BUTTONS:
        st.caption(f"The Data page can bin the other {len(names) - _MOST_BUTTONS:,}.", width="content")


def _bin(name: str) -> None:
    set_bins(name, DEFAULT_BINS)
    levels = state.current().data.levels[name]
    state.notify(f"{text.plain(name)} is now discrete: {text.plain('; '.join(levels))}.")
