"""A second table, uploaded beside the one that is being analysed."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
import streamlit as st

from cgapp.data import read_table
from cgapp.ui import jobs, shell, text
from cgapp.ui.visitor import workspace


class Upload(NamedTuple):
    """`identity` stands for the table among a job's inputs."""

    identity: str
    name: str
    table: pd.DataFrame


def uploader(label: str, *, key: str, check: Callable[[pd.DataFrame], object] = len) -> Upload | None:
    """The last table that was read and passed `check`. As a job's result, it outlives a refresh, but not the visit."""
    with st.container(key=key, gap="xsmall"):
        turn = st.session_state.get(f"{key}_turn", 0)
        file = st.file_uploader(label, key=f"{key}_{turn}", on_change=shell.action(_forget_if_cleared, key, turn))
        if file is not None:

            def read(job: object) -> Upload:
                table = read_table(file)
                check(table)
                return Upload(file.file_id, file.name, table)

            return jobs.value(key, (file.file_id,), read)
        if outcome := jobs.finished(key):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f"Using **{text.plain(outcome.value.name)}**", width="content")
                st.button("Remove", key=f"{key}_remove", type="tertiary", on_click=shell.action(forget, key))
        return outcome.value if outcome else None


def forget(key: str) -> None:
    """From a callback: drop the table, and empty the uploader by giving it a new key."""
    if job := workspace().jobs.pop(key, None):
        job.cancel()
    workspace().results.pop(key, None)
    st.session_state[f"{key}_turn"] = st.session_state.get(f"{key}_turn", 0) + 1


def _forget_if_cleared(key: str, turn: int) -> None:
    if st.session_state[f"{key}_{turn}"] is None:
        forget(key)
