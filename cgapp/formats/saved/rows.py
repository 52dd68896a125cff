"""The Parquet tables of a saved analysis: the table, and its rows as they were analysed.

The second is what makes a file open to the same result: no cell is parsed, binned or judged again. A third holds the
table as read, where its rows were joined or put side by side.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from cgapp.data import Dataset, Encoding, storable
from cgapp.data.reading.frames import arrow_owned, from_arrow
from cgapp.data.reading.limits import check_size
from cgapp.data.variables.encoding import NO_LEVEL
from cgapp.errors import InputError

MOST_BYTES = 2 * 10**9
"""The most that a saved file may hold, packed or unpacked."""

_ROW = ""  # no column of a table is nameless, so this cannot clash with a variable
_WEIGHT = " weight"  # nor does a name begin with a space
_TEXTS = (pa.string(), pa.large_string())


class Rows(NamedTuple):
    """The fields of a Dataset that encoded.parquet holds."""

    codes: np.ndarray
    values: np.ndarray
    used: np.ndarray
    weights: np.ndarray | None


def check_unpacked(size: int, most: int = MOST_BYTES) -> None:
    """Refuse a part that takes more than `most` bytes."""
    if size > most:
        raise InputError(
            f"The analysis unpacks to more than {most // 10**6:,} MB, which is the limit. Use a part of the table."
        )


def write_tables(data: Dataset) -> list[bytes]:
    """table.parquet, encoded.parquet and, if the table is not as it was read, source.parquet."""
    table = _as_arrow(data.table)
    encoded = {_ROW: data.used.astype(np.int64), **dict(zip(data.discrete, data.codes, strict=True))}
    for name, measure in data.encoding.measures.items():
        if table[name].type != pa.float64() or measure.date:  # otherwise the table itself has the numbers
            encoded[name] = data.measurements(name)
    if data.weights is not None:
        encoded[_WEIGHT] = data.weights
    tables = [table, pa.table(encoded)] + ([] if data.source is None else [_as_arrow(data.source)])
    return list(map(_written, tables))


def _as_arrow(frame: pd.DataFrame) -> pa.Table:
    unusual = (pd.PeriodDtype, pd.IntervalDtype, pd.SparseDtype)
    frame = frame.astype({name: object for name, kind in frame.dtypes.items() if isinstance(kind, unusual)})
    table = pa.table({name: pa.array(column) for name, column in storable(frame).items()})
    check_unpacked(table.nbytes)
    return table


def _written(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    parquet.write_table(table, sink, compression="zstd", write_statistics=False)
    return sink.getvalue().to_pybytes()


def read_table(content: bytes) -> pd.DataFrame:
    """table.parquet or source.parquet."""
    return from_arrow(_read(content))


def read_rows(content: bytes, table: pd.DataFrame, encoding: Encoding) -> Rows:
    """The rows in use, from encoded.parquet. Parts that disagree are a ValueError."""
    encoded = _read(content, extra_columns=2)
    for names in (table.columns, encoding.variables):
        if len(set(names)) < len(names) or not set(names) <= set(table.columns):
            raise ValueError("its variables do not match its table")
    used = _indices(encoded[_ROW], len(table))
    codes = np.empty((len(encoding.discrete), len(used)), np.uint8)
    for row, (name, levels) in zip(codes, encoding.levels.items(), strict=True):
        row[:] = _indices(encoded[name], len(levels), NO_LEVEL)
    values = np.empty((len(encoding.continuous), len(used)))
    for line, (name, transform) in zip(values, encoding.transforms.items(), strict=True):
        numbers = encoded[name].to_numpy() if name in encoded.column_names else table[name].to_numpy()[used]
        line[:] = transform.forward(numbers)
    if np.isinf(values).any():
        raise ValueError("a row in use has an infinite value")
    if (codes == NO_LEVEL).all(axis=1).any() or np.isnan(values).all(axis=1).any():
        raise ValueError("a variable has no value")
    weights = encoded[_WEIGHT].to_numpy().astype(float) if _WEIGHT in encoded.column_names else None
    if weights is not None and not (np.isfinite(weights) & (weights > 0)).all():
        raise ValueError("a row in use has no weight")
    return Rows(codes, values, used, weights)


def _indices(column: pa.ChunkedArray, count: int, gap: int = 0) -> np.ndarray:
    """Kernels trust these without looking, so nothing out of range may pass."""
    indices = column.to_numpy()
    if (
        indices.dtype.kind not in "iu"
        or not len(indices)
        or indices.min() < 0
        or indices[indices != gap].max(initial=0) >= count
    ):
        raise ValueError("its rows do not match its variables")
    return indices.astype(np.intp)


def _read(content: bytes, extra_columns: int = 0) -> pa.Table:
    """A Parquet table, measured before each step that could make it much larger."""
    owned = arrow_owned(content)
    file = parquet.ParquetFile(pa.BufferReader(owned))
    schema, groups = file.schema_arrow, [file.metadata.row_group(i) for i in range(file.metadata.num_row_groups)]
    rows = max(file.metadata.num_rows, sum(group.num_rows for group in groups))
    check_size(rows, len(schema) - extra_columns)
    check_unpacked(sum(group.total_byte_size for group in groups))
    if not all(map(_is_plain, schema.types)):
        raise ValueError("a column of its table has an unknown type")
    # One long text can stand in every row at no cost to the file, so texts stay shared until they are counted.
    texts = [field.name for field in schema if field.type in _TEXTS]
    table = parquet.ParquetFile(pa.BufferReader(owned), read_dictionary=texts).read()
    chunks = (chunk for name in texts for chunk in table[name].chunks)
    check_unpacked(sum(pc.sum(pc.binary_length(c.dictionary).take(c.indices)).as_py() or 0 for c in chunks))
    return table.cast(schema.remove_metadata())


def _is_plain(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return kind.value_type in _TEXTS
    return kind in _TEXTS or pa.types.is_primitive(kind) or pa.types.is_null(kind)
