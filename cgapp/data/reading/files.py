"""From a path or a file object to a table, whatever the format."""

import io
import mmap
import os
import zipfile
from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd
import pyarrow as pa

from cgapp.data.cells import listed, spelled, unique_names
from cgapp.data.choices import check_reading
from cgapp.data.reading import statistical
from cgapp.data.reading.delimited import LARGE_BYTES, decode, read_delimited, read_large
from cgapp.data.reading.limits import MAX_BYTES, check_archive, check_bytes, check_size, unpacked
from cgapp.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | IO[Any] | pd.DataFrame

FILE_TYPES = (
    *("csv", "tsv", "tab", "txt", "dat", "data", "prn", "xlsx", "xlsm", "xls", "ods", "parquet"),
    *("dta", "sav", "zsav", "rds", "rda", "rdata", "gz", "bz2", "xz", "zip"),
)
"""The usual endings of the files that `read_table` reads. It goes by a file's content, not by its ending."""

_OTHER_FORMATS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"{\\rtf", b'{"', b"{\n", b"[{", b"[\n")
_MARKUP = (b"<!doctype", b"<html", b"<?xml")


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    charset: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """The table in a file, with unique column names and nothing yet decided about its columns.

    The keywords are those of `load`. A DataFrame passes through with its names tidied.
    """
    check_reading(header, separator, decimal)
    if isinstance(source, pd.DataFrame):
        table = source
    else:
        content = _content(source)
        try:
            large = (
                read_large(content, header, separator, decimal) if content.size > LARGE_BYTES and not charset else None
            )
            if large is None:
                table = _read(unpacked(content.to_pybytes()), sheet, header, separator, charset, decimal)
            else:
                table = large
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # each library has its own errors, and a panic in Rust is no Exception
            raise InputError(
                f"“{name_of(source)}” could not be read: it is damaged, protected by a password, or not a table. "
                "Open it in the program that made it, and save it again or as CSV."
            ) from error
    check_size(*table.shape)
    if table.empty:
        raise InputError("The table has no rows or no columns. Check that the whole table was saved.")
    return table.set_axis(unique_names(table.columns.tolist()), axis=1)


def name_of(source: Source) -> str:
    """The file's name without its folder, or "table"."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(path).name if isinstance(path, str | os.PathLike) else "table"


def storable(table: pd.DataFrame) -> pd.DataFrame:
    """A table that `load` reads alike and Parquet accepts: cells of assorted types become their text."""
    table = table.reset_index(drop=True)
    for name, column in table.items():
        if column.dtype == object or column.dtype.kind == "c":
            table[name] = pd.array([spelled(cell) for cell in column], "str")
        elif isinstance(column.dtype, pd.CategoricalDtype):
            places, texts = pd.factorize(pd.Index([*map(spelled, column.cat.categories.tolist()), ""]))
            table[name] = pd.Categorical.from_codes(places[column.cat.codes], texts, ordered=column.cat.ordered)
    return table


def _content(source: Any) -> pa.Buffer:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            with path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                check_bytes(size)
                if size > LARGE_BYTES:
                    return pa.py_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
                return _content(file)
        except OSError as error:
            raise InputError(f"“{source}” cannot be opened: {error.strerror}. Check the path.") from None
    if not hasattr(source, "read"):
        raise InputError(f"A table comes from a path, a file object or a DataFrame, not a {type(source).__name__}.")
    try:
        content = source.getvalue() if hasattr(source, "getvalue") else source.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"The file cannot be read ({error}). Give its path, or open it in binary mode.") from None
    check_bytes(len(content))
    return pa.py_buffer(content.encode(errors="replace") if isinstance(content, str) else content)


def _read(
    content: bytes,
    sheet: str | None,
    header: int | None,
    separator: str | None,
    charset: str | None,
    decimal: str | None,
) -> pd.DataFrame:
    if content.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_archive(archive)
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if "xl/workbook.xml" in names or "content.xml" in names:
            return statistical.read_workbook(content, sheet, header, decimal)
        if len(names) != 1 or names[0].endswith(".zip"):
            raise InputError(f"The archive holds {listed(names)}, not one table. Unpack it and choose the table.")
        return _read(archive.read(names[0]), sheet, header, separator, charset, decimal)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return statistical.read_workbook(content, sheet, header, decimal)
    if content.startswith(b"PAR1") and b"\0" in content[:200]:
        return statistical.read_parquet(content)
    if content.startswith((b"$FL2", b"$FL3")):
        return statistical.read_labelled(content, "SPSS")
    if content.startswith(b"<stata_dta>") or content[1:3] in (b"\x01\x01", b"\x02\x01"):
        return statistical.read_labelled(content, "Stata")
    if content.startswith((b"RDX2\n", b"RDX3\n", b"X\n\0\0")):
        return statistical.read_r(content, sheet)
    if content.startswith(_OTHER_FORMATS) or content[:20].lower().startswith(_MARKUP):
        raise InputError("The file is a document, a picture or JSON, not a table. Save the table as CSV or Excel.")
    return read_delimited(decode(content, charset), header, separator, decimal)
