"""Tables that come with their columns' types: pandas, polars, Arrow and Parquet."""

from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import spelled
from cgapp.data.reading.limits import check_bytes, check_size
from cgapp.data.reading.provenance import Provenance
from cgapp.errors import InputError
from cgapp.words import counted

_MOST_RESPELLED = 5000


class ArrowTable(Protocol):
    """Any table that Arrow can take over, such as one of polars or pyarrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Frame: TypeAlias = pd.DataFrame | ArrowTable


def is_frame(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns")


def as_frame(table: object) -> pd.DataFrame:
    """A pandas, polars or Arrow table as a pandas DataFrame."""
    if isinstance(table, pd.DataFrame):
        return table
    if not is_frame(table):
        raise InputError(f"The rows came as a {type(table).__name__}. Give a DataFrame, even for one row.")
    return from_arrow(pa.table(table))


def arrow_owned(content: bytes | pa.Buffer) -> pa.Buffer:
    """A copy in Arrow's memory. Its threads let go of a file late, which for Python's aborts a closing process."""
    sink = pa.BufferOutputStream()
    sink.write(content)
    return sink.getvalue()


def read_parquet(content: pa.Buffer) -> pd.DataFrame:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(arrow_owned(content)))
    metadata = file.metadata
    check_size(metadata.num_rows, metadata.num_columns)
    # Numbers take eight bytes whatever their digits, so the limit for text would be too strict.
    check_bytes(sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)) // 3, "unpacks to")
    return from_arrow(file.read())


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """With whole numbers kept whole: as floats, those with a gap among them would lose their last digits."""
    has_gaps = any(pa.types.is_int64(column.type) and column.null_count for column in table.columns)
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if has_gaps else None)


def tidied(table: pd.DataFrame) -> pd.DataFrame:
    """With the named levels of its index as columns, and single-precision codes as they were typed."""
    named = [place for place, name in enumerate(table.index.names) if name is not None and name not in table.columns]
    if named:
        table = pd.concat([table.index.to_frame(index=False).iloc[:, named], table.reset_index(drop=True)], axis=1)
    singles = [place for place, kind in enumerate(table.dtypes) if kind.kind == "f" and kind.itemsize == 4]
    table = table.copy(deep=False) if singles else table
    for place in singles:
        table.isetitem(place, _as_typed(table.iloc[:, place].to_numpy(np.float32, na_value=np.nan)))
    return table


def _as_typed(singles: np.ndarray) -> np.ndarray:
    """0.1 rather than 0.10000000149. Among many different values that matters to no level or cut, and takes long."""
    if len(np.unique(singles[: 2 * _MOST_RESPELLED])) > _MOST_RESPELLED:
        return singles
    codes, distinct = pd.factorize(singles, use_na_sentinel=False)
    return pc.cast(pc.cast(pa.array(distinct), pa.string()), pa.float64()).to_numpy()[codes]


def without_empty_rows(table: pd.DataFrame) -> pd.DataFrame:
    """A table from a text file or a sheet, where empty rows are spacing and no cases."""
    provenance = Provenance.of(table)
    if provenance.form not in ("text", "workbook"):
        return table
    rows = None
    for _, column in table.items():
        cells = column if rows is None else column.iloc[rows]
        empty = np.flatnonzero(cells.isna() | (cells.str.strip() == "") if cells.dtype == "str" else cells.isna())
        rows = empty if rows is None else rows[empty]
        if not len(rows):
            return table
    if len(empty) == len(table):
        raise InputError("The table has a header but no rows of data. Check that the whole file was saved.")
    table = table.drop(index=table.index[rows]).reset_index(drop=True)
    return provenance.with_remark(f"Skipped {counted(len(empty), 'empty row')}.").attach(table)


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
