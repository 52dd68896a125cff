"""From a file or a DataFrame to a Dataset."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from cgapp.data.cells import spelled
from cgapp.data.columns import FEW_VALUES, Spelling, Words, understand
from cgapp.data.dataset import Dataset, encoded
from cgapp.data.encoding import Encoding, Factor, Measure


def load(
    source: Any,
    *,
    discrete: Collection[str] = (),
    continuous: Collection[str] = (),
    ignore: Collection[str] = (),
    name: str = "table",
) -> Dataset:
    """Read a table and type its columns."""
    table = source if isinstance(source, pd.DataFrame) else pd.read_csv(source, sep=None, engine="python")
    rules: list[Factor | Measure] = []
    for label in table.columns.drop(list(ignore)):
        column = understand(table[label], Spelling())
        if isinstance(column, Words):
            rules.append(Factor(label, tuple(column.labels)))
        elif label in discrete or (label not in continuous and column.shape.distinct <= FEW_VALUES):
            rules.append(Factor(label, tuple(map(spelled, sorted(table[label].dropna().unique())))))
        else:
            rules.append(Measure(label))
    return encoded(table, Encoding(tuple(rules)), name)
