"""More rows for a table whose columns have been settled."""

import pandas as pd

from cgapp.data import Dataset, appended_table, load


def appended(data: Dataset, more: pd.DataFrame, name: str) -> Dataset:
    """The table of `data` with the rows of `more`, which is called `name`, below it, under the same column choices."""
    return load(appended_table(data, more), name=f"{data.name} + {name}", **data.choices)
