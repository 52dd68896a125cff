"""Numbers such as −99 or 9999 that stand for "missing". Taken as data, they link every column that has them."""

import re
from collections.abc import Mapping

import numpy as np

from cgapp.data.cells import spelled
from cgapp.data.parsing.shape import Shape
from cgapp.data.transforms import Floats

_NINES = re.compile(r"-?99+(\.9+)?")
_CUSTOMARY = re.compile(r"-?(9+[6-9]|99+\.9+|88+|77+)|-[789]")
_NO_ANSWER = re.compile(
    r"(don.?t|do not|not) know|refus|missing|unknown|no (answer|response)|not (applic|asked|answered|stated)|inapplic"
    r"|^(dk|na|n/a|iap)\b",
    re.IGNORECASE,
)
_MOST_AT_ONE_END = 4


def find_missing_codes(numbers: Floats, shape: Shape, labels: Mapping[str, float]) -> tuple[float, ...]:
    """The values that a label calls no answer, and the codes that lie far outside the column's other values."""
    codes = {number for label, number in labels.items() if _NO_ANSWER.search(label)}
    if len(labels) >= shape.distinct:  # where every value has a label, having one marks nothing
        labels = {}
    low, high = (shape.quantiles.item(0), shape.quantiles.item(-1)) if shape.distinct >= 3 else (0, 0)
    if _is_customary(low, labels) or _is_customary(high, labels) or _is_negative_code(low):
        values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        for _ in range(2):  # a code at one end hides how far out the other end is
            for step in (1, -1):
                rest = ~np.isin(values, list(codes))
                codes.update(_codes_at_start(values[rest][::step], counts[rest][::step], labels))
    return tuple(sorted(codes))


def _is_customary(value: float, labels: Mapping[str, float]) -> bool:
    return bool(_CUSTOMARY.fullmatch(f"{value:.15g}")) or (value != 0 and value in labels.values())


def _is_negative_code(value: float) -> bool:
    return value <= -9 and value % 1 == 0


def _codes_at_start(values: Floats, counts: np.ndarray, labels: Mapping[str, float]) -> list[float]:
    """The first few of a column's sorted values, such as 99 and 98, if they are codes."""
    for size in range(min(_MOST_AT_ONE_END, len(values) - 2), 0, -1):
        codes, rest, rows = values[:size].tolist(), values[size:], int(counts[:size].sum())
        if all(_is_customary(code, labels) for code in codes):
            # A lone outlier is 88 or 97 by chance too often.
            is_code = rows >= 3 or any(_NINES.fullmatch(spelled(code)) or code in labels.values() for code in codes)
        else:
            is_code = size == 1 and rows >= 3 and _is_negative_code(codes[0]) and codes[0] < rest[0]
        gap, span = abs(rest[0] - codes[-1]), abs(rest[-1] - rest[0])
        # Below a quantity that is never negative, a code need not be as far away as the values are wide.
        below_zero = codes[-1] < 0 <= rest[0] and len(rest) >= 20 and gap > rest[len(rest) // 10] - rest[0]
        # The year 97 after 95 and 96, or a labelled 5 after 3 and 4, is far only by the width of the other values.
        stands_apart = gap > max(0.3 * abs(codes[-1]), 2 * np.abs(np.diff(rest)).min())
        if is_code and stands_apart and (gap > span / (2 if rows >= 3 else 1) or (below_zero and rows >= 3)):
            return codes
    return []
