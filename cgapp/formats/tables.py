"""An analysis's columns and a network's arrows as tables."""

import numpy as np
import pandas as pd

from cgapp.data import Dataset
from cgapp.graph import Arrows
from cgapp.words import listing, number


def columns_table(data: Dataset) -> pd.DataFrame:
    """One row for each column of the table: its `type`, a `summary` of the rows in use, and the `reason` for both."""
    summaries = {}
    for (name, levels), codes in zip(data.levels.items(), data.codes, strict=True):
        counts = np.bincount(codes, minlength=len(levels))
        summaries[name] = listing([f"{level} ({count:,})" for level, count in zip(levels, counts, strict=True)])
    for (name, transform), values in zip(data.encoding.transforms.items(), data.values, strict=True):
        numbers = transform.inverse(values)
        # Enough digits to tell the ends apart, even in a column far from zero; and none that are only rounding.
        places = 3 - int(np.floor(np.log10(np.ptp(numbers) or 1.0)))
        ends = np.round([numbers.min(), np.median(numbers), numbers.max()], places) + 0.0
        low, middle, high = (number(end, 12) for end in ends)
        summaries[name] = f"{low} to {high}, median {middle}"
    return pd.DataFrame(
        {
            "column": name,
            "type": "left out" if decision.kind == "ignored" else decision.kind,
            "summary": summaries.get(name, ""),
            "reason": decision.reason,
        }
        for name, decision in data.decisions.items()
    )


def arrows_table(arrows: Arrows) -> pd.DataFrame:
    """The arrows under the headings `from` and `to`, as bnlearn has them."""
    return pd.DataFrame(list(arrows), columns=["from", "to"])
