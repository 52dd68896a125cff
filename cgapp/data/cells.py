"""Single cells: how they are spelled, which mean "missing", and the order of levels."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.words import number

MAX_LEVELS = 256
FEW_VALUES = 7
"""A numeric column with no more distinct values than this usually holds codes."""

GAP_LEVEL = "(missing)"
OTHER_LEVEL = "(other)"
ROW_NAMES = "(row)"  # the name of a first column that the header leaves blank

# In lower case. "None" and "unknown" are absent: in a column of words they are answers.
MARKS = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "\\n", "?", ".", "..", "-", "--", "–", "—"}
    | {"#n/a", "#na", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
)
NUMBER_MARKS = MARKS | {"none", "missing", "unknown", "nd", "n.d.", "*"}
PLAIN_MARKS = ["", "NA", "?", "."]
"""The marks that programs write, in their exact spelling."""

LETTER = r"[A-Za-zµ\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}]"
"""For Arrow's regular expressions. It compiles one on every call, and the full class \\pL takes milliseconds."""

_PLAIN_MARKS, _SHORT = pa.array(PLAIN_MARKS), 2000
_INVISIBLE = dict.fromkeys([0, 0x200B, 0xFEFF, *range(0xD800, 0xE000)])
# The apostrophe that keeps a spreadsheet from running "+ve" as a formula, as in our own CSV files.
_GUARD = re.compile(r"(^|;[ \"]*)'(?= ?[=+\-@＝＋－＠])")
_TIDY = re.compile(r"[!-&(-~]*")  # no space, apostrophe, control character or accent
_DIGITS = re.compile(r"([0-9]{1,18})")


def spelled(cell: object) -> str:
    """A cell as tidy text: no stray spaces, whole numbers without a point, and nothing for a missing value."""
    if isinstance(cell, str):
        if _TIDY.fullmatch(cell):
            return cell
        text = " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())
        return _GUARD.sub(r"\1", text).lstrip() if "'" in text else text
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else repr(float(str(cell)) + 0.0).removesuffix(".0")
    return spelled(str(cell).removesuffix(" 00:00:00"))


def numeral(value: float, digits: int = 10) -> str:
    """A column's value for a sentence: a year has no comma, and ten billion no row of zeros."""
    return spelled(float(f"{value:.{digits}g}")) if value == 0 or 1e-4 <= abs(value) < 1e4 else number(value, digits)


def plain_floats(texts: pa.Array | pa.ChunkedArray, decimal: str) -> pa.Array | pa.ChunkedArray | None:
    """Texts as floats, or None unless each is a bare number with this decimal mark, or a plain mark for missing."""
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "?"), ",", ".")
    with contextlib.suppress(pa.ArrowInvalid):
        if len(texts) > _SHORT:  # a cast that fails takes as long as any, so a few cells go first
            _without_marks(texts[:32]).cast(pa.float64())
        else:
            with contextlib.suppress(pa.ArrowInvalid):
                return texts.cast(pa.float64())
        return _without_marks(texts).cast(pa.float64())
    return None


def _without_marks(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    texts = pc.ascii_trim_whitespace(texts)
    marks = pc.is_in(texts, _PLAIN_MARKS)
    return pc.if_else(marks, None, texts) if pc.any(marks).as_py() else texts


def folded(label: str) -> str:
    """What the spellings of one level share, whatever their letter case, letter width or final full stop."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


@lru_cache(maxsize=4096)
def level_order(label: str) -> tuple[list[str | int], str]:
    """A sort key that ignores case and puts "D2" before "D10"."""
    parts = _DIGITS.split(label.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], label


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a column's name, in lower case: "PassengerId" gives ("passenger", "id"). There is at least one."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\x00-\x7f]+", name)) or ("",)


def listed(items: Iterable[object], most: int = 5) -> str:
    """Items for a message: quoted, and cut short after `most`."""
    texts = [str(item) for item in items]
    shown = ", ".join(f"“{text if len(text) <= 60 else text[:59] + '…'}”" for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def unique_names(headers: Iterable[object]) -> list[str]:
    """Column names that are tidy, never empty and never repeated."""
    texts = [spelled(header) for header in headers]
    taken = set(texts)
    names: dict[str, None] = {}
    for place, text in enumerate(texts, 1):
        name = stem = text or f"column {place}"
        repeat = 1
        while name in names or (name != text and name in taken):
            repeat += 1
            name = f"{stem} ({repeat})"
        names[name] = None
    return list(names)
