"""More rows: first they update the parameters alone, and on request they join the table."""

from dataclasses import replace

import streamlit as st

from cgapp.choices.appending import appended
from cgapp.ui import shell, state, text
from cgapp.ui.model import uploads

_KEY = "model_added"


def control() -> uploads.Upload | None:
    """The uploader, and the rows that it has taken."""
    data = state.current().data
    with st.popover("Add rows", icon=":material/add:"):
        st.caption(
            "The parameters learn from the new rows too, while the arrows and the prior stay as they are. "
            "You can then append the rows to the table, so that they count on every page and are saved with it."
        )
        return uploads.uploader("A table with the same columns", key=_KEY, check=data.new_rows)


def pending() -> uploads.Upload | None:
    """The rows that were added and are not yet part of the table."""
    return uploads.taken(_KEY)


def append_or_remove(added: uploads.Upload) -> None:
    """The two things that can become of added rows."""
    about = "The rows then count on every page and are saved with the analysis. The search starts again."
    st.button("Append to the table", on_click=shell.action(_append, added), help=about)
    st.button("Remove the added rows", type="tertiary", on_click=shell.action(uploads.forget, _KEY))


def _append(added: uploads.Upload) -> None:
    now = state.history().now
    # Without its file, since reading that again would lose the new rows.
    state.change(replace(now, file=""), data=appended(now.analysis.data, added.table, added.name))
    uploads.forget(_KEY)
    state.notify(f"The table now has {text.count(len(state.current().data.as_read), 'row')}.")
