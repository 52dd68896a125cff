"""Files that other programs write: workbooks, Parquet, Stata, SPSS and R."""

import io
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cgapp.data.cells import listed, spelled, unique_names
from cgapp.data.parsing.columns import FEW_VALUES
from cgapp.data.reading.grids import evident_decimal, table_from_grid
from cgapp.data.reading.limits import MAX_CELLS, MAX_ROWS, MAX_WORKBOOK_CELLS, check_bytes, check_size
from cgapp.data.reading.provenance import Provenance
from cgapp.errors import InputError


def read_workbook(content: bytes, sheet: str | None, header: int | None, decimal: str | None) -> pd.DataFrame:
    """One sheet of an Excel or OpenDocument workbook: `sheet`, or else the first that looks like a table."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    book = load_workbook(io.BytesIO(content))
    sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [entry.name for entry in sorted(sheets, key=lambda entry: entry.visible != SheetVisibleEnum.Visible)]
    seen = []
    for name in names if sheet is None else [_chosen(sheet, names, "sheet")]:
        seen.append(book.get_sheet_by_name(name, load_merged_cells=False))
        if seen[-1].height >= 8 and seen[-1].width >= 2:
            break
    cells = max(seen, key=lambda one: (one.height >= 8 and one.width >= 2, one.height * one.width))
    check_size(cells.total_height, cells.total_width, MAX_WORKBOOK_CELLS)
    rows = cells.to_python(skip_empty_area=False)
    # True numbers are spelled to match any that were typed as text, so that one decimal mark reads both.
    mark = decimal or evident_decimal(cell for row in rows[:100] for cell in row if isinstance(cell, str)) or "."

    def text(cell: object) -> str:
        return spelled(cell).replace(".", mark) if isinstance(cell, float) else spelled(cell)

    columns = enumerate(zip(*rows, strict=True))
    grid = pa.table({str(place): pa.array(map(text, column), pa.string()) for place, column in columns})
    table = table_from_grid(grid, "workbook", header, decimal)
    return _one_of(table, cells.name, names, "sheet", chosen=sheet is not None)


def read_parquet(content: bytes) -> pd.DataFrame:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(content))
    metadata = file.metadata
    check_size(metadata.num_rows, metadata.num_columns)
    # Numbers take eight bytes whatever their digits, so the limit for text would be too strict.
    check_bytes(sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)) // 3, "unpacks to")
    table = file.read().to_pandas()
    return table.reset_index(drop=not any(table.index.names))


def read_labelled(content: bytes, program: str) -> pd.DataFrame:
    """A Stata or SPSS file, with declared missing codes as gaps and labelled values as levels."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if program == "Stata" else pyreadstat.read_sav
    size = read(io.BytesIO(content), metadataonly=True)[1]
    check_size(size.number_rows or 0, size.number_columns)
    # An SPSS header need not state its rows, so reading stops just past the limit.
    most = min(MAX_ROWS, MAX_CELLS // max(size.number_columns, 1))
    table, metadata = read(
        io.BytesIO(content), dates_as_pandas_datetime=True, row_limit=0 if size.number_rows else most + 1
    )
    check_size(*table.shape)
    remarks = []
    for name, labels in metadata.variable_value_labels.items():
        values = sorted(table[name].dropna().unique().tolist())
        labelled = [value for value in values if value in labels]
        if len(labelled) == len(values) or len(values) <= FEW_VALUES or isinstance(values[0], str):
            table[name] = _with_labels(table[name], values, labels)
        elif labelled:
            named = listed(f"{spelled(value)} = {labels[value]}" for value in labelled)
            remarks.append(f"“{name}” stays numeric, since only some of its values have labels: {named}.")
    titles = {name: spelled(label) for name, label in metadata.column_names_to_labels.items() if label}
    return Provenance(remarks=remarks, labels=titles).attach(table)


def _with_labels(column: pd.Series, values: list[Any], labels: Mapping[Any, str]) -> pd.Categorical:
    # Two codes may share a label, and they must stay two levels.
    levels = unique_names(spelled(labels.get(value)) or spelled(value) for value in values)
    places = {value: place for place, value in enumerate(values) if spelled(value)}
    return pd.Categorical.from_codes(column.map(places).fillna(-1).to_numpy(int), pd.Index(levels), ordered=True)


def read_r(content: bytes, sheet: str | None) -> pd.DataFrame:
    """The data frame in an .rds file, or one of those in an .RData file."""
    import rdata

    def stamps(unit: str) -> Any:
        return lambda numbers, _: pd.to_datetime(np.ma.filled(np.ma.asarray(numbers, float), np.nan), unit=unit)

    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": stamps("D"), "POSIXct": stamps("s")}
    with warnings.catch_warnings(action="ignore"):  # about classes such as tibbles, which read as plain frames
        found = rdata.conversion.convert(rdata.parser.parse_data(content), classes, default_encoding="utf-8")
    objects = found if isinstance(found, dict) else {"": found}
    frames = {str(name): value for name, value in objects.items() if isinstance(value, pd.DataFrame)}
    if not frames:
        raise InputError("The R file holds no data frame. Save one with saveRDS(as.data.frame(x), file).")
    name = (
        max(frames, key=lambda key: frames[key].size) if sheet is None else _chosen(sheet, list(frames), "data frame")
    )
    table = frames[name].reset_index(drop=True)
    for label in table.select_dtypes("category"):
        table[label] = table[label].cat.as_ordered()  # R's order of levels is the author's
    return _one_of(table, name, list(frames), "data frame", chosen=sheet is not None)


def _chosen(sheet: str, names: list[str], noun: str) -> str:
    if sheet not in names:
        raise InputError(f"The file has no {noun} “{sheet}”. Choose one of {listed(names, 12)}.")
    return sheet


def _one_of(table: pd.DataFrame, name: str, names: list[str], noun: str, chosen: bool) -> pd.DataFrame:
    provenance = Provenance.of(table)
    others = [other for other in names if other != name]
    doubt = {"sheet": f"The {noun} “{name}” was read; the file also has {listed(others)}."}
    doubts = provenance.doubts | doubt if others and not chosen else provenance.doubts
    return replace(provenance, sheets=names, sheet=name, doubts=doubts).attach(table)
