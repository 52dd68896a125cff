"""From a file or a DataFrame to a Dataset."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cgapp.checks import checked
from cgapp.data.cells import listed
from cgapp.data.choices import checked_choices
from cgapp.data.dataset import Dataset
from cgapp.data.parsing.columns import for_columns
from cgapp.data.reading.files import Source, name_of, table_in
from cgapp.data.reading.frames import is_frame, without_empty_rows
from cgapp.data.reading.matrices import refuse_covariances
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.provenance import Provenance
from cgapp.data.variables.decisions import decide
from cgapp.data.variables.dummies import with_dummies_combined
from cgapp.data.variables.encoding import Encoding
from cgapp.errors import InputError

_COLUMNS = "parsed columns"


@checked
def load(
    source: Source,
    *,
    discrete: Collection[str] = (),
    continuous: Collection[str] = (),
    ignore: Collection[str] = (),
    transform: Mapping[str, str] | None = None,
    bins: Mapping[str, int | Sequence[float]] | None = None,
    merge: Mapping[str, int] | None = None,
    gaps: Mapping[str, str] | None = None,
    dates: Mapping[str, str] | None = None,
    missing: Mapping[str, Sequence[float]] | None = None,
    keep_case: Collection[str] = (),
    day_first: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    charset: str | None = None,
    name: str | None = None,
) -> Dataset:
    """Read a table, type its columns, and keep its complete rows. `notes` on the result says what was decided.

    Parameters
    ----------
    source : a path, a file object, or a pandas, polars or Arrow table
    discrete, continuous, ignore : columns to take as they are, with no default bins or transform, or to leave out
    transform : for a continuous column "none", "normalise" or "log"
    bins : for a numeric column the number of equally full bins, or their upper ends; it becomes discrete
    merge : for a discrete column the fewest rows that a level needs; rarer ones become "(other)"
    gaps : for a column "level" (its gaps become a level, after binning if need be) or "drop" (they cost their rows)
    dates : for a column of dates "number", "year", "quarter", "month" or "weekday"
    missing : for a numeric column the codes that mean "missing", such as [-999]; [] takes all as data
    keep_case : columns in which "a" and "A" are two levels
    day_first, decimal : the order in 01/02/2024, and "." or ","; None goes by the cells
    sheet, header, separator, charset : the sheet or R data frame; the header's row from 1, or 0 for none; the
        character between cells; the character set. None goes by the file.
    name : what to call the table; None takes the file's name

    >>> from cgapp.data.examples import rats
    >>> load(rats()).discrete
    ('sex', 'drug')
    """
    reading: dict[str, Any] = {"sheet": sheet, "header": header, "separator": separator, "charset": charset}
    keywords = {
        **{"discrete": discrete, "continuous": continuous, "ignore": ignore, "keep_case": keep_case},
        **{"transform": transform, "bins": bins, "merge": merge, "gaps": gaps, "dates": dates, "missing": missing},
        **{"day_first": day_first, "decimal": decimal},
    }
    table = without_empty_rows(table_in(source, ReadingOptions(decimal=decimal, **reading), compact=True))
    if is_frame(source) and 0 <= table.shape[1] - len(table) <= 1:
        refuse_covariances(table.itertuples(index=False))
    default_name = "table" if is_frame(source) else name_of(source)
    return _build(with_dummies_combined(table), keywords | reading, name or default_name, {})


def revise(data: Dataset, choices: Mapping[str, Any]) -> Dataset:
    """The same table under other `choices` (the keywords of `load`). Only changed columns are read again."""
    return _build(data.table, choices, data.name, data.cache.peek(_COLUMNS) or {})


def _remedy(table: pd.DataFrame) -> str:
    provenance = Provenance.of(table)
    if others := [sheet for sheet in provenance.sheets if sheet != provenance.sheet]:
        return f"That is “{provenance.sheet}”; the file also has {listed(others, 12)}. Choose the one with the data."
    if provenance.form == "text" and table.shape[1] == 1:
        return "The file was read as one column. Choose what stands between its cells."
    return "Use a table with more rows, or give the columns' types."


def _build(table: pd.DataFrame, keywords: Mapping[str, Any], name: str, memo: dict[Any, Any]) -> Dataset:
    choices = checked_choices(keywords, table.columns.tolist())
    decisions, used = decide(table, choices, memo)
    encoding = Encoding(tuple(decision.rule for decision in decisions.values() if decision.rule))
    if not encoding.rules:
        reasons = " ".join(f"“{decision.name}”: {decision.reason}" for decision in list(decisions.values())[:4])
        raise InputError(f"No column can be used. {reasons} {_remedy(table)}")
    codes = np.empty((len(encoding.discrete), len(used)), np.uint8)
    values = np.empty((len(encoding.continuous), len(used)))

    def fill(item: tuple[str, np.ndarray]) -> None:
        variable, row = item
        cells = decisions[variable].cells
        cells = cells if len(used) == len(cells) else cells.take(used)
        row[:] = encoding.transforms[variable].forward(cells) if variable in encoding.transforms else cells

    for_columns(fill, list(zip(encoding.discrete + encoding.continuous, [*codes, *values], strict=True)), len(used))
    data = Dataset(encoding, codes, values, used, table, choices.as_keywords(), name)
    # Each column's cells are there twice: as parsed, and as decided.
    data.cache.put(_COLUMNS, memo, 2 * sum(getattr(decision.cells, "nbytes", 0) for decision in decisions.values()))
    vars(data)["decisions"] = decisions  # fills the cached property, which would decide everything again
    return data
