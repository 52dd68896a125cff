"""A table with more rows below it."""

import numpy as np
import pandas as pd

from cgapp.data import Dataset, load
from cgapp.data.cells import spelled
from cgapp.errors import InputError


def appended(data: Dataset, more: pd.DataFrame, name: str) -> Dataset:
    """The table of `data` with the rows of `more`, which is called `name`, below it, under the same column choices."""
    first, second = data.table, more.reindex(columns=data.table.columns)
    table = pd.DataFrame({column: _stacked(first[column], second[column]) for column in first.columns})
    table.attrs = first.attrs
    apart = zip(data.encoding.encode(first), data.encoding.encode(second), strict=True)
    for together, parts in zip(data.encoding.encode(table), apart, strict=True):
        if not np.array_equal(together, np.hstack(parts), equal_nan=True):
            raise InputError(
                f"“{name}” writes its numbers or dates differently from “{data.name}”. Save both in the same way."
            )
    return load(table, name=f"{data.name} + {name}", **data.choices)


def _stacked(first: pd.Series, second: pd.Series) -> pd.Series:
    column = pd.concat([first, second], ignore_index=True)
    if not isinstance(first.dtype, pd.CategoricalDtype):
        return column
    # `concat` forgets the order of the levels unless both parts have the same ones.
    cells = column.astype("category")
    levels = dict.fromkeys(map(spelled, [*first.cat.categories, *cells.cat.categories]))
    return (
        cells.map(spelled, na_action="ignore")
        .astype(object)
        .astype(pd.CategoricalDtype(list(levels), first.cat.ordered))
    )
