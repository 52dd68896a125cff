"""From a grid of texts, as a text file or a sheet gives it, to a table with names."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import ROW_NAMES, listed, plain_floats, spelled, unique_names
from cgapp.data.reading.layout import Layout, Row, find_layout
from cgapp.data.reading.matrices import is_about_square, refuse_covariances
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.provenance import Provenance
from cgapp.errors import InputError
from cgapp.words import counted

HEAD, TAIL = 80, 40
"""The rows at each end of a grid in which titles, headers and notes are looked for."""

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

    `read` gets the grid's rows of data and the decimal mark. It may give some columns as floats.
    """

    place: int
    read: Callable[[pa.Table, str], pa.Table]


def table_from_grid(
    grid: pa.Table,
    form: str,
    options: ReadingOptions,
    *,
    numeric: Mapping[int, str] | None = None,
    bulk: Bulk | None = None,
) -> pd.DataFrame:
    """The table inside a grid of strings.

    Its cells stay text. The exception is `numeric`: by place, the columns that the file held as numbers, each
    with the decimal mark that spells them in the grid.
    """
    short = grid.num_rows <= HEAD + TAIL
    head = _rows(grid if short else grid.slice(0, HEAD))
    tail = head if short else _rows(grid.slice(grid.num_rows - TAIL))
    if not any(map(any, head + tail)):
        raise InputError("The file holds no table. Check that you chose the right file.")
    if options.header is not None and options.header > len(head):
        raise InputError(
            f"The header cannot be in row {options.header}. Give a row from 1 to {len(head)}, or 0 for none."
        )
    if is_about_square(grid.num_rows, next(filter(any, reversed(tail)), [])):
        refuse_covariances(head if short else _rows(grid))
    layout = find_layout(head, tail, options.header)
    headers = [""] * grid.num_columns if layout.header is None else list(head[layout.header])
    subheaders = [] if layout.header is None else head[layout.header + 1 : layout.first]
    provenance = _provenance(form, layout, head, tail, None if options.decimal else options.separator)
    body = grid.slice(layout.first, max(0, grid.num_rows - layout.first - layout.notes))
    if bulk:
        body = _with_bulk(body, bulk, layout.first, options.decimal or provenance.decimal or ".")
    if form == "text" and layout.header is not None:
        _refuse_long_rows(body, [any(cells) for cells in zip(headers, *subheaders, strict=True)], layout.first)
    if (repeats := _repeated_headers(body, headers, layout)).any():
        body = body.filter(~repeats)
        provenance.remarks.append(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header among the rows.")
    kept = [place for place, name in enumerate(headers) if name or not _equals(body.column(place), "").all()]
    if not body.num_rows or not kept:
        raise InputError("The table has a header but no rows of data. Check that the whole file was saved.")
    below = subheaders[0] if subheaders else [""] * len(headers)
    headers = [name or second for name, second in zip(headers, below, strict=True)]
    if layout.header is not None:
        headers[kept[0]] = headers[kept[0]] or ROW_NAMES
    columns = {}
    for name, place in zip(unique_names(headers[place] for place in kept), kept, strict=True):
        cells = body.column(place)
        if numeric and place in numeric and (floats := plain_floats(cells, numeric[place])) is not None:
            cells = floats
        columns[name] = cells.to_numpy() if cells.type == pa.float64() else pd.array(cells, "str")
        if below[place] != name and below[place] and below.count(below[place]) == 1:
            provenance.labels[name] = below[place]
    return provenance.attach(pd.DataFrame(columns, copy=False))


def _with_bulk(ends: pa.Table, bulk: Bulk, first: int, decimal: str) -> pa.Table:
    middle = bulk.read(ends, decimal)
    for place, kind in enumerate(middle.schema.types):
        if kind == pa.float64():
            ends = ends.set_column(place, str(place), plain_floats(ends.column(place), decimal))
    return pa.concat_tables([ends.slice(0, bulk.place - first), middle, ends.slice(bulk.place - first)])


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
        doubts["header"] = "The first row was read as the header, although it looks like the others; it could be data."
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
        return column.is_null().to_numpy() & (not text)
    return pc.equal(pc.ascii_trim_whitespace(column), text).to_numpy()


def _repeated_headers(body: pa.Table, headers: Row, layout: Layout) -> np.ndarray:
    """The rows that repeat the header, as where files were joined. Rows that could also be cases are not among them."""
    repeats = np.zeros(body.num_rows, bool)
    if layout.header is None or any(kind == pa.float64() for kind in body.schema.types):
        return repeats
    rows = np.flatnonzero(_equals(body.column(0), headers[0]))
    for place in range(1, len(headers)):
        if len(rows):
            rows = rows[_equals(body.column(place).take(rows), headers[place])]
    named = [place for place, name in enumerate(headers) if name]
    # Under the header "A,B", a row "A,B" is a case like any other if A and B are also among the answers.
    if len(rows) and (
        layout.names_numbers
        or (
            len(rows) <= 1 + body.num_rows / 20
            and all(_equals(body.column(place), headers[place]).sum() == len(rows) for place in named)
        )
    ):
        repeats[rows] = True
    return repeats


def _refuse_long_rows(body: pa.Table, named: list[bool], first: int) -> None:
    """A few rows that run past the header have a separator inside a cell, and their values are out of place."""
    width = max((place + 1 for place, flag in enumerate(named) if flag), default=len(named))
    if width < len(named):
        filled = ~_equals(body.column(width), "")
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
