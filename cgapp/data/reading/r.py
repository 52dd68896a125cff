"""Data frames in R's .rds and .RData files.

The `rdata` package parses the file. Only the frame is then converted, column by column, so that a function or a
fitted model beside it does no harm.
"""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data.cells import listed, spelled
from cgapp.data.reading.limits import check_size
from cgapp.data.reading.options import ReadingOptions
from cgapp.data.reading.provenance import Provenance
from cgapp.data.reading.statistical import Variable, labelled_table
from cgapp.errors import InputError

RObject = Any  # rdata.parser.RObject; the package is slow to import, so that waits for an R file


def frame_names(content: bytes) -> list[str]:
    return list(_RFile(content, None).frames)


def read_r(content: bytes, options: ReadingOptions) -> pd.DataFrame:
    """The data frame called `options.sheet`, or else the largest."""
    file = _RFile(content, options.charset)
    if not file.frames:
        raise InputError("The R file holds no data frame. Save one with saveRDS(as.data.frame(x), file).")
    options.check_sheet(list(file.frames), "data frame")
    name = options.sheet or max(file.frames, key=lambda key: sum(len(c.value) for c in file.frames[key].value))
    skipped: list[str] = []
    table = labelled_table(list(file.variables(file.frames[name], skipped)))
    provenance = Provenance.of(table).one_of(name, list(file.frames), "data frame", options.sheet is not None)
    if skipped:
        provenance = provenance.with_remark(f"Skipped, because their cells are lists: the columns {listed(skipped)}.")
    return provenance.attach(table)


class _RFile:
    def __init__(self, content: bytes, charset: str | None) -> None:
        import rdata

        with warnings.catch_warnings(action="ignore"):  # that a file without a name is assumed to be .rds
            parsed = rdata.parser.parse_data(content)
        self._charset = charset or parsed.extra.encoding or "utf-8"
        objects = self._pairs(parsed.object) or {"": parsed.object}
        self.frames = {name: found for name, found in objects.items() if "data.frame" in self._get(found, "class")}

    def variables(self, frame: RObject, skipped: list[str], prefix: str = "") -> Iterator[Variable]:
        """The frame's columns. A matrix or a frame among them gives several; the names of lists go to `skipped`."""
        for own_name, column in zip(self._get(frame, "names"), frame.value, strict=True):
            name = prefix + spelled(own_name)
            if "data.frame" in self._get(column, "class"):
                yield from self.variables(column, skipped, f"{name}.")
            elif column.info.type.name not in ("LGL", "INT", "REAL", "STR"):
                skipped.append(name)
            elif len(shape := self._get(column, "dim")) > 1:
                parts = np.reshape(self._cells(column).to_numpy(), (-1, shape[0]))
                names = self._pairs(column.attributes).get("dimnames")
                endings = (names and self._vector(names.value[-1])) or range(1, len(parts) + 1)
                for ending, part in zip(endings, parts, strict=True):
                    yield Variable(name if len(parts) == 1 else f"{name}.{ending}", pd.Series(part))
            else:
                yield self._variable(name, column)

    def _variable(self, name: str, column: RObject) -> Variable:
        """With the attributes that the haven package gives to a column from SPSS or Stata."""
        labels = self._pairs(column.attributes).get("labels")
        value_labels = dict(zip(self._vector(labels), self._get(labels, "names"), strict=False)) if labels else {}
        missing = [(code, code) for code in self._get(column, "na_values")]
        missing += [(ends[0], ends[1]) for ends in [self._get(column, "na_range")] if ends]
        return Variable(name, self._cells(column), next(iter(self._get(column, "label")), None), value_labels, missing)

    def _cells(self, column: RObject) -> pd.Series:
        check_size(len(column.value), 1)
        kind, classes = column.info.type.name, self._get(column, "class")
        if kind == "STR":
            return pd.Series(self._vector(column), dtype="str")
        numbers = np.ma.filled(np.ma.asarray(column.value).astype(float), np.nan)
        if "factor" in classes:
            # R's order of levels is the author's. The level that addNA() makes is a gap.
            places, levels = pd.factorize(pd.Series([None, *self._get(column, "levels")], dtype="str"))
            return pd.Series(pd.Categorical.from_codes(places[np.nan_to_num(numbers).astype(int)], levels, True))
        if "Date" in classes:
            return pd.Series(pd.to_datetime(numbers, unit="D"))
        if "POSIXct" in classes:
            stamps = pd.Series(pd.to_datetime(numbers, unit="s", utc=True))
            with contextlib.suppress(KeyError, ValueError, IndexError):  # R leaves the computer's own zone unnamed
                stamps = stamps.dt.tz_convert(self._get(column, "tzone")[0] or "UTC")
            return stamps
        if "integer64" in classes:  # whole numbers in the bits of floats
            whole = np.asarray(column.value).view(np.int64)
            return pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))
        return pd.Series(numbers, dtype="boolean" if kind == "LGL" else float)

    def _get(self, owner: RObject, attribute: str) -> list[Any]:
        found = self._pairs(owner.attributes).get(attribute)
        return self._vector(found) if found else []

    def _vector(self, vector: RObject) -> list[Any]:
        from rdata.conversion import convert_char

        if vector.info.type.name == "STR":
            return [convert_char(text, default_encoding=self._charset) for text in vector.value]
        return vector.value.tolist() if isinstance(vector.value, np.ndarray) else []

    def _pairs(self, pairs: RObject) -> dict[str, RObject]:
        """The entries of a named pairlist, which holds a workspace's objects or an object's attributes."""
        entries = {}
        while pairs is not None and pairs.info.type.name == "LIST" and pairs.tag is not None:
            symbol = pairs.tag.referenced_object or pairs.tag
            entries[symbol.value.value.decode(self._charset, "replace")], pairs = pairs.value
        return entries
