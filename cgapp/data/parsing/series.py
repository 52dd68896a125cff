"""A pandas column of any type as floats, or as codes and its distinct texts. These are the passes over all rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import plain_floats, spelled
from cgapp.data.parsing.dates import days_of
from cgapp.data.transforms import Floats

MANY_TEXTS = 5000
"""Beyond this many distinct texts a column is numbers, dates or identifiers, and no text is visited in Python."""


def factorise(series: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """Each row's index into the column's distinct cells, and those as tidy text. A missing cell is an empty text.

    A text may be listed that no row has.
    """
    array = series.array
    if isinstance(array, pd.Categorical):
        texts = [spelled(cell) for cell in array.categories.tolist()]
        codes = array.codes.astype(np.intp)
        codes[codes < 0] = len(texts)
        return codes, pa.array([*texts, ""], pa.string())
    if isinstance(array, pd.arrays.ArrowStringArray):
        codes, distinct = _factorise_strings(pa.array(array))
        if len(distinct) > MANY_TEXTS:
            return codes, pc.utf8_trim_whitespace(distinct.fill_null(""))
        cells = distinct.to_pylist()
    elif series.dtype == object:
        # Equal cells are nearly always the same object, and addresses hash 2 to 4 times faster. A text that
        # turns up twice among the distinct cells is joined later, like any other two spellings of one level.
        objects = series.to_numpy()
        codes, addresses = pd.factorize(np.frombuffer(objects.tobytes(), np.intp), size_hint=64)
        places = np.empty(len(addresses), np.intp)
        places[codes] = np.arange(len(codes))
        cells = objects[places].tolist()
        if len(cells) > 64:
            joined, kept = pd.factorize(np.array([c if type(c) is str else spelled(c) for c in cells], object))
            codes, cells = joined[codes], kept.tolist()
    else:
        codes, uniques = pd.factorize(series, use_na_sentinel=False)
        cells = uniques.tolist()
    return codes, pa.array([spelled(cell) for cell in cells], pa.string())


def among(texts: pa.Array, marks: frozenset[str]) -> np.ndarray:
    """Which texts are one of these, in any letter case."""
    return pc.is_in(pc.utf8_lower(texts), pa.array(list(marks))).to_numpy(zero_copy_only=False)


def plain_numbers(series: pd.Series, decimal: str | None) -> Floats | None:
    """A column of text as floats, if every cell is a bare number with this decimal mark or a plain gap."""
    array = series.array
    if decimal is None or not isinstance(array, pd.arrays.ArrowStringArray):
        return None
    texts = pa.array(array)
    if not len(texts) or ((texts[0].as_py() or "")[:1].isalpha() and texts[0].as_py() != "NA"):
        return None
    floats = plain_floats(texts, decimal)
    return None if floats is None else floats.to_numpy(zero_copy_only=False)


def typed_numbers(series: pd.Series) -> Floats | None:
    """The column as floats if its type is numeric, a duration (in days) or a date (in days since 1970)."""
    dtype = series.dtype
    if dtype == np.float64:
        return series.to_numpy()
    if dtype.kind in "iuf":
        return series.to_numpy(np.float64, na_value=np.nan)
    if dtype.kind == "m":
        return (series / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)
    return days_of(pd.to_datetime(series)) if dtype.kind == "M" else None


def _factorise_strings(strings: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    strings = strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings
    letters = _single_letters(strings)
    if letters is None:
        encoded = pc.dictionary_encode(strings, null_encoding="encode")
        return encoded.indices.to_numpy().astype(np.intp), encoded.dictionary
    low, high = letters.min(), letters.max()
    return (letters - low).astype(np.intp), pa.array([chr(letter) for letter in range(low, int(high) + 1)], pa.string())


def _single_letters(strings: pa.Array) -> np.ndarray | None:
    """The bytes of a column such as M/F or Y/N, which are codes already and need no hashing."""
    if strings.type != pa.large_string() or strings.null_count or not len(strings):
        return None
    offsets = np.frombuffer(strings.buffers()[1], np.int64, len(strings) + 1, 8 * strings.offset)
    if offsets[-1] - offsets[0] != len(strings) or (offsets[1:] == offsets[:-1]).any():
        return None
    return np.frombuffer(strings.buffers()[2], np.uint8, len(strings), int(offsets[0]))
