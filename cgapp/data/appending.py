"""More rows below a loaded table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cgapp.data.cells import listed, spelled
from cgapp.data.dataset import Dataset
from cgapp.data.parsing.formats import ColumnFormat
from cgapp.data.variables.dummies import without_combined
from cgapp.errors import InputError


def appended_table(data: Dataset, more: pd.DataFrame) -> pd.DataFrame:
    """The table of `data` with the rows of `more` below it, to `load` under the same choices.

    New cells that the old formats cannot read, such as numbers with the other decimal mark, are an InputError.
    """
    first, layout = without_combined(data.as_read), data.layout
    if layout.counts and layout.counts not in more:
        more = more.assign(**{layout.counts: 1})
    if layout.time and (absent := [name for name in (layout.subject, layout.time) if name not in more]):
        raise InputError(f"The new rows have no column {listed(absent)}. Give a row for each visit, as the file has.")
    second = more.reindex(columns=first.columns)
    for variable, measure in data.encoding.measures.items():
        name = layout.origins.get(variable, variable)
        numbers, unreadable = measure.read(second[name])
        if np.count_nonzero(unreadable) > np.count_nonzero(~np.isnan(numbers)) / 4:
            raise InputError(measure.complaint(second[name][unreadable]))
    formats = dict.fromkeys(first.columns, ColumnFormat())
    formats |= {layout.origins.get(name, name): decision.column.format for name, decision in data.decisions.items()}
    table = pd.DataFrame({name: _stacked(first[name], second[name], formats[name]) for name in first.columns})
    table.attrs = first.attrs
    return table


def _stacked(first: pd.Series, second: pd.Series, format: ColumnFormat) -> pd.Series:
    """One column from two that may differ in type, with numbers among text spelled as that text spells them."""
    if isinstance(first.dtype, pd.CategoricalDtype):
        labels = {spelled(number): label for label, number in format.labels}
        cells = [labels.get(text, text) or None for text in map(spelled, second)]
        levels = dict.fromkeys(filter(None, [*map(spelled, first.cat.categories), *cells]))
        kind = pd.CategoricalDtype(list(levels), first.cat.ordered)
        return pd.Series([*(spelled(cell) or None for cell in first), *cells], dtype=object).astype(kind)
    if first.dtype.kind == "f" and not format.dates:
        numbers, unreadable = replace(format, missing=()).read(second)
        second = second if unreadable.any() else pd.Series(numbers)
    parts = [first, second]
    if first.dtype.kind != second.dtype.kind:
        parts = [part.map(format.write if part.dtype.kind == "f" else spelled).astype("str") for part in parts]
    return pd.concat(parts, ignore_index=True)
