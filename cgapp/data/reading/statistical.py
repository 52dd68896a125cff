"""SPSS, Stata and SAS files, and the labels and missing codes that they and R attach to a column."""

import codecs
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data.cells import FEW_VALUES, listed, spelled, unique_names
from cgapp.data.reading.limits import MAX_CELLS, MAX_ROWS, check_size
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.provenance import Provenance
from cgapp.words import counted

KINDS = ("sav", "dta", "xport", "sas7bdat")
"""As in the names of pyreadstat's readers."""

# Above these, "nominal" or "ordinal" is more likely a setting that nobody looked at than a true set of categories.
_MOST_CATEGORIES = {"nominal": 60, "ordinal": 12}
_ICONV_NAMES = {"mac-roman": "MACINTOSH", "utf-16-le": "UTF-16LE"}


@dataclass(frozen=True)
class Variable:
    """A column with what its file declares: `missing` has ranges (low, high), `measure` is SPSS's level."""

    name: str
    cells: pd.Series
    label: str | None = None
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing: Sequence[tuple[Any, Any]] = ()
    measure: str | None = None


def read_statistical(content: bytes, kind: str, options: ReadingOptions) -> pd.DataFrame:
    """The table in a file of one of the `KINDS`."""
    import pyreadstat

    def read(**keywords: Any) -> tuple[pd.DataFrame, Any]:
        charset = options.charset and codecs.lookup(options.charset).name
        encoding = charset and _ICONV_NAMES.get(charset, charset.replace("iso8859", "iso-8859"))
        return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(content), encoding=encoding, **keywords)

    size = read(metadataonly=True)[1]
    check_size(size.number_rows or 0, size.number_columns)
    # A header need not state its rows, so reading stops just past the limit.
    most = 0 if size.number_rows else min(MAX_ROWS, MAX_CELLS // max(size.number_columns, 1)) + 1
    table, declared = read(
        dates_as_pandas_datetime=True, row_limit=most, **{"user_missing": True} if kind == "sav" else {}
    )
    check_size(*table.shape)
    singles = [name for name, stored in declared.readstat_variable_types.items() if stored == "float"]
    table = table.astype({name: np.float32 for name in singles if table[name].dtype == float})
    return labelled_table(
        [
            Variable(
                str(name),
                cells,
                declared.column_names_to_labels.get(name),
                declared.variable_value_labels.get(name, {}),
                [(ends["lo"], ends["hi"]) for ends in declared.missing_ranges.get(name, ())],
                declared.variable_measure.get(name),
            )
            for name, cells in table.items()
        ]
    )


def labelled_table(variables: list[Variable]) -> pd.DataFrame:
    """The table, with declared missing codes as gaps, and labelled or nominal columns as categoricals."""
    provenance, columns = Provenance("statistical"), {}
    # "Scale" is what SPSS writes for any number, so it says something only in a file that also uses the others.
    levels_are_set = any(v.measure in _MOST_CATEGORIES and v.cells.dtype.kind in "if" for v in variables)
    for name, variable in zip(unique_names(variable.name for variable in variables), variables, strict=True):
        cells, labels = variable.cells, variable.value_labels
        if variable.missing and cells.dtype.kind != "M":
            gaps = np.logical_or.reduce([cells.between(*ends) for ends in variable.missing])
            if gaps.any():
                codes = listed(_label(code, labels) for code in sorted(cells[gaps].unique()))
                remark = f"“{name}”: {counted(int(gaps.sum()), 'cell')} read as missing, as the file declares: {codes}."
                provenance.remarks.append(remark)
                cells = cells.mask(gaps)
        if cells.dtype.kind != "M" and (labels or (variable.measure in _MOST_CATEGORIES and cells.dtype.kind in "if")):
            values = sorted(cells.dropna().unique().tolist())
            # Two codes may share a label, and they must stay two levels.
            levels = unique_names(spelled(labels.get(value)) or spelled(cells.dtype.type(value)) for value in values)
            if cells.dtype.kind in "if":
                pairs = zip(levels, values, strict=True)
                provenance.value_labels[name] = {level: float(value) for level, value in pairs if value in labels}
            if _is_categorical(values, variable):
                places = {value: place for place, value in enumerate(values) if spelled(value)}
                indices = cells.map(places).fillna(-1).to_numpy(int)
                cells = pd.Series(pd.Categorical.from_codes(indices, pd.Index(levels), ordered=True))
        if variable.measure == "scale" and levels_are_set and cells.dtype.kind in "if":
            provenance.measurements.append(name)
        if variable.label:
            provenance.labels[name] = spelled(variable.label)
        columns[name] = cells
    return provenance.attach(pd.DataFrame(columns, copy=False))


def _label(code: Any, labels: Mapping[Any, str]) -> str:
    return f"{spelled(code)} = {labels[code]}" if code in labels else spelled(code)


def _is_categorical(values: list[Any], variable: Variable) -> bool:
    if all(value in variable.value_labels or isinstance(value, str) for value in values):
        return True
    if variable.value_labels and len(values) <= FEW_VALUES:
        return True
    most = _MOST_CATEGORIES.get(variable.measure or "", 0)
    return len(values) <= min(most, len(variable.cells) / 2) and all(value % 1 == 0 for value in values)
