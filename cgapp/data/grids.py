"""From a grid of texts, as a text file or a sheet gives it, to a table with names and numeric columns."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import ROW_NAMES, counted, listed, spelled, unique_names
from cgapp.data.layout import Row, find_layout
from cgapp.data.provenance import Provenance
from cgapp.errors import InputError
from cgapp.workers import parallel_map

_HEAD, _TAIL = 80, 40
_PLAIN_MARKS = pa.array(["", "NA", "?", "."])
# Numbers that only one decimal mark can explain, and those that either can.
_EVIDENCE = {
    mark: re.compile(
        rf"[-+]?(\d*\{mark}(\d{{1,2}}|\d{{4,}})|(0|\d{{4,}})\{mark}\d+|[\d{other} ]+[{other} ]\d{{3}}\{mark}\d+)"
    )
    for mark, other in (".,", ",.")
}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


def table_from_grid(
    grid: pa.Table, form: str, header: int | None, decimal: str | None, separator: str | None = None
) -> pd.DataFrame:
    """The table inside a grid of strings. A column of plain numbers becomes floats; any other stays text."""
    short = grid.num_rows <= _HEAD + _TAIL
    head = _rows(grid if short else grid.slice(0, _HEAD))
    tail = head if short else _rows(grid.slice(grid.num_rows - _TAIL))
    if not any(map(any, head + tail)):
        raise InputError("The file holds no table. Check that you chose the right file.")
    if header is not None and not 0 <= header <= len(head):
        raise InputError(f"The header cannot be in row {header}. Give a row from 1 to {len(head)}, or 0 for none.")
    layout = find_layout(head, tail, header)
    headers = [""] * grid.num_columns if layout.header is None else list(head[layout.header])
    body = grid.slice(layout.first, max(0, grid.num_rows - layout.first - layout.notes))
    if form == "text" and layout.header is not None:
        _refuse_long_rows(body, headers, layout.first)
    body = _without_rows(_without_rows(body, [""] * len(headers)), headers)
    kept = [place for place, name in enumerate(headers) if name or _filled(body.column(place)).any()]
    if not body.num_rows or not kept:
        raise InputError("The table has a header but no rows of data. Check that the whole file was saved.")
    if layout.header is not None:
        headers[kept[0]] = headers[kept[0]] or ROW_NAMES

    remarks, doubts = [], {}
    above = [row for index, row in enumerate(head[: layout.first]) if index != layout.header]
    for rows, where in ((above, "above"), (tail[len(tail) - layout.notes :], "below")):
        texts = [" ".join(filter(None, row)) for row in rows if any(row)]
        if texts:
            remarks.append(f"Skipped {counted(len(texts), 'row')} {where} the data: {listed(texts, 2)}.")
    if not layout.sure and layout.header is None:
        doubts["header"] = "The first row looks like data, so the columns were numbered; it could be a header."
    elif not layout.sure:
        doubts["header"] = "The first row was read as the header, although it holds numbers; it could be data."
    cells = {cell for row in head + tail for cell in row}
    likely = evident_decimal(cells)
    if likely is None and (either := min(filter(_EITHER.fullmatch, cells), default=None)):
        likely = "."
        if separator == ";" and not decimal:
            doubts["decimal"] = f"“{either}” was read with a decimal point; the point could separate thousands."
    columns = parallel_map(lambda place: _typed(body.column(place), decimal or likely), kept)
    table = pd.DataFrame(dict(zip(unique_names(headers[place] for place in kept), columns, strict=True)), copy=False)
    return Provenance(form, remarks, doubts, decimal=likely).attach(table)


def _rows(grid: pa.Table) -> list[Row]:
    return [list(map(spelled, row)) for row in zip(*(column.to_pylist() for column in grid.columns), strict=True)]


def _filled(column: pa.ChunkedArray) -> np.ndarray:
    return pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy()


def _without_rows(body: pa.Table, cells: Row) -> pa.Table:
    """Without the rows that equal `cells`: empty ones, or the header again where files were joined."""
    suspects = np.arange(body.num_rows)
    for place, cell in enumerate(cells):
        column = body.column(place) if len(suspects) == body.num_rows else body.column(place).take(suspects)
        suspects = suspects[pc.equal(pc.utf8_trim_whitespace(column), cell).to_numpy()]
        if not len(suspects):
            return body
    keep = np.ones(body.num_rows, bool)
    keep[suspects] = False
    return body.filter(keep)


def _refuse_long_rows(body: pa.Table, headers: Row, first: int) -> None:
    """A few rows that run past the header have a separator inside a cell, and their values are out of place."""
    width = max((place + 1 for place, name in enumerate(headers) if name), default=len(headers))
    if width < len(headers):
        rows = np.flatnonzero(_filled(body.column(width)))
        if 0 < len(rows) < body.num_rows / 2:
            raise long_row_error(first + int(rows[0]) + 1)


def long_row_error(row: int) -> InputError:
    return InputError(
        f"Row {row} of the file has more cells than the header has names. "
        "Put quotes around a cell that contains the separator, or name the extra column."
    )


def evident_decimal(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of these texts show beyond doubt."""
    distinct = set(cells)
    points, commas = (sum(bool(_EVIDENCE[mark].fullmatch(cell)) for cell in distinct) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def _typed(column: pa.ChunkedArray, decimal: str | None) -> pd.Series:
    try:
        _floats(column.slice(0, 64), decimal)  # fails at once on a column of words
        return pd.Series(_floats(column, decimal).to_numpy(), copy=False)
    except pa.ArrowInvalid:
        return pd.Series(column, dtype="str")


def _floats(texts: pa.ChunkedArray, decimal: str | None) -> pa.ChunkedArray:
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "_"), ",", ".")
    try:
        return pc.cast(texts, pa.float64())
    except pa.ArrowInvalid:
        texts = pc.ascii_trim_whitespace(texts)
        return pc.cast(pc.if_else(pc.is_in(texts, _PLAIN_MARKS), None, texts), pa.float64())
