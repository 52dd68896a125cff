"""Numbers written as text: decimal commas, thousands separators, signs and units."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import LETTER
from cgapp.data.transforms import Floats

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_CURRENCY = "[$€£¥₹]"
# Letters need a space before them, so that codes such as "5a" or "1Fam" stay words.
_UNIT = rf"^(?P<before>[+-]?){_CURRENCY} ?|(?P<after>\d)( ?(%|°[CF]?|{_CURRENCY})| {LETTER}({LETTER}|[/²³]){{0,5}})$"


@dataclass(frozen=True)
class Numerals:
    """`numbers` has NaN for a text that is no number. `doubtful` is a text that the other decimal mark also reads."""

    numbers: Floats
    decimal: str
    doubtful: str | None


def parse_numerals(texts: pa.Array, decimal: str | None = None, likely: str | None = None) -> Numerals:
    """Read tidy texts as numbers.

    The decimal mark is `decimal` if given, else the one that reads more of the texts, else `likely`.
    """
    texts = _bare(texts)
    if decimal:
        return Numerals(_read(texts, decimal), decimal, None)
    point = _read(texts, ".")
    if not pc.any(pc.match_substring_regex(texts, r",|\.\d{3}(\.|$)")).as_py():
        return Numerals(point, ".", None)
    comma = _read(texts, ",")
    lead = int(np.isnan(comma).sum()) - int(np.isnan(point).sum())
    mark = "." if lead > 0 else "," if lead < 0 else likely or "."
    differing = np.flatnonzero(np.abs(point - comma) > 0)
    doubtful = pc.min(texts.take(differing)).as_py() if lead == 0 and not likely else None
    return Numerals(point if mark == "." else comma, mark, doubtful)


def _bare(texts: pa.Array) -> pa.Array:
    """Without a unit that the cells share, and with any minus sign in front."""
    if not pc.any(pc.match_substring_regex(texts, r"[^0-9.,eE+-]|\d-$")).as_py():
        return texts
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), "^[−–]", "-")
    texts = pc.replace_substring_regex(texts, r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2")
    with_unit = texts.filter(pc.match_substring_regex(texts, _UNIT))
    units = pc.unique(pc.replace_substring_regex(with_unit, r"[\d.,' +-]", ""))
    # "5 kg" beside "300 g" must not be read as 5 and 300.
    return pc.replace_substring_regex(texts, _UNIT, r"\1\2") if len(units) == 1 else texts


def _read(texts: pa.Array, decimal: str) -> Floats:
    group = "[, '’]" if decimal == "." else "[. '’]"
    grouped = pc.match_substring_regex(
        texts, rf"^[+-]?[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}(\{decimal}\d*)?$"
    )
    if pc.any(grouped).as_py():
        texts = pc.if_else(grouped, pc.replace_substring_regex(texts, group, ""), texts)
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "?"), ",", ".")
    plain = pc.if_else(pc.match_substring_regex(texts, _PLAIN), texts, None)
    numbers = pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers, np.nan)
