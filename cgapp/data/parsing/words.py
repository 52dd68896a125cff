"""A column of words: which texts are gaps, and which are two spellings of one level."""

from dataclasses import dataclass, field

import numpy as np

from cgapp.data.cells import MARKS, PLAIN_MARKS, folded, level_order, listed
from cgapp.data.parsing.formats import ColumnFormat
from cgapp.data.parsing.series import MANY_TEXTS
from cgapp.words import counted


@dataclass(frozen=True, eq=False)
class Words:
    """`codes` index `labels`, with −1 for a gap. A `declared` column came as a categorical.

    `remarks` name the cells that were not taken as written, and `doubts` say what was ambiguous, under the name of
    the keyword that settles it. `numerals` counts the labels that are numbers.
    """

    codes: np.ndarray
    labels: list[str]
    counts: np.ndarray
    declared: bool = False
    format: ColumnFormat = field(default_factory=ColumnFormat)
    remarks: tuple[str, ...] = ()
    doubts: dict[str, str] = field(default_factory=dict)
    numerals: int = 0

    @property
    def has_na(self) -> bool:
        """Whether a level is called "NA" that could also be a mark for missing."""
        return not self.declared and len(self.labels) <= MANY_TEXTS and "NA" in self.labels


def marks_remark(marks: dict[str, int]) -> tuple[str, ...]:
    """A remark on the marks for missing, given with their rows, that are not the plain ones that programs write."""
    unusual = sorted(mark for mark in marks if mark not in PLAIN_MARKS)
    rows = sum(marks[mark] for mark in unusual)
    return (f"{listed(unusual)} ({counted(rows, 'row')}) was read as missing.",) if unusual else ()


def parse_words(
    codes: np.ndarray,
    texts: list[str],
    counts: list[int],
    *,
    keep_case: bool,
    keep_na: bool | None,
    declared: bool = False,
    ordered: bool = False,
) -> Words:
    """The levels among a column's distinct `texts`, which `codes` index and `counts` count."""
    tally: dict[str, int] = {}
    for text, count in zip(texts, counts, strict=True):
        if count:
            tally[text] = tally.get(text, 0) + count
    doubts = {}
    marks = [text for text in tally if (not text if declared else _is_mark(text, tally))]
    if "NA" in marks:
        keep = keep_na
        if keep is None:
            keep = _two_letter_codes(tally)
            doubts["gaps"] = f"“NA” ({counted(tally['NA'], 'row')}) was " + (
                "kept as a level; it could mean missing." if keep else "read as missing; it could be a level."
            )
        if keep:
            marks.remove("NA")
    remarks = marks_remark({mark: tally.pop(mark) for mark in marks})
    usual = {} if keep_case or declared else _usual_spellings(tally)
    labels = [text for text in tally if text not in usual]
    if not ordered:
        labels.sort(key=level_order)
    places = {label: place for place, label in enumerate(labels)}
    lookup = np.array([places.get(usual.get(text, text), -1) for text in texts], np.int16)
    for text, label in usual.items():
        tally[label] += tally[text]
    if usual:
        doubts["keep_case"] = f"{listed(sorted(usual))} joined another spelling of the same word."
    rows = np.array([tally[label] for label in labels], int)
    return Words(lookup.take(codes), labels, rows, declared, remarks=remarks, doubts=doubts)


def _is_mark(text: str, tally: dict[str, int]) -> bool:
    # "Na" is sodium, "Nan" a name, and "-" beside "+" a test result.
    if text in ("Na", "Nan", "Nat") or (text in ("-", "--") and "+" in tally):
        return False
    return text.lower() in MARKS


def _two_letter_codes(tally: dict[str, int]) -> bool:
    """Whether "NA" stands among its like, as Namibia or North America does."""
    others = [text for text in tally if text.lower() not in MARKS]
    return (
        len(others) >= 2
        and all(text.isupper() and 2 <= len(text) <= 5 for text in others)
        and (sum(len(text) == 2 for text in others) > len(others) / 2)
    )


def _usual_spellings(tally: dict[str, int]) -> dict[str, str]:
    """For each text that differs from a commoner one only in its spelling, that one."""
    groups: dict[str, list[str]] = {}
    for text in tally:
        groups.setdefault(folded(text), []).append(text)
    # Case carries the meaning where it is all that tells the levels apart, and in genotypes: AA, Aa, aa.
    if len(groups) in (1, len(tally)) or any(len(key) == 2 and len(texts) > 2 for key, texts in groups.items()):
        return {}
    usual = {key: min(texts, key=lambda text: (-tally[text], text)) for key, texts in groups.items()}
    return {text: usual[folded(text)] for text in tally if usual[folded(text)] != text}
