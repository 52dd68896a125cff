"""Tables as CSV that a spreadsheet opens without running anything."""

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

from cgapp.checks import checked

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# Numbers in any country's spelling, and the dashes that mark a gap, are no formulas.
_NUMBER = re.compile(r"\s*[+-]?[$€£]?[.,]?\d[\d.,' ]*([eE][+-]?\d+)? ?[%€]?|--?")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside quotes.
_SPLIT_FORMULA = re.compile(r"([;\t\r\n][\s\"]*)(?=[=+\-@])")


@checked
def safe_csv(frame: pd.DataFrame, *, index: bool | None = None) -> bytes:
    """`frame` as CSV in UTF-8, with the byte-order mark that Excel needs.

    Text that a spreadsheet would take for a formula gets a leading apostrophe, which `load` and `predict` take
    off again; numbers stay as they are. With
    `index=None`, row labels are written unless they are unnamed whole numbers.
    """
    if index is None:
        index = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    header: list[object] = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
    columns = [frame.iloc[:, place].array for place in range(frame.shape[1])]
    if index:
        header = [*(name or "" for name in frame.index.names), *header]
        columns = [frame.index.get_level_values(level).array for level in range(frame.index.nlevels)] + columns
    table = pd.DataFrame({place: _defused(pd.Series(column)) for place, column in enumerate(columns)})
    text = table.to_csv(index=False, header=[str(_as_text(name)) for name in header], lineterminator="\r\n")
    return text.encode("utf-8-sig")


def _as_text(cell: object) -> object:
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    return ("'" if _FORMULA.match(cell) else "") + _SPLIT_FORMULA.sub(r"\1'", cell)


def _defused(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "f" and (column.abs().dropna() < 2**53).all() and (column.dropna() % 1 == 0).all():
        return column.astype("Int64")  # whole numbers that are floats only for their gaps
    return column if is_numeric_dtype(column) else column.map(_as_text, na_action="ignore")
