"""What parts the cells of a text file, to judge by its first lines."""

import csv
import re
from collections import Counter

SEPARATORS = ("\t", ";", "|", ",", " ")  # in order of preference: a comma may be a decimal mark, a space part of a word
_LINED_UP = re.compile(r" *[-\d.?]+ {2,}[-\d.?][-\d.? ]*\t")


def split_lines(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell of more than 128 kB, which a wrong separator or an open quote makes
        return [line.split(separator) for line in lines]


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most lines the same number of cells."""
    lines = [line for line in lines if line.strip()] or [""]
    shares = {}
    for separator in SEPARATORS:
        widths = Counter(map(len, split_lines(lines, separator)))
        width, count = max(widths.items(), key=lambda item: (item[0] > 1, item[1]))
        # Lines that are split at all count a little, since rows may leave out their last cells.
        shares[separator] = (count + 0.5 * (widths.total() - widths[1] - count)) / widths.total() if width > 1 else 0
    best = max(SEPARATORS[:-1], key=shares.__getitem__)
    words = [word for line in lines for word in line.split() if best in word]
    decimal_commas = best == "," and all(re.fullmatch(r"[-+]?[\d.]+,\d+", word) for word in words)
    # Numbers lined up with spaces may be followed by a tab and a name.
    lined_up = best == "\t" and sum(bool(_LINED_UP.match(line)) for line in lines) > 0.8 * len(lines)
    if shares[best] >= 0.5 and not decimal_commas and not lined_up:
        return best
    if shares[" "] >= 0.6 and shares[" "] >= shares[best]:
        return " "
    # "1,5" under a header with no comma is one column of numbers.
    return ";" if decimal_commas and "," not in lines[0] else best


def aligned_spans(lines: list[str]) -> list[tuple[int, int | None]] | None:
    """Where each column starts and ends, if they line up so that a cell may be empty or hold spaces; else None."""
    spaced = [line.rstrip() for line in lines if "  " in line.strip()]
    if len(spaced) < sum(bool(line.strip()) for line in lines) / 2 or any(
        '"' in line or "\t" in line for line in spaced
    ):
        return None
    width = max(map(len, spaced))
    ink = "".join("x" if any(line[place : place + 1].strip() for line in spaced) else " " for place in range(width))
    runs = [run.span() for run in re.finditer("x+", ink)]
    # Spaces inside cells can line up too; then one side of the single space has no name above it.
    named = [bool(spaced[0][start:end].strip()) for start, end in runs]
    starts = [
        start
        for place, (start, _) in enumerate(runs)
        if place == 0 or start - runs[place - 1][1] > 1 or (named[place] and named[place - 1])
    ]
    if len(starts) < max(2, min(len(line.split()) for line in spaced)):
        return None
    return list(zip([0, *starts[1:]], [*starts[1:], None], strict=True))
