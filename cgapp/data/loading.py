"""From a file or a DataFrame to a Dataset."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cgapp.checks import checked
from cgapp.data.cells import listed
from cgapp.data.choices import LIST_OPTIONS, MAP_OPTIONS, ROW_OPTIONS, Choices, checked_choices, with_column_choice
from cgapp.data.dataset import Dataset
from cgapp.data.parsing.columns import for_columns
from cgapp.data.reading.files import Source, name_of, table_in
from cgapp.data.reading.frames import is_frame, without_empty_rows
from cgapp.data.reading.matrices import refuse_covariances
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.provenance import Provenance
from cgapp.data.rows.arranging import arranged, row_weights
from cgapp.data.rows.judging import judged
from cgapp.data.rows.layout import Layout
from cgapp.data.variables.decisions import decide
from cgapp.data.variables.dummies import with_dummies_combined
from cgapp.data.variables.encoding import Encoding
from cgapp.errors import InputError

_COLUMNS = "parsed columns"
_ARRANGED = ("arranged",)  # in the memo, where no column can be called so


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
    incomplete: str | None = None,
    counts: str | None = None,
    subject: str | bool | None = None,
    time: str | None = None,
    pairs: bool = False,
    day_first: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    charset: str | None = None,
    name: str | None = None,
) -> Dataset:
    """Read a table, type its columns, and choose its rows. `notes` on the result says what was decided.

    Parameters
    ----------
    source : a path, a file object, or a pandas, polars or Arrow table
    discrete, continuous, ignore : columns to take as they are, with no default bins or transform, or to leave out
    transform : for a continuous column "none", "normalise" or "log"
    bins : for a numeric column the number of equally full bins, or their upper ends; it becomes discrete
    merge : for a discrete column the fewest rows that a level needs; rarer ones become "(other)"
    gaps : for a column "level" (its gaps become a level, after binning if need be), "drop" (they cost their rows) or
        "keep" (their rows are used)
    incomplete : "keep" or "drop" for the rows with gaps in all other columns; None keeps them if they are over 5%
    dates : for a column of dates "number", "year", "quarter", "month" or "weekday"
    missing : for a numeric column the codes that mean "missing", such as [-999]; [] takes all as data
    keep_case : columns in which "a" and "A" are two levels
    counts : the column that says how many cases each row stands for
    subject : the column that names each row's subject, who then counts once. None finds it where that is clear, and
        False takes the rows as independent.
    time : with a subject, makes one row of each subject and one variable of each column and time; see `tiers`
    pairs : with a time, makes one row of each visit and the next instead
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
        **{"incomplete": incomplete, "counts": counts, "subject": subject, "time": time, "pairs": pairs},
        **{"day_first": day_first, "decimal": decimal},
    }
    table = without_empty_rows(table_in(source, ReadingOptions(decimal=decimal, **reading), compact=True))
    if is_frame(source) and 0 <= table.shape[1] - len(table) <= 1:
        refuse_covariances(table.itertuples(index=False))
    default_name = "table" if is_frame(source) else name_of(source)
    return _build(with_dummies_combined(table), keywords | reading, name or default_name, {})


def revise(data: Dataset, choices: Mapping[str, Any]) -> Dataset:
    """The same table under other `choices` (the keywords of `load`). Only changed columns are read again."""
    return _build(data.as_read, choices, data.name, data.cache.peek(_COLUMNS) or {})


def rearranged(data: Dataset, **rows: Any) -> Dataset:
    """The same table under other choices of `counts`, `subject`, `time` and `pairs`; those not given are unset.

    The choices for columns stay, but for the columns of one time and for the type of the new counts or subject.
    """
    choices = {option: value for option, value in data.choices.items() if option not in ROW_OPTIONS}
    for name in data.layout.origins:
        choices = with_column_choice(choices, name, **dict.fromkeys(LIST_OPTIONS + MAP_OPTIONS))
    for name in filter(None, [rows.get("counts"), rows.get("subject")]):
        choices = with_column_choice(choices, name, discrete=False, continuous=False, bins=None)
    return revise(data, choices | rows)


def _remedy(table: pd.DataFrame) -> str:
    provenance = Provenance.of(table)
    if others := [sheet for sheet in provenance.sheets if sheet != provenance.sheet]:
        return f"That is “{provenance.sheet}”; the file also has {listed(others, 12)}. Choose the one with the data."
    if provenance.form == "text" and table.shape[1] == 1:
        return "The file was read as one column. Choose what stands between its cells."
    return "Use a table with more rows, or give the columns' types."


def _memo_for(memo: dict[Any, Any], layout: Layout, choices: Choices) -> dict[Any, Any]:
    """Where to remember the columns of a table that is not the one read. Only its latest shape is kept."""
    shape = (layout, choices.missing, choices.keep_case, choices.gaps, choices.decimal, choices.day_first)
    last, own = memo.get(_ARRANGED, (None, None))
    if last != shape:
        memo[_ARRANGED] = shape, (own := {})
    return own


def _build(source: pd.DataFrame, keywords: Mapping[str, Any], name: str, memo: dict[Any, Any]) -> Dataset:
    columns = source.columns.tolist()
    # Counts can turn columns into dummies, and times make new ones.
    may_grow = bool(keywords.get("time") or keywords.get("counts"))
    table, layout = arranged(source, choices := checked_choices(keywords, columns, provisional=may_grow), memo)
    if may_grow:
        choices = checked_choices(keywords, list(dict.fromkeys([*columns, *table.columns])))
    cases = judged(table, layout, choices)
    is_as_read = table is source and not layout.counts
    decisions, used = decide(cases.table, cases.choices, memo if is_as_read else _memo_for(memo, layout, choices))
    decisions, (picked, used) = cases.completed(decisions), cases.one_of_each(used)
    encoding = Encoding(tuple(decision.rule for decision in decisions.values() if decision.rule))
    if not encoding.rules:
        reasons = " ".join(f"“{decision.name}”: {decision.reason}" for decision in list(decisions.values())[:4])
        raise InputError(f"No column can be used. {reasons} {_remedy(table)}")
    codes = np.empty((len(encoding.discrete), len(used)), np.uint8)
    values = np.empty((len(encoding.continuous), len(used)))

    def fill(item: tuple[str, np.ndarray]) -> None:
        variable, row = item
        cells = decisions[variable].cells
        cells = cells if len(picked) == len(cells) else cells.take(picked)
        row[:] = encoding.transforms[variable].forward(cells) if variable in encoding.transforms else cells

    for_columns(fill, list(zip(encoding.discrete + encoding.continuous, [*codes, *values], strict=True)), len(used))
    weights = row_weights(table, layout, used, choices.decimal)
    data = Dataset(
        encoding,
        codes,
        values,
        used,
        table,
        choices.as_keywords(),
        name,
        weights=weights,
        layout=layout,
        source=None if table is source else source,
    )
    # Each column's cells are there twice: as parsed, and as decided.
    data.cache.put(_COLUMNS, memo, 2 * sum(getattr(decision.cells, "nbytes", 0) for decision in decisions.values()))
    vars(data)["decisions"] = decisions  # fills the cached property, which would decide everything again
    return data
