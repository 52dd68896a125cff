"""The largest table that cgapp reads, and checks that refuse a larger one before it is in memory."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections import Counter

import pyarrow as pa

from cgapp.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 120_000_000
# A workbook's cells pass through Python one by one, at about 100 bytes each.
MAX_WORKBOOK_CELLS = 10_000_000

_UNPACKERS = {rb"\x1f\x8b": gzip.open, rb"BZh[1-9]1AY&SY": bz2.open, rb"\xfd7zXZ": lzma.open}
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br=["\']([A-Z]+)(\d+)["\'][^>]*(?<!/)>')
_SHARED_TEXT = re.compile(rb't="s"[^>]*><(?:\w+:)?v>(\d+)')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*|/)?>")
_ODS_REPEAT = re.compile(rb'number-(?:rows|columns)-repeated=["\'](\d+)')


def check_bytes(size: int, verb: str = "is") -> None:
    """Refuse a file that is, or unpacks to, more than the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"The file {verb} more than {MAX_BYTES // 10**6} MB, which is the limit. "
            "Keep only the columns you need, or a random sample of the rows."
        )


def check_size(rows: int, columns: int, cells: int = MAX_CELLS) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for size, limit, noun in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, cells, "cells"),
    ):
        if size > limit:
            remedy = " Save the part you need as CSV." if limit == MAX_WORKBOOK_CELLS else " Use a part of it."
            raise InputError(f"The table spans {size:,} {noun}, and the limit is {limit:,}.{remedy}")


def unpacked(content: pa.Buffer) -> pa.Buffer:
    """The content of a gzip, bzip2 or xz file; any other file as it is."""
    for magic, opener in _UNPACKERS.items():
        if re.match(magic, content[:10].to_pybytes()):
            size = 0
            with opener(io.BytesIO(content)) as stream:  # type: ignore[operator]
                while chunk := stream.read(1 << 22):  # measured first, and nothing kept
                    size += len(chunk)
                    check_bytes(size, "unpacks to")
                stream.seek(0)
                return pa.py_buffer(stream.read())
    return content


def check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse a ZIP file or workbook that would unpack to too much.

    A sheet is read as a full rectangle, so two cells far apart, or one repeated, can fill the memory.
    """
    check_bytes(sum(member.file_size for member in archive.infolist()), "unpacks to")
    names = archive.namelist()
    shared = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in names else b""
    lengths = [len(entry) for entry in re.split(rb"<(?:\w+:)?si\b", shared)[1:]]
    for name in names:
        if name == "content.xml":
            _check_ods(archive.read(name))
        elif name.startswith("xl/") and name.endswith(".xml") and "sheet" in name:
            _check_xlsx(archive.read(name), lengths)


def _check_xlsx(sheet: bytes, lengths: list[int]) -> None:
    rows, letters = 0, set()
    for match in _FILLED_CELL.finditer(sheet):
        letters.add(match[1])
        rows = max(rows, int(match[2]))
    columns = max((sum((c - 64) * 26**i for i, c in enumerate(reversed(text))) for text in letters), default=0)
    check_size(rows, columns, MAX_WORKBOOK_CELLS)
    if max(lengths, default=0) * rows * columns > MAX_BYTES:
        uses = Counter(int(match[1]) for match in _SHARED_TEXT.finditer(sheet))
        check_bytes(sum(lengths[index] * count for index, count in uses.items() if index < len(lengths)), "unpacks to")


def _check_ods(content: bytes) -> None:
    row = column = height = width = row_repeats = size = pending = end = 0
    for match in _ODS_TAG.finditer(content):
        size += pending * (match.start() - end)
        tag, attributes, pending, end = match[1], match[2] or b"", 0, match.end()
        repeats = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
        if tag == b"table":
            row = height = width = 0
        elif tag == b"table-row":
            row, column, row_repeats = row + repeats, 0, repeats
        else:
            column += repeats
            if b"value" in attributes:
                pending = repeats * row_repeats
                if row > height or column > width:
                    height, width = row, max(width, column)
                    check_size(height, width, MAX_WORKBOOK_CELLS)
    check_bytes(size + pending * (len(content) - end), "unpacks to")
