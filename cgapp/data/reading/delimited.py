"""Text files: cells between commas, semicolons, tabs, bars or spaces."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from cgapp.data.cells import MAX_LEVELS, PLAIN_MARKS, plain_floats
from cgapp.data.reading.grids import HEAD, TAIL, Bulk, long_row_error, table_from_grid
from cgapp.data.reading.limits import check_size
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.separators import aligned_spans, find_separator, split_lines
from cgapp.errors import InputError

_SAMPLE_CHARACTERS, _SAMPLE_LINES = 400_000, 120
_END_BYTES = 100_000
_BLOCK = 1 << 17
LARGE_BYTES = 10 * _END_BYTES
_HINT = re.compile(r'"?sep=(.)"?\r?\n')


def decode(content: bytes, charset: str | None = None) -> str:
    """Bytes as text: by `charset` if given, else by a byte-order mark, as UTF-8 or as Windows-1252."""
    from bs4 import UnicodeDammit

    known = [charset] if charset else []
    return UnicodeDammit(content, known, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(content: pa.Buffer, options: ReadingOptions, compact: bool) -> pd.DataFrame:
    """The table in a text file. With `compact`, a large file's plain measurements come as floats."""
    if content.size > LARGE_BYTES:
        start = content[: max(_END_BYTES, content.size // 200)].to_pybytes()
        start = start[: start.rfind(b"\n") + 1]
        lines = decode(start[:_SAMPLE_CHARACTERS], options.charset).splitlines(keepends=True)[:_SAMPLE_LINES]
        separator = options.separator or find_separator(lines)
        if b"\0" not in start and start.count(b"\n") >= 20:
            widths = sorted(map(len, split_lines(lines, separator)))
            _check_lines(_count_lines(content), widths[len(widths) // 2])
            table = _read_large(content, start, widths[-1], replace(options, separator=separator), compact)
            if table is not None:
                return table
    return _read_whole(decode(content.to_pybytes(), options.charset), options)


def _blocks(content: pa.Buffer) -> Iterator[np.ndarray]:
    """The bytes in pieces that fit the processor's cache. Each ends with the first two bytes of the next."""
    codes = np.frombuffer(content, np.uint8)
    return (codes[start : start + _BLOCK + 2] for start in range(0, len(codes), _BLOCK))


def _count_lines(content: pa.Buffer) -> int:
    return sum(int(np.count_nonzero(block[:_BLOCK] == ord("\n"))) for block in _blocks(content))


def _check_lines(lines: int, width: int) -> None:
    """Refuse a text that is too long whatever its header, titles and notes. The table is measured again later."""
    try:
        check_size(max(0, lines - HEAD - TAIL), width)
    except InputError:
        check_size(lines - 1, width)  # the same refusal, with the likely number of rows


def _read_whole(text: str, options: ReadingOptions) -> pd.DataFrame:
    separator = options.separator
    if text[:4000].count("\0") > len(text[:4000]) / 500 + 1:
        raise InputError("The file is not a table in a form that cgapp reads. Save it as CSV (UTF-8) or Excel.")
    if hint := _HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    text = text.replace("\0", "").removesuffix("\x1a")
    lines = list(islice(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None), _SAMPLE_LINES))
    if len(text) > _SAMPLE_CHARACTERS and len(lines) > 2 and not lines[-1].endswith("\n"):
        lines.pop()  # the sample ends inside it
    separator = separator or find_separator(lines)
    records = split_lines(lines, separator)
    widths = [len(record) for record in records if record]
    if not widths:
        raise InputError("The file is empty. Check that you chose the right file.")
    _check_lines(text.count("\n") or text.count("\r"), max(widths))
    options = replace(options, separator=separator)
    if separator == " " and len(set(widths[1:])) > 1 and (spans := aligned_spans(lines)):
        return table_from_grid(_aligned(text, spans), "text", options)
    if len(widths) > 2 and set(widths[1:]) == {widths[0] + 1} and all(record[-1] for record in records if record):
        text = '""' + separator + text.lstrip("\r\n")  # R leaves the column of row names out of the header
    regular = separator != " " and len(set(widths)) == 1 and f'{separator} "' not in "".join(lines)
    grid = _regular(text, separator, widths[0]) if regular else None
    if grid is None:
        ending = split_lines(list(io.StringIO(text[-20_000:], newline=None))[-30:], separator)
        grid = _ragged(text, separator, max(widths + [len(record) for record in ending]))
    return table_from_grid(grid, "text", options)


def _regular(text: str, separator: str, width: int) -> pa.Table | None:
    """The grid, read on several threads, or None unless every row has the same number of cells."""
    content = text.encode()
    if b'"' in content and content.count(b'"') % 2:
        return None
    try:
        return _parse(content, separator, [pa.large_string()] * width, b'"' in content)
    except pa.ArrowInvalid:
        return None


def _parse(
    content: bytes | pa.Buffer, separator: str, types: list[pa.DataType], quoted: bool, decimal: str = "."
) -> pa.Table:
    columns = {str(place): kind for place, kind in enumerate(types)}
    return arrow_csv.read_csv(
        pa.BufferReader(content),
        arrow_csv.ReadOptions(column_names=list(columns), block_size=max(1 << 20, len(types) << 14)),
        arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=columns, null_values=PLAIN_MARKS, decimal_point=decimal),
    )


def _read_large(
    content: pa.Buffer, start: bytes, width: int, options: ReadingOptions, compact: bool
) -> pd.DataFrame | None:
    """The table in a large, regular CSV file in UTF-8, without a copy of its text; None for any other file.

    The two ends are read like a small file, and say how to read the bulk between them.
    """
    end, separator = content[-len(start) // 4 :].to_pybytes(), options.separator or " "
    end = end[end.find(b"\n") + 1 :]
    if options.charset or separator == " " or width < 2 or start.count(b"\n") < 2 * HEAD:
        return None
    if start.count(b'"') % 2 or end.count(b'"') % 2 or f'{separator} "'.encode() in start:
        return None
    strings = [pa.large_string()] * width
    middle, quoted = content[len(start) : content.size - len(end)], b'"' in start or b'"' in end

    def read_bulk(sample: pa.Table, mark: str) -> pa.Table:
        types = _compact_types(sample, mark, content, separator) if compact else strings
        try:
            bulk = _parse(middle, separator, types, quoted, mark)
        except pa.ArrowInvalid:  # a stray word among the numbers
            bulk = _parse(middle, separator, strings, quoted)
        # A quotation mark that is never closed would swallow the lines after it into a last cell.
        if any(pc.max(pc.binary_length(c)).as_py() > 1000 for c in bulk.columns[-1:] if c.type != pa.float64()):
            raise pa.ArrowInvalid
        return bulk

    try:
        ends = [_parse(piece, separator, strings, quoted) for piece in (start, end)]
        return table_from_grid(pa.concat_tables(ends), "text", options, bulk=Bulk(len(ends[0]), read_bulk))
    except pa.ArrowInvalid:
        return None


def _compact_types(sample: pa.Table, decimal: str, content: pa.Buffer, separator: str) -> list[pa.DataType]:
    """Floats for each column whose text says no more than its numbers, which are then never held as text.

    That is so with fractions and more values than a discrete variable can have, and with short whole numbers in a
    file where no cell has a leading zero.
    """
    types, has_padding = [], cache(lambda: _has_leading_zeros(content, separator))
    for texts in sample.columns:
        floats = plain_floats(texts, decimal)
        numbers = np.unique([] if floats is None else floats.drop_null().to_numpy())
        if (numbers != np.floor(numbers)).any():
            is_plain = len(numbers) > MAX_LEVELS
        else:
            is_plain = bool(len(numbers) and np.abs(numbers).max() < 1e12 and not has_padding())
        types.append(pa.float64() if is_plain else texts.type)
    return types


def _has_leading_zeros(content: pa.Buffer, separator: str) -> bool:
    for block in _blocks(content):
        before, after = block[:-2], block[2:]
        starts = (before == ord(separator)) | (before <= ord('"'))  # after a line's end, a space or a quotation mark
        if (starts & (block[1:-1] == ord("0")) & (after - ord("0") < 10)).any():
            return True
    return False


def _ragged(text: str, separator: str, width: int) -> pa.Table:
    _check_lines(text.count("\n"), width)
    # A first row of full width stops pandas from taking the width, or an index, from a title.
    ruler = separator.join(map(str, range(width)))
    try:
        frame = pd.read_csv(
            io.BytesIO(f"{ruler}\n{ruler}\n{text}".encode()),
            sep=r"\s+" if separator == " " else separator,
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"in line (\d+), saw", str(error)):
            raise long_row_error(int(line[1]) - 2) from None
        row = re.search(r"starting at row (\d+)", str(error))
        where = f" in row {int(row[1]) - 1}" if row else ""
        raise InputError(f"A quotation mark{where} of the file is never closed. Close it or remove it.") from None
    return _strings(frame.iloc[1:])


def _aligned(text: str, spans: list[tuple[int, int | None]]) -> pa.Table:
    options = {"header": None, "dtype": "str", "na_filter": False, "skip_blank_lines": False}
    return _strings(pd.read_fwf(io.StringIO(text, newline=None), colspecs=spans, **options))  # type: ignore[call-overload]


def _strings(frame: pd.DataFrame) -> pa.Table:
    return pa.table({str(name): pa.array(column.fillna("")) for name, column in frame.items()})
