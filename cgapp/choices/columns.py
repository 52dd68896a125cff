"""Choices about columns: those of one column, and carrying them all to another table."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from cgapp.data import Dataset, rearranged, revise, with_column_choice
from cgapp.data.choices import ROW_OPTIONS
from cgapp.errors import InputError


def column_choices(data: Dataset, name: str) -> dict[str, Any]:
    """What was chosen for one column, as `with_column_choice` takes it."""
    return {
        option: chosen[name] if isinstance(chosen, Mapping) else True
        for option, chosen in data.choices.items()
        if isinstance(chosen, list | Mapping) and name in chosen
    }


def table_choices(data: Dataset) -> dict[str, Any]:
    """How the table as a whole is read, such as its sheet or decimal mark."""
    whole = {option: chosen for option, chosen in data.choices.items() if not isinstance(chosen, list | Mapping)}
    return {option: chosen for option, chosen in whole.items() if option not in (*ROW_OPTIONS, "incomplete")}


def row_choices(data: Dataset) -> dict[str, Any]:
    """What was chosen about counts, subject and time."""
    return {option: chosen for option, chosen in data.choices.items() if option in ROW_OPTIONS}


def all_columns(data: Dataset) -> list[str]:
    """Those of the file, and those that were made for each time."""
    return list(dict.fromkeys([*data.as_read.columns, *data.table.columns]))


def with_columns_of(earlier: Dataset, data: Dataset) -> tuple[Dataset, list[str]]:
    """`data` with the column choices of `earlier` wherever it has none, and the columns whose choices do not fit.

    The counts, the subject, the time and the choice about incomplete rows go along in the same way.
    """
    misfits = []
    if (rows := row_choices(earlier)) and not row_choices(data):
        try:
            data = rearranged(data, **rows)
        except InputError:
            misfits = [name for name in rows.values() if isinstance(name, str)]
    if "incomplete" in earlier.choices and "incomplete" not in data.choices:
        with suppress(InputError):  # no row of the new table is complete
            data = revise(data, {**data.choices, "incomplete": earlier.choices["incomplete"]})
    data, unfit = _with_own_columns_of(earlier, data)
    return data, list(dict.fromkeys([*misfits, *unfit]))


def _with_own_columns_of(earlier: Dataset, data: Dataset) -> tuple[Dataset, list[str]]:
    wanted = {
        name: chosen
        for name in all_columns(earlier)
        if (chosen := column_choices(earlier, name)) and not column_choices(data, name)
    }

    def revised(base: Dataset, names: Iterable[str]) -> Dataset:
        choices = base.choices
        for name in names:
            choices = with_column_choice(choices, name, **wanted[name])
        return base if choices == base.choices else revise(base, choices)

    shared = [name for name in wanted if name in all_columns(data)]
    # A column that was left out and is now gone has nothing to lose.
    unfit = [name for name in wanted if name not in shared and name in earlier.variables]
    try:
        return revised(data, shared), unfit
    except InputError:
        for name in shared:
            try:
                data = revised(data, [name])
            except InputError:
                unfit.append(name)
        return data, unfit
