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
        counts = np.bincount(codes, data.counts, len(levels))[: len(levels)].astype(np.int64)
        summaries[name] = listing([f"{level} ({count:,})" for level, count in zip(levels, counts, strict=True)])
    for (name, transform), values in zip(data.encoding.transforms.items(), data.values, strict=True):
        known = ~np.isnan(values)
        numbers, weights = transform.inverse(values[known]), None if data.counts is None else data.counts[known]
        # Enough digits to tell the ends apart, even in a column far from zero; and none that are only rounding.
        places = 3 - int(np.floor(np.log10(np.ptp(numbers) or 1.0)))
        ends = np.round([numbers.min(), _median(numbers, weights), numbers.max()], places) + 0.0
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


def used_table(data: Dataset) -> pd.DataFrame:
    """The rows and columns in use, after the subject or before the counts where the table has them."""
    frame, layout = data.frame, data.layout
    if layout.counts:
        return frame.assign(**{layout.counts: data.weights if data.counts is None else data.counts})
    if layout.subject:
        return pd.concat([data.table[layout.subject].iloc[data.used].reset_index(drop=True), frame], axis=1)
    return frame


def _median(numbers: np.ndarray, counts: np.ndarray | None) -> float:
    if counts is None:
        return float(np.median(numbers))
    order, total = np.argsort(numbers), counts.sum()
    return float(numbers[order[np.searchsorted(counts[order].cumsum(), [(total + 1) // 2, total // 2 + 1])]].mean())


def arrows_table(arrows: Arrows) -> pd.DataFrame:
    """The arrows under the headings `from` and `to`, as bnlearn has them."""
    return pd.DataFrame(list(arrows), columns=["from", "to"])
