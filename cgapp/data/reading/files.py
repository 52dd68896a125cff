"""From a path or a file object to a table, whatever the format."""

import contextlib
import io
import mmap
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd
import pyarrow as pa

from cgapp.data.cells import listed, unique_names
from cgapp.data.reading import arff, delimited, frames, r, statistical, workbooks
from cgapp.data.reading.frames import Frame
from cgapp.data.reading.limits import MAX_BYTES, check_archive, check_bytes, check_size, unpacked
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.provenance import Provenance
from cgapp.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | IO[Any] | Frame

FILE_TYPES = (
    *("csv", "tsv", "tab", "txt", "dat", "data", "prn", "arff", "xlsx", "xlsm", "xls", "ods", "parquet"),
    *("dta", "sav", "zsav", "xpt", "sas7bdat", "rds", "rda", "rdata", "gz", "bz2", "xz", "zip"),
)
"""The usual endings of the files that `read_table` reads. It goes by a file's content, not by its ending."""

# How each format begins. Whatever begins otherwise is taken for text.
_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[^\0]{0,200}\0",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|(?s:.)[\x01\x02]\x01",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "r": rb"RD[XA][23]\r?\n|X\n\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n",
    "arff": rb"(\xef\xbb\xbf)?(%[^\n]*\n|\s)*(?i:@relation)\s",
    "document": rb'%PDF|\x89PNG|\xff\xd8\xff|GIF8|\{\\rtf|\{["\n]|\[[{\n]|(?i:<!doctype|<html|<\?xml)',
}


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

    The cells of a text file stay text, so "02134" keeps its zero, and empty rows keep their places. The keywords
    are those of `load`. A pandas, polars or Arrow table passes through with its names tidied.
    """
    return table_in(source, ReadingOptions(sheet, header, separator, charset, decimal), compact=False)


def table_in(source: Source, options: ReadingOptions, *, compact: bool) -> pd.DataFrame:
    """`read_table`. With `compact`, a large text file's columns that can only be measurements come as floats."""
    if frames.is_frame(source):
        table = frames.as_frame(source)
    else:
        with _as_input_error(source):
            table = _read(*_identified(_content(source)), options, compact)
    table = frames.tidied(table)
    check_size(*table.shape)
    if table.empty:
        raise InputError("The table has no rows or no columns. Check that the whole table was saved.")
    return table.set_axis(unique_names(table.columns.tolist()), axis=1)


def describe_file(source: Source) -> Provenance:
    """The `form` and the `sheets` of a file, which say what other ways there are to read one that failed to load."""
    with contextlib.suppress(InputError), _as_input_error(source):
        kind, content = _identified(_content(source))
        if kind == "workbook":
            return Provenance("workbook", sheets=workbooks.sheet_names(content.to_pybytes()))
        if kind == "r":
            return Provenance("statistical", sheets=r.frame_names(content.to_pybytes()))
        return Provenance("text" if kind == "text" else "statistical" if kind in statistical.KINDS else "")
    return Provenance()


def name_of(source: Source) -> str:
    """The file's name without its folder, or "table"."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(path).name if isinstance(path, str | os.PathLike) else "table"


@contextlib.contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # each library has its own errors, and a panic in Rust is no Exception
        raise InputError(
            f"“{name_of(source)}” could not be read: it is damaged, protected by a password, in another character "
            "set, or not a table. Open it in the program that made it, and save it again or as CSV."
        ) from error


def _content(source: Any) -> pa.Buffer:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            with path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                check_bytes(size)
                if size > delimited.LARGE_BYTES:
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


def _identified(content: pa.Buffer) -> tuple[str, pa.Buffer]:
    """The file's format, a key of `_SIGNATURES` or "text", and its content once unpacked."""
    content = unpacked(content)
    if content[:4].to_pybytes() == b"PK\x03\x04":
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_archive(archive)
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if "xl/workbook.xml" in names or "content.xml" in names:
            return "workbook", content
        if len(names) != 1 or names[0].endswith(".zip"):
            raise InputError(f"The archive holds {listed(names)}, not one table. Unpack it and choose the table.")
        content = unpacked(pa.py_buffer(archive.read(names[0])))
        if content[:4].to_pybytes() == b"PK\x03\x04":
            check_archive(zipfile.ZipFile(io.BytesIO(content)))
    start = content[:100_000].to_pybytes()
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start)), "text"), content


def _read(kind: str, content: pa.Buffer, options: ReadingOptions, compact: bool) -> pd.DataFrame:
    match kind:
        case "text":
            return delimited.read_text(content, options, compact)
        case "workbook":
            return workbooks.read_workbook(content.to_pybytes(), options)
        case "parquet":
            return frames.read_parquet(content)
        case "r":
            return r.read_r(content.to_pybytes(), options)
        case "arff":
            return arff.read_arff(delimited.decode(content.to_pybytes(), options.charset))
        case "document":
            raise InputError("The file is a document, a picture or JSON, not a table. Save the table as CSV or Excel.")
    return statistical.read_statistical(content.to_pybytes(), kind, options)
