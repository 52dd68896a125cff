"""Rows grouped by subject. `subjects` are the numbers 0, 1, … that `subject_numbers` gives the rows."""

import numpy as np
import pandas as pd

from cgapp.data.cells import MARKS
from cgapp.data.parsing.columns import Column
from cgapp.data.parsing.series import among, factorise
from cgapp.data.parsing.words import Words
from cgapp.data.transforms import Floats

_SCREENED_SUBJECTS = 50


def subject_numbers(series: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each row's subject, and the places of the rows that name none. Each of those is a subject of its own.

    Cells are taken as written: 99 is no code for missing here, and "a1" is not "A1".
    """
    if series.dtype.kind in "iuf":
        numbers = pd.factorize(series)[0]
    else:
        codes, texts = factorise(series)
        labels, blank = texts.to_numpy(zero_copy_only=False), among(texts, MARKS)
        if "NA" in labels and all(len(label) == 2 and label.isalpha() for label in labels[~blank]):
            blank = blank & (labels != "NA")  # Namibia
        numbers = pd.factorize(np.where(blank, None, labels)[codes])[0]
    nameless = np.flatnonzero(numbers < 0)
    numbers[nameless] = numbers.max() + 1 + np.arange(len(nameless))
    return numbers, nameless


def values_of(column: Column) -> Floats:
    """A number for each cell that is equal where the cells are, and NaN for a gap."""
    return np.where(column.codes < 0, np.nan, column.codes) if isinstance(column, Words) else column.numbers


def distinct_values(column: Column) -> int:
    return len(column.labels) if isinstance(column, Words) else column.shape.distinct


def first_rows(groups: np.ndarray, among_rows: np.ndarray) -> np.ndarray:
    """For each group, the first of its rows that the mask `among_rows` holds, or −1."""
    firsts, rows = np.full(groups.max() + 1, len(groups)), np.flatnonzero(among_rows)
    np.minimum.at(firsts, groups[rows], rows)
    return np.where(firsts == len(groups), -1, firsts)


def has_one_value_each(values: Floats, subjects: np.ndarray) -> bool:
    """Whether no subject has two different values. Gaps do not count."""
    for rows in (subjects < _SCREENED_SUBJECTS, slice(None)):
        some, theirs = values[rows], subjects[rows]
        filled = ~np.isnan(some)
        if (some != some[first_rows(theirs, filled)[theirs]])[filled].any():
            return False
    return True


def cells_at(series: pd.Series, rows: np.ndarray) -> pd.Series:
    """The cells of these rows, with a gap for −1."""
    return series.reset_index(drop=True).reindex(rows).reset_index(drop=True)
