"""From a grid of texts, as a text file or a sheet gives it, to a table with names and numeric columns."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import ROW_NAMES, listed, spelled, unique_names
from cgapp.data.reading.layout import Layout, Row, find_layout
from cgapp.data.reading.provenance import Provenance
from cgapp.errors import InputError
from cgapp.words import counted
from cgapp.workers import parallel_map

HEAD, _TAIL = 80, 40
PLAIN_MARKS = ["", "NA", "?", "."]
# Numbers that only one decimal mark can explain, and those that either can.
_EVIDENCE = {
    mark: re.compile(
        rf"[-+]?(\d*\{mark}(\d{{1,2}}|\d{{4,}})|(0|\d{{4,}})\{mark}\d+|[\d{other} ]+[{other} ]\d{{3}}\{mark}\d+)"
    )
    for mark, other in (".,", ",.")
}
_EITHER = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}\{mark}\d{{3}}") for mark in ".,"}


@dataclass(frozen=True)
class Bulk:
    """The middle of a large file, which belongs before row `place` of a grid that holds only its two ends.

    `read` gets a type for each column and the decimal mark, so that numbers need never be kept as text.
    """

    place: int
    read: Callable[[list[pa.DataType], str], pa.Table]


def table_from_grid(
    grid: pa.Table,
    form: str,
    header: int | None,
    decimal: str | None,
    separator: str | None = None,
    bulk: Bulk | None = None,
) -> pd.DataFrame:
    """The table inside a grid of strings. A column of plain numbers becomes floats; any other stays text."""
    short = grid.num_rows <= HEAD + _TAIL
    head = _rows(grid if short else grid.slice(0, HEAD))
    tail = head if short else _rows(grid.slice(grid.num_rows - _TAIL))
    if not any(map(any, head + tail)):
        raise InputError("The file holds no table. Check that you chose the right file.")
    if header is not None and not 0 <= header <= len(head):
        raise InputError(f"The header cannot be in row {header}. Give a row from 1 to {len(head)}, or 0 for none.")
    layout = find_layout(head, tail, header)
    headers = [""] * grid.num_columns if layout.header is None else list(head[layout.header])
    provenance = _provenance(form, layout, head, tail, None if decimal else separator)
    mark = decimal or provenance.decimal
    body = grid.slice(layout.first, max(0, grid.num_rows - layout.first - layout.notes))
    pieces = [body]
    if bulk:
        types = [pa.string() if _floats(column, mark) is None else pa.float64() for column in body.columns]
        split = bulk.place - layout.first
        pieces = [body.slice(0, split), bulk.read(types, mark or "."), body.slice(split)]
    if form == "text" and layout.header is not None:
        _refuse_long_rows(pieces, headers, layout.first)
    pieces = [_without_rows(_without_rows(piece, [""] * len(headers)), headers) for piece in pieces]
    columns = [[piece.column(place) for piece in pieces] for place in range(len(headers))]
    kept = [
        place for place, name in enumerate(headers) if name or not all(_equals(c, "").all() for c in columns[place])
    ]
    if not sum(map(len, pieces)) or not kept:
        raise InputError("The table has a header but no rows of data. Check that the whole file was saved.")
    if layout.header is not None:
        headers[kept[0]] = headers[kept[0]] or ROW_NAMES
    names = unique_names(headers[place] for place in kept)
    typed = parallel_map(lambda place: _typed(columns[place], mark), kept)
    return provenance.attach(pd.DataFrame(dict(zip(names, typed, strict=True)), copy=False))


def _provenance(form: str, layout: Layout, head: list[Row], tail: list[Row], separator: str | None) -> Provenance:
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
    decimal = evident_decimal(cells)
    # Semicolons part the cells where the comma is the decimal mark, so there it comes first.
    for mark, word in ((",", "comma"), (".", "point")) if separator == ";" else ((".", "point"),):
        if decimal is None and (either := min(filter(_EITHER[mark].fullmatch, cells), default=None)):
            decimal = mark
            if separator == ";":
                doubts["decimal"] = f"“{either}” was read with a decimal {word}; the {word} could separate thousands."
    return Provenance(form, remarks, doubts, decimal=decimal)


def _rows(grid: pa.Table) -> list[Row]:
    return [list(map(spelled, row)) for row in zip(*(column.to_pylist() for column in grid.columns), strict=True)]


def _equals(column: pa.ChunkedArray, text: str) -> np.ndarray:
    if column.type == pa.float64():
        return np.zeros(len(column), bool) if text or not column.null_count else column.is_null().to_numpy()
    return pc.equal(pc.ascii_trim_whitespace(column), text).to_numpy()


def _without_rows(body: pa.Table, cells: Row) -> pa.Table:
    """Without the rows that equal `cells`: empty ones, or the header again where files were joined."""
    # Numbers first: they rule out nearly every row at no cost.
    first, *others = sorted(range(len(cells)), key=lambda place: body.column(place).type != pa.float64())
    suspects = _equals(body.column(first), cells[first])
    for place in others:
        if suspects.any():
            suspects[np.flatnonzero(suspects)] = _equals(body.column(place).filter(suspects), cells[place])
    return body.filter(~suspects) if suspects.any() else body


def _refuse_long_rows(pieces: list[pa.Table], headers: Row, first: int) -> None:
    """A few rows that run past the header have a separator inside a cell, and their values are out of place."""
    width = max((place + 1 for place, name in enumerate(headers) if name), default=len(headers))
    if width < len(headers):
        filled = ~np.concatenate([_equals(piece.column(width), "") for piece in pieces])
        if 0 < filled.sum() < len(filled) / 2:
            raise long_row_error(first + int(filled.argmax()) + 1)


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


def _typed(pieces: list[pa.ChunkedArray], decimal: str | None) -> pd.Series:
    numbers = []
    for piece in pieces:
        # The first few cells settle it for a column of words.
        floats = None if _floats(piece.slice(0, 64), decimal) is None else _floats(piece, decimal)
        if floats is None:
            return pd.Series(pa.chunked_array([chunk for p in pieces for chunk in p.chunks], piece.type), dtype="str")
        numbers += floats.chunks
    return pd.Series(pa.chunked_array(numbers, pa.float64()).to_numpy(), copy=False)


def _floats(texts: pa.ChunkedArray, decimal: str | None) -> pa.ChunkedArray | None:
    """The column as floats, or None unless every cell is a plain number or a plain mark for missing."""
    if texts.type == pa.float64():
        return texts
    texts = pc.ascii_trim_whitespace(texts)
    texts = pc.if_else(pc.is_in(texts, pa.array(PLAIN_MARKS)), None, texts)
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "_"), ",", ".")
    try:
        return pc.cast(texts, pa.float64())
    except pa.ArrowInvalid:
        return None
