"""Numbers written as text: decimal commas, thousands separators, signs and units."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import LETTER, plain_floats
from cgapp.data.transforms import Floats

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_CURRENCY = "[$€£¥₹]"
_WORD = rf"{LETTER}(?:{LETTER}|[/23]){{0,5}}"
# Letters need a space before them, so that codes such as "5a" or "1Fam" stay words.
_UNIT = rf"^[+-]?(?P<before>{_CURRENCY})|\d(?: ?(?P<sign>%|°[CF]?|{_CURRENCY})| (?P<word>{_WORD}))$"


def find_unit(texts: pa.Array, counts: np.ndarray) -> str:
    """The unit or currency sign that most rows carry among those that carry one."""
    if _are_bare(texts):
        return ""
    rows: Counter[str] = Counter()
    for found, count in zip(pc.extract_regex(_signed(texts), _UNIT).to_pylist(), counts.tolist(), strict=True):
        if found:
            rows["".join(found.values())] += count
    unit = min(rows, key=lambda unit: (-rows[unit], unit), default="")
    # Among bare numbers, a rare "300 g" is written out because it is not in the column's unit.
    return unit if not unit[:1].isalpha() or rows[unit] >= counts.sum() / 10 else ""


def find_decimal(texts: pa.Array, unit: str, likely: str | None) -> tuple[str, str | None]:
    """The decimal mark that reads more of the texts, else `likely`; and a text that is in doubt, if nothing decides."""
    if not pc.any(pc.match_substring_regex(texts, r",|\.\d{3}(\D|$)")).as_py():
        return "." if not likely or pc.any(pc.match_substring_regex(texts, r"\.\d")).as_py() else likely, None
    bare = _bare(texts, unit)
    point, comma = _read(bare, "."), _read(bare, ",")
    lead = int(np.isnan(comma).sum()) - int(np.isnan(point).sum())
    if lead or likely:
        return "." if lead > 0 else "," if lead < 0 else likely or ".", None
    return ".", pc.min(texts.take(np.flatnonzero((point < comma) | (point > comma)))).as_py()


def parse_numerals(texts: pa.Array, decimal: str, unit: str = "") -> Floats:
    """Tidy texts as numbers, with NaN for one that has another decimal mark or unit, or is no number."""
    plain = plain_floats(texts, decimal)
    numbers = _read(_bare(texts, unit), decimal) if plain is None else plain.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def spelling_matters(texts: list[str], decimal: str, are_codes: bool) -> bool:
    """Whether numerals say more than their numbers do: one has a leading zero, or two differ as "1.1" and "1.10".

    Where they `are_codes` for certain, so does "1.10" beside "1.2", or a numeral that is too long for a float.
    """
    numerals = [found for text in set(texts) if (found := re.fullmatch(rf"(-?\d+)(?:\{decimal}(\d+))?", text))]
    if any(re.match(r"0\d", found[1]) or (are_codes and len(found[1]) > 15) for found in numerals):
        return True
    fractions = [(found[1], found[2]) for found in numerals if (found[2] or "").strip("0")]
    if are_codes and len({len(digits) for _, digits in fractions}) > 1:
        return any(digits.endswith("0") for _, digits in fractions)
    return len({(whole, digits.rstrip("0")) for whole, digits in fractions}) < len(fractions)


def _are_bare(texts: pa.Array) -> bool:
    return not pc.any(pc.match_substring_regex(texts, r"[^0-9.,eE+-]|\d-$")).as_py()


def _signed(texts: pa.Array) -> pa.Array:
    """With any minus sign as a hyphen in front."""
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), "^[−–]", "-")
    return pc.replace_substring_regex(texts, r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2")


def _bare(texts: pa.Array, unit: str) -> pa.Array:
    """Without this unit. Any other stays, so that "300 g" is never read as 300 beside "5 kg"."""
    if _are_bare(texts):
        return texts
    if not unit:
        return _signed(texts)
    # "1 day" goes with "3 days", but "m" not with "ms".
    pattern = rf"\Q{unit.removesuffix('s')}\Es?" if len(unit.removesuffix("s")) > 2 else rf"\Q{unit}\E"
    return pc.replace_substring_regex(_signed(texts), rf"^([+-]?){pattern} ?|(\d) ?{pattern}$", r"\1\2")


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
    return pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
