"""Choices about columns: those of one column, and carrying them all to another table."""

from collections.abc import Iterable, Mapping
from typing import Any

from cgapp.data import Dataset, revise, with_column_choice
from cgapp.errors import InputError


def column_choices(data: Dataset, name: str) -> dict[str, Any]:
    """What was chosen for one column, as `with_column_choice` takes it."""
    return {
        option: chosen[name] if isinstance(chosen, Mapping) else True
        for option, chosen in data.choices.items()
        if isinstance(chosen, list | Mapping) and name in chosen
    }


def table_choices(data: Dataset) -> dict[str, Any]:
    """What was chosen for the table as a whole, such as its sheet or decimal mark."""
    return {option: chosen for option, chosen in data.choices.items() if not isinstance(chosen, list | Mapping)}


def with_columns_of(earlier: Dataset, data: Dataset) -> tuple[Dataset, list[str]]:
    """`data` with the column choices of `earlier` wherever it has none, and the columns whose choices do not fit."""
    wanted = {
        name: chosen
        for name in earlier.table.columns
        if (chosen := column_choices(earlier, name)) and not column_choices(data, name)
    }

    def revised(base: Dataset, names: Iterable[str]) -> Dataset:
        choices = base.choices
        for name in names:
            choices = with_column_choice(choices, name, **wanted[name])
        return base if choices == base.choices else revise(base, choices)

    shared = [name for name in wanted if name in data.table.columns]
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
