"""Where the table is in a grid of cells: which row is the header, and which rows are titles, units or notes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

from cgapp.data.cells import MARKS, NUMBER_MARKS

Row = list[str]

# A number or a date in any spelling: digits and punctuation, perhaps with a unit after a space.
_VALUE = re.compile(r"[-−–+(]?[$€£¥₹]? ?[.,]?\d[\d.,'’/: T+-]*([eE][-+]?\d+)?[)%€Z]?( \S{1,5})?")
_UNIT = re.compile(r"[(\[].*[)\]]|%|°.?|[$€£]|[kcmµdn]?([gmlLs]|mol)(/\w+)?|min|h|days|years|mmHg|lbs?", re.ASCII)
_MOST_SUBHEADERS = 3
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """Row indices: the header (None without one) and the first row of data. `notes` counts rows below the data.

    `names_numbers` says whether the header has a word above a column of numbers, so that no case can equal it.
    """

    header: int | None
    first: int
    notes: int
    sure: bool
    names_numbers: bool


class _Sample:
    """What rows from the start and the end of a grid show about its columns."""

    def __init__(self, rows: list[Row]) -> None:
        filled = [row for row in rows if any(row)]
        usual = sorted(sum(map(bool, row)) for row in filled)[len(filled) // 2]
        body = [row for row in filled if sum(map(bool, row)) > usual / 2]
        self.tallies = [Counter(filter(None, cells)) for cells in zip(*filled, strict=True)]
        self.active, self.numeric = [], []
        for place, cells in enumerate(zip(*body, strict=True)):
            present = [cell for cell in cells if cell]
            if len(present) >= min(len(body), max(2, len(body) / 10)):
                self.active.append(place)
                known = [cell for cell in present if cell.lower() not in NUMBER_MARKS]
                if known and sum(map(_is_value, known)) >= len(known) / 2:
                    self.numeric.append(place)
        self.worded = [place for place in self.active if place not in self.numeric]
        self.factors = [place for place in self.worded if len(self.tallies[place]) < self.tallies[place].total() / 4]

    def fill(self, row: Row) -> int:
        return sum(bool(row[place]) for place in self.active)

    def is_wide(self, row: Row) -> bool:
        return self.fill(row) > len(self.active) / 2

    def has_numbers(self, row: Row) -> bool:
        cells = [row[place] for place in self.numeric if row[place].lower() not in NUMBER_MARKS]
        return sum(map(_is_value, cells)) > len(cells) / 2

    def has_levels(self, row: Row) -> bool:
        """Whether most of the row's words turn up again in their columns."""
        counts = [self.tallies[place][row[place]] for place in self.worded if row[place].lower() not in MARKS]
        return sum(count > 1 for count in counts) > len(counts) / 2

    def shares_a_level(self, row: Row) -> bool:
        return any(self.tallies[place][row[place]] > 1 for place in self.factors)

    def is_data(self, row: Row) -> bool:
        if any(row[place].lower() not in NUMBER_MARKS for place in self.numeric):
            return self.has_numbers(row)
        return self.has_levels(row) or any(row[place] for place in self.numeric)

    def is_units(self, row: Row) -> bool:
        cells = [cell for cell in row if cell.lower() not in MARKS]
        if not self.numeric or not any(row) or self.has_numbers(row) or self.has_levels(row):
            return False
        if self.worded and not any(row[place].lower() not in MARKS for place in self.worded):
            return True
        return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells) / 2

    def is_subheader(self, row: Row) -> bool:
        """Whether a row under the header has units, or the second and third headers that survey programs write."""
        if self.is_units(row):
            return True
        if any(_is_value(row[place]) for place in self.numeric) or self.shares_a_level(row) or self.has_levels(row):
            return False
        words = sum(row[place].lower() not in NUMBER_MARKS for place in self.numeric)
        novel = [row[place] for place in self.factors if row[place].lower() not in MARKS]
        if words and words == len(self.numeric):
            return words + len(novel) >= 2
        return len(novel) >= 2 and (bool(self.numeric) or len(set(novel)) < len(novel))


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def find_layout(head: list[Row], tail: list[Row], header: int | None = None) -> Layout:
    """The layout of a grid from its first and last rows, which are the same rows if it is short.

    `header` is the user's choice: the header's row counting from 1, or 0 for none.
    """
    sample = _Sample(head if tail is head else head + tail)
    place, sure = _find_header(head, sample) if header is None else (header - 1 if header else None, True)
    if place is None:
        first = next((i for i, row in enumerate(head) if sample.is_wide(row) or sample.has_numbers(row)), 0)
    else:
        first = place + 1
        while first + 1 < len(head) and first <= place + _MOST_SUBHEADERS and sample.is_subheader(head[first]):
            first += 1
    names = [] if place is None else [head[place][column] for column in sample.numeric]
    names_numbers = any(name.lower() not in NUMBER_MARKS and not _is_value(name) for name in names)
    return Layout(place, first, _count_notes(tail[first:] if tail is head else tail, sample), sure, names_numbers)


def _find_header(head: list[Row], sample: _Sample) -> tuple[int | None, bool]:
    wide = [index for index, row in enumerate(head) if sample.is_wide(row)] or [0]
    if not sample.numeric:
        return _header_among_words(head, wide, sample)
    start = next((index for index in wide if sample.is_data(head[index])), len(head))
    above = [index for index in range(start) if sample.fill(head[index]) >= len(sample.active) / 2]
    above = [i for i in above if not (i - 1 in above and sample.is_units(head[i]) and sample.is_wide(head[i - 1]))]
    if above:
        # A title in a file split on spaces spills over the table's edge; a header does not.
        def fit(index: int) -> tuple[bool, int, int]:
            row = head[index]
            spill = sum(bool(cell) and sample.tallies[place].total() < 2 for place, cell in enumerate(row))
            return not sample.has_levels(row), sample.fill(row) - (spill > 0 and index != start - 1), index

        def has_repeats(index: int) -> bool:
            return len({*head[index]} - {""}) < sum(map(bool, head[index]))

        # Of several full rows, the first has the names and the others describe them.
        best = max(above, key=fit)
        while best - 1 in above and len(sample.active) > 2 and sample.is_subheader(head[best]):
            if has_repeats(best - 1) or not (has_repeats(best) or fit(best - 1)[:2] == fit(best)[:2]):
                break
            best -= 1
        return best, True
    if start == len(head):
        return wide[0], True
    return (start if _names_in_numbers(head[start], sample) else None), False


def _header_among_words(head: list[Row], wide: list[int], sample: _Sample) -> tuple[int | None, bool]:
    """Without numbers, the header is the first row that is no title, unless its words recur below it."""
    place = wide[0]
    for below in wide[1:4]:
        title, row = head[place], head[below]
        if not title[sample.active[0]] or sample.shares_a_level(row) or sample.has_levels(row):
            break
        is_sentence = len(sample.active) <= 2 and title[sample.active[0]].count(" ") > row[sample.active[0]].count(" ")
        stands_apart = bool(sample.factors) and (is_sentence or not any(head[place + 1]))
        if sample.fill(row) < sample.fill(title) or not (stands_apart or sample.fill(row) > sample.fill(title)):
            break
        place = below
    if not sample.has_levels(head[place]):
        return place, True
    letters = "".join(head[place][column] for column in sample.active)
    return (place if len(letters) > 1 and ascii_uppercase.startswith(letters) else None), False


def _names_in_numbers(row: Row, sample: _Sample) -> bool:
    """Whether a row with numbers is a header all the same: years, the names 0, 1, 2, or words unlike those below."""
    cells = [row[place] for place in sample.numeric if row[place]]
    if len(cells) >= 2 and all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        numbers = [int(cell) for cell in cells]
        years = numbers == sorted(set(numbers)) and numbers[0] >= 1800 and numbers[-1] <= 2100
        if years or (len(numbers) >= 3 and numbers == list(range(len(numbers)))):
            return True
    return bool(sample.factors) and all(sample.tallies[place][row[place]] == 1 for place in sample.factors)


def _count_notes(tail: list[Row], sample: _Sample) -> int:
    """How many of the last rows are empty, notes or totals. The first of `tail` is none of these."""
    count = 0
    for above, row in reversed(list(pairwise(tail))):
        place, label = next(((place, cell) for place, cell in enumerate(row) if cell), (0, ""))
        once = sample.tallies[place][label] <= 1
        is_total = once and bool(_SUMMARY.fullmatch(label))
        is_note = once and label.lower() not in NUMBER_MARKS and not sample.has_numbers(row)
        if any(above) and _may_be_a_case(row, sample):
            is_note = False
        elif sample.is_wide(row):  # then only words in place of numbers give it away
            is_note &= any(row[other].lower() not in NUMBER_MARKS for other in sample.numeric)
        if label and not is_total and not (is_note and not sample.has_levels(row)):
            break
        count += 1
    return count


def _may_be_a_case(row: Row, sample: _Sample) -> bool:
    """Whether a row holds little but an identifier, or a number in its place. A note is a sentence or a line."""
    text = "".join(row)
    has_a_number = sample.is_wide(row) and any(_is_value(row[place]) for place in sample.numeric)
    return not re.search(r"[:*#]|^[-=_~`]{3,}$", text) and (" " not in text or has_a_number)
