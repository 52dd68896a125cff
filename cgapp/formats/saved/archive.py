"""Writes and opens the ZIP archive, and turns whatever is wrong with one into a message."""

import io
import json
import os
import zipfile
from importlib.resources import files
from typing import Any, NoReturn

import jsonschema
import pandas as pd

from cgapp.checks import checked
from cgapp.choices import Analysis
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.formats.files import Source, content_of, write_file
from cgapp.formats.saved.document import FORMAT, VERSION, analysis_from, dataset_from, document_of, encoding_from
from cgapp.formats.saved.migrations import STEPS
from cgapp.formats.saved.rows import MOST_BYTES, check_unpacked, read_rows, read_table, write_tables
from cgapp.search import with_sizes

_DOCUMENT, _TABLES = "analysis.json", ("table.parquet", "encoded.parquet", "source.parquet")
_MOST_DOCUMENT_BYTES = 64 * 10**6


@checked
def save_analysis(
    analysis: Analysis, path: str | os.PathLike[str] | None = None, *, choose_sizes: bool = True
) -> bytes:
    """The analysis as the content of a `.cgapp` file, which is also written to `path` if one is given.

    Choices that do not fit the table are refused now, rather than when the file is opened. Sizes that are left
    to the table are chosen now too, which takes a search; without `choose_sizes` they are recorded only if known.
    """
    if choose_sizes:
        with_sizes(analysis.data, analysis.prior)
    text = json.dumps(document_of(analysis), indent=1, default=lambda number: number.item()).encode()
    check_unpacked(len(text), _MOST_DOCUMENT_BYTES)
    _check_before_saving(json.loads(text), analysis.data)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:  # entries carry no date, so the same analysis gives the same bytes
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text, zipfile.ZIP_DEFLATED)
        for name, content in zip(_TABLES, write_tables(analysis.data), strict=False):
            archive.writestr(zipfile.ZipInfo(name), content)
    if path is not None:
        write_file(path, file.getvalue())
    return file.getvalue()


def open_analysis(source: Source) -> Analysis:
    """The analysis in a `.cgapp` file, given as a path, bytes or a file object.

    A file that is damaged, too large or from a newer version is an `InputError`.
    """
    content = content_of(source, MOST_BYTES)
    if not content.startswith(b"PK") or _DOCUMENT.encode() not in content:
        raise InputError("This is not a saved analysis. Choose a .cgapp file, or open a table as data.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            document = json.loads(_member(archive, _DOCUMENT, _MOST_DOCUMENT_BYTES), parse_constant=_no_constant)
            _check_version(document)
            names = _TABLES if document["table"].get("as_read") else _TABLES[:2]
            check_unpacked(sum(archive.getinfo(name).file_size for name in names))
            table, encoded, *others = (_member(archive, name, MOST_BYTES) for name in names)
        frame, as_read = read_table(table), read_table(others[0]) if others else None
        document = _migrated(document, frame)
        encoding = encoding_from(document["variables"])
        rows = read_rows(encoded, frame, encoding)
    except InputError:
        raise
    except Exception as error:  # ZIP, zlib, JSON and Parquet each have errors of their own
        raise _damaged(error) from error
    try:
        return analysis_from(document, dataset_from(document, encoding, frame, as_read, rows))
    except (ValueError, TypeError, OverflowError) as error:
        raise _damaged(error) from error


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    entry = archive.getinfo(name)
    check_unpacked(entry.file_size, most)
    # Only these two methods stop at the size asked for, whatever the entry really holds.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by an unknown method")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"it has {name} for a number")


def _check_version(document: Any) -> None:
    if document["format"] == FORMAT and document["version"] > VERSION:
        raise InputError(
            f"This analysis was saved by a newer cgapp, in format version {document['version']}; this one reads up to "
            f"version {VERSION}. Update cgapp to open it."
        )


def _migrated(document: Any, table: pd.DataFrame) -> Any:
    """The document in the current version, checked against the schema of each version that it passes through."""
    while step := STEPS.get(document["version"]):
        _check_layout(document, int(document["version"]))
        document = step(document, table)
    _check_layout(document)
    return document


def _check_layout(document: Any, version: int = VERSION) -> None:
    schema = json.loads(files(__package__).joinpath(f"version-{version}.schema.json").read_bytes())
    if error := next(jsonschema.Draft202012Validator(schema).iter_errors(document), None):
        raise ValueError(f"{error.json_path.removeprefix('$.')}: {error.message[-120:]}")


def _check_before_saving(document: Any, data: Dataset) -> None:
    try:
        _check_layout(document)
    except ValueError as error:
        raise InputError(f"The analysis cannot be saved ({error}). Correct that setting.") from error
    analysis_from(document, data)


def _damaged(error: Exception) -> InputError:
    plain = type(error) in (ValueError, InputError)
    cause = f" ({str(error)[:300].rstrip('.')})" if plain else ""
    return InputError(f"This saved analysis is damaged or incomplete{cause}. Use another copy, or save it again.")
