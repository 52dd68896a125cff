"""Saving the analysis to a file, and opening one."""

import streamlit as st

from cgapp import formats
from cgapp.formats.names import file_stem
from cgapp.formats.saved import SUFFIX
from cgapp.ui import downloads, opening, shell, state, text
from cgapp.ui.model import adding
from cgapp.ui.visitor import take_upload


def save_button() -> None:
    """Download the analysis as it stands, once it is clear whether rows added on the Model page belong to it."""
    analysis, added = state.current(), adding.pending()
    if added:
        st.markdown(
            f"To save, first append or remove the {text.count(len(added.table), 'row')} added on the Model page."
        )
        adding.append_or_remove(added)
        return
    downloads.button(
        "Save the analysis",
        lambda: formats.save_analysis(analysis),
        file_stem(analysis.data) + SUFFIX,
        mime="application/octet-stream",
        type="primary",
        icon=":material/save:",
    )


def open_control() -> None:
    """Upload a saved analysis, which takes the place of the open one only if all of it can be read."""
    # A new key empties the uploader, so that the same file can be opened again.
    turn = st.session_state.get("open_analysis_turn", 0)
    key = f"open_analysis_{turn}"

    def open_file() -> None:
        st.session_state["open_analysis_turn"] = turn + 1
        if (file := take_upload(key)) is not None:
            opening.open_saved(file.getvalue(), file.name)
            state.notify(f"Opened {text.plain(file.name)}.")

    st.file_uploader(
        "Open a saved analysis",
        type=SUFFIX,
        key=key,
        on_change=shell.action(open_file, at="open_analysis"),
        label_visibility="collapsed",
    )
    shell.messages("open_analysis")
