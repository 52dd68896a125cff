"""The Simulate tab: a new table, drawn from the model."""

import streamlit as st

from cgapp.formats import safe_csv
from cgapp.ui import downloads, jobs, text, widgets
from cgapp.ui.model import choosing

_MOST_CELLS, _PREVIEW_CELLS = 20_000_000, 12_000


def show(choice: choosing.Choice) -> None:
    """Only the first rows are drawn until the file is asked for."""
    variables = len(choice.model.data.variables)
    left, right = st.columns([3, 8], gap="medium")
    with left:
        rows = widgets.kept(st.number_input, "Rows", key="simulate_rows", default=1000, min_value=1, step=1000)
        about = "The same seed gives the same table."
        seed = widgets.kept(st.number_input, "Seed", key="simulate_seed", default=0, min_value=0, help=about)
        predictor = choosing.predictor(choice)
        if predictor is None:
            return
        most = _MOST_CELLS // variables
        downloads.button(
            f"Download {text.count(rows, 'row')}",
            lambda: safe_csv(predictor.sample(rows, seed)),
            "simulated.csv",
            type="primary",
            disabled=rows > most,
        )
        if rows > most:
            st.warning(
                f"A download holds up to {most:,} rows of this table. For more, repeat with other seeds, or call "
                "`model.sample` in Python."
            )
    with right:
        count = min(rows, 100, max(20, _PREVIEW_CELLS // variables))
        st.markdown(
            "Made-up rows that follow the fitted network, in the columns’ own units. "
            + f"These are the first {count}." * (count < rows)
        )
        preview = jobs.value("simulated", (predictor, count, seed), lambda job: predictor.sample(count, seed))
        if preview is not None:
            st.dataframe(preview, hide_index=True)
        st.caption(
            "Measurements keep their columns’ bounds and whole numbers. One that you set to Continuous yourself "
            "follows a plain bell curve."
        )
