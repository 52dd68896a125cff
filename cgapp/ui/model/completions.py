"""Several random completions of a table, as a download for multiple imputation."""

import pandas as pd
import streamlit as st

from cgapp.data.cells import unique_names
from cgapp.formats import safe_csv
from cgapp.model import Predictor
from cgapp.ui import downloads, text, widgets

_MOST_COPIES, _MOST_CELLS = 100, 20_000_000


def offer(predictor: Predictor, table: pd.DataFrame) -> None:
    """Nothing is drawn until the file is asked for."""
    st.markdown(
        "For **multiple imputation**, take several copies of the table with random values in the gaps. "
        "Analyse each copy on its own, and pool the results by Rubin’s rules."
    )
    with st.container(horizontal=True, vertical_alignment="bottom", key="completions"):
        copies = {"default": 5, "min_value": 1, "max_value": _MOST_COPIES, "width": 140}
        count = widgets.kept(st.number_input, "Completions", key="completions_count", **copies)
        seeds = {"default": 0, "min_value": 0, "width": 140, "help": "The same seed gives the same values."}
        seed = widgets.kept(st.number_input, "Seed", key="completions_seed", **seeds)
        is_too_large = count * table.size > _MOST_CELLS
        downloads.button(
            f"Download {text.count(count, 'completion')}",
            lambda: safe_csv(stacked(predictor, table, count, seed)),
            "completions.csv",
            disabled=is_too_large,
        )
    if is_too_large:
        st.warning(f"A download holds up to {_MOST_CELLS:,} cells. Take fewer, or call `model.fill_in` in Python.")


def stacked(predictor: Predictor, table: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """The copies below one another, after a column with the number of each."""
    copies = predictor.fill_in(table, details=True, completions=count, seed=seed)
    numbers = copies.index.get_level_values("completion")
    copies.insert(0, unique_names([*copies.columns, "completion"])[-1], numbers)
    return copies.reset_index(drop=True)
