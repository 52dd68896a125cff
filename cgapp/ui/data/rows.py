"""A preview of the table's rows."""

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.data import Dataset
from cgapp.data.cells import spelled
from cgapp.data.variables.dummies import without_combined
from cgapp.ui import text

_PREVIEW_CELLS, _PREVIEW_ROWS = 12_000, 200


def preview(data: Dataset) -> None:
    """The first rows as they were read."""
    table = without_combined(data.table)
    count = min(len(table), _PREVIEW_ROWS, max(20, _PREVIEW_CELLS // table.shape[1]))
    used = np.isin(np.arange(count), data.used[:count])
    labels = pd.Index([f"{row}{'' if flag else ' (not used)'}" for row, flag in enumerate(used, 1)])
    how = "as read" if data.source is None else "side by side" if data.layout.time else "as joined"
    st.caption(f"{'All' if count == len(data.table) else 'The first'} {text.count(count, 'row')}, {how}.")
    row_names = st.column_config.Column("Row", width=50 if used.all() else 120)
    cells = [list(map(spelled, row)) for row in table.head(count).to_numpy(object).tolist()]
    st.dataframe(pd.DataFrame(cells, labels, table.columns, dtype=object), column_config={"_index": row_names})
