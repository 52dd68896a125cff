"""New rows, brought into the shape of a table that has been arranged."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cgapp.data.cells import listed
from cgapp.data.choices import Choices
from cgapp.data.rows.forms import joined, sorted_columns
from cgapp.data.rows.groups import subject_numbers
from cgapp.data.rows.layout import Layout, named_rows
from cgapp.data.rows.times import side_by_side
from cgapp.data.variables.decisions import first_decisions
from cgapp.errors import InputError


def shaped_like(table: pd.DataFrame, layout: Layout, choices: Choices) -> pd.DataFrame:
    """Rows as the file has them, joined or put side by side as its own were. Others stay as they are."""
    if not layout.subject or layout.subject not in table or not len(table):
        return table
    if layout.time and (layout.time not in table or not table.columns.intersection(list(layout.origins)).empty):
        return table
    subjects, nameless = subject_numbers(table[layout.subject])
    # No column is insisted on: among a few new rows, one may well have a single value.
    reading = Choices(
        keep_case=choices.keep_case, missing=choices.missing, day_first=choices.day_first, decimal=choices.decimal
    )
    kinds = first_decisions(table.drop(columns=layout.subject), reading, {})
    columns = sorted_columns(kinds, subjects)
    if not layout.time:
        once = [name for name in layout.joined if name in kinds]
        return joined(table, kinds, subjects, columns._replace(once=once))[0] if once else table
    if len(nameless):
        raise InputError(f"Column “{layout.subject}” names no subject in {named_rows(nameless)}. Fill it in.")
    varying = list(dict.fromkeys(layout.origins.values()))
    if absent := [name for name in varying if name not in kinds]:
        raise InputError(f"The table has no column {listed(absent)}. It needs every variable of the model.")
    constant = [name for tier in layout.tiers for name in tier if name in kinds and name != layout.time]
    columns = columns._replace(constant=constant, varying=varying)
    result = side_by_side(table, kinds, subjects, columns, replace(layout, remarks=()))[0]
    return result.assign(**{name: np.nan for name in layout.origins if name not in result})
