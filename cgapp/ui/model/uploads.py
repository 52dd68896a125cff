"""A second table, uploaded beside the one that is being analysed."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
import streamlit as st

from cgapp.data import read_table
from cgapp.ui import jobs, shell, text
from cgapp.ui.visitor import take_upload, workspace


class Upload(NamedTuple):
    """`identity` stands for the table among a job's inputs."""

    identity: str
    name: str
    table: pd.DataFrame


def uploader(label: str, *, key: str, check: Callable[[pd.DataFrame], object] = len) -> Upload | None:
    """The last table that was read and passed `check`. It stays until another analysis is opened."""
    with st.container(key=key, gap="xsmall"):
        widget = f"{key}_{st.session_state.get(f'{key}_turn', 0)}"
        st.file_uploader(label, key=widget, on_change=shell.action(_take, key, widget))
        if (file := st.session_state.get(f"{key}_file")) is not None:

            def read(job: object) -> Upload:
                file.seek(0)
                table = read_table(file)
                check(table)
                return Upload(file.file_id, file.name, table)

            outcome = jobs.result(key, (file.file_id,), read, button="Try again", auto="always")
            if outcome and outcome.fresh:
                del st.session_state[f"{key}_file"]
        if upload := taken(key):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"Using **{text.plain(upload.name)}**", width="content")
                st.button("Remove", key=f"{key}_remove", type="tertiary", on_click=shell.action(forget, key))
        return upload


def taken(key: str) -> Upload | None:
    """The table of the uploader with this key, from any page."""
    if outcome := jobs.finished(key):
        workspace().uploads[key] = outcome.value
    return workspace().uploads.get(key)


def forget(key: str) -> None:
    """From a callback: drop the table."""
    for store in (workspace().jobs, workspace().results, workspace().uploads):
        store.pop(key, None)
    st.session_state.pop(f"{key}_file", None)


def _take(key: str, widget: str) -> None:
    """Keep the file until it has been read, and empty the uploader by giving it a new key."""
    if (file := take_upload(widget)) is not None:  # a slow page may report one file twice
        st.session_state[f"{key}_file"] = file
        st.session_state[f"{key}_turn"] = st.session_state.get(f"{key}_turn", 0) + 1
