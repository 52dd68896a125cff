"""Excel and OpenDocument workbooks: which sheet holds the data, and its grid of cells."""

import io
import re
from typing import Any

import pandas as pd
import pyarrow as pa

from cgapp.data.cells import spelled
from cgapp.data.reading.grids import evident_decimal, table_from_grid
from cgapp.data.reading.limits import MAX_WORKBOOK_CELLS, check_size
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.provenance import Provenance

_ABOUT_THE_DATA = re.compile(
    r"code ?book|dictionary|read ?me|metadata|^(cover|about|notes?|info\w*|contents|legend|key|variables?)\b", re.I
)
_CODEBOOK_HEADINGS = (
    re.compile(r"(variable|var|field|column)s?( ?_?names?)?", re.I),
    re.compile(r".*(description|label|meaning|definition|question|type|unit)s?", re.I),
)
_DIGITS = re.compile(r"[-+]?[\d.,]*\d")
_FEWEST_ROWS = 8


def sheet_names(content: bytes) -> list[str]:
    return _opened(content)[1]


def read_workbook(content: bytes, options: ReadingOptions) -> pd.DataFrame:
    """The chosen sheet, or else the first that holds data. Columns of true numbers come as floats."""
    book, names = _opened(content)
    options.check_sheet(names, "sheet")
    sheet = _data_sheet(book, names if options.sheet is None else [options.sheet])
    check_size(sheet.total_height, sheet.total_width, MAX_WORKBOOK_CELLS)
    rows = sheet.to_python(skip_empty_area=False)
    # True numbers are spelled to match any that were typed as text, so that one decimal mark reads both.
    mark = options.decimal or evident_decimal(cell for row in rows[:100] for cell in row if type(cell) is str) or "."

    def text(cell: object) -> str:
        return cell if type(cell) is str else spelled(cell).replace(".", mark) if type(cell) is float else spelled(cell)

    columns = list(zip(*rows, strict=True))
    grid = pa.table({str(place): pa.array(map(text, column), pa.string()) for place, column in enumerate(columns)})
    numeric = {
        place: mark
        for place, column in enumerate(columns)
        if not any(_DIGITS.match(cell) for cell in column if type(cell) is str)
    }
    table = table_from_grid(grid, "workbook", options, numeric=numeric)
    return Provenance.of(table).one_of(sheet.name, names, "sheet", options.sheet is not None).attach(table)


def _opened(content: bytes) -> tuple[Any, list[str]]:
    """The workbook and the names of its sheets, with hidden ones last."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    book = load_workbook(io.BytesIO(content))
    sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    return book, [entry.name for entry in sorted(sheets, key=lambda entry: entry.visible != SheetVisibleEnum.Visible)]


def _data_sheet(book: Any, names: list[str]) -> Any:
    """The first sheet that looks like data, or else the one with the most cells that do."""
    best, most = None, (False, -1)
    for name in sorted(names, key=lambda name: bool(_ABOUT_THE_DATA.search(name))):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(nrows=100) if sheet.height else []
        is_data = not _ABOUT_THE_DATA.search(name) and not any(map(_heads_a_codebook, rows[:10]))
        variables = sum(map(_is_variable, zip(*rows, strict=True)))
        if is_data and variables >= max(2, sheet.width / 2):
            return sheet
        if (merit := (is_data and variables > 0, sheet.height * (variables * sheet.width + 1))) > most:
            best, most = sheet, merit
    return best


def _heads_a_codebook(row: list[Any]) -> bool:
    return all(any(heading.fullmatch(spelled(cell)) for cell in row) for heading in _CODEBOOK_HEADINGS)


def _is_variable(column: tuple[Any, ...]) -> bool:
    """Whether a sheet's column holds numbers, or words that repeat."""
    cells = [cell for cell in column if cell != ""]
    numbers = sum(type(cell) is not str or bool(_DIGITS.fullmatch(cell)) for cell in cells)
    return len(cells) >= _FEWEST_ROWS and max(numbers, len(cells) - len(set(cells))) >= len(cells) / 2
