"""Networks as tables: a row for each arrow, or an adjacency matrix."""

import csv
import io
from collections.abc import Iterator

from cgapp.data.cells import listed
from cgapp.errors import InputError
from cgapp.formats.importing.links import Links
from cgapp.formats.importing.matching import Matcher
from cgapp.formats.names import skeleton
from cgapp.words import arrow, counted, listing

Rows = list[list[str]]

_HEADINGS = (("from", "to"), ("parent", "child"), ("source", "target"), ("cause", "effect"))
_SUPPORT = (("strength", "direction"), ("link", "direction"))  # bnlearn's boot.strength, and our own consensus
_TRUTH = {"": 0.0, "false": 0.0, "true": 1.0}
_MOST_TITLE_ROWS = 10


def table_links(text: str, names: Matcher) -> tuple[str, Links] | None:
    """The kind of table and its links; None if the text is no such table."""
    readings = [_rows(text, delimiter) for delimiter in ",;\t| "]
    for rows in _below_titles(readings):
        heading = [cell.casefold() for cell in rows[0]]
        if matrix := _labelled(rows):
            return "adjacency matrix", _matrix_links(matrix, names)
        if pair := next((pair for pair in _HEADINGS if set(pair) <= set(heading)), None):
            return "table of arrows", _listed_links(rows[0], rows[1:], pair, names)
    if bare := next((rows for rows in readings if rows and all(len(row) == 2 for row in rows)), None):
        return "table of arrows", _listed_links(list(_HEADINGS[0]), bare, _HEADINGS[0], names)
    return None


def _rows(text: str, delimiter: str) -> Rows:
    """The cells, without empty rows and columns. A heading that is one cell short, as R writes it, gets its corner."""
    try:
        cells = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in ([cell.strip() for cell in row] for row in cells) if any(row)]
    except csv.Error:
        return []
    if len(rows) > 1 and {len(row) for row in rows[1:]} == {len(rows[0]) + 1} and all(row[-1] for row in rows[1:]):
        rows[0] = ["", *rows[0]]
    used = {place for row in rows for place, cell in enumerate(row) if cell}
    return [[cell for place, cell in enumerate(row) if place in used] for row in rows]


def _below_titles(readings: list[Rows]) -> Iterator[Rows]:
    """Each reading from its first row on, then from each later one as long as only titles stand above."""
    for start in range(_MOST_TITLE_ROWS):
        for rows in readings:
            if rows[start:] and all(sum(map(bool, row)) < sum(map(bool, rows[start])) for row in rows[:start]):
                yield rows[start:]


def _number(cell: str) -> float | None:
    try:
        return _TRUTH[cell.casefold()] if cell.casefold() in _TRUTH else float(cell.replace(",", "."))
    except ValueError:
        return None


def _listed_links(heading: list[str], rows: Rows, pair: tuple[str, str], names: Matcher) -> Links:
    """With a column of support, an arrow counts if its link and its direction each have at least one half."""
    keys = [cell.casefold() for cell in heading]
    support = next((columns for columns in _SUPPORT if set(columns) <= set(keys)), ())
    links, weak = Links(), []
    for row in rows:
        cells = dict(zip(keys, row, strict=False))
        parent, child, *shares = (cells.get(key, "") for key in (*pair, *support))
        if not (parent and child):
            raise InputError(f"The row “{', '.join(row)[:80]}” does not name both ends of an arrow. Complete it.")
        numbers = [number for share in shares if share and (number := _number(share)) is not None and 0 <= number <= 1]
        if len(numbers) < len(shares):
            raise InputError(f"In the row “{', '.join(row)[:80]}”, give {listing(support)} as numbers from 0 to 1.")
        if min(numbers, default=1) >= 0.5:
            links.add(names.find(parent), names.find(child))
        else:
            weak.append(arrow((parent, child)))
    if weak:
        rule = f"with {' or '.join(support)} below 0.5"
        links.notes.append(f"Skipped {counted(len(weak), 'arrow')} {rule}: {listing(weak, 3)}.")
    if unused := [name for name, key in zip(heading, keys, strict=True) if key not in ("", *pair, *support)]:
        links.notes.append(f"Nothing was read from {listed(unused)}.")
    return links


def _labelled(rows: Rows) -> Rows | None:
    """An adjacency matrix with the rows' names in its first column; None if `rows` are no such matrix."""
    heading, *body = rows
    if len(body) < 2 or any(len(row) != len(heading) for row in body):
        return None
    known = set(map(skeleton, heading)) - {""}
    for place, column in enumerate(zip(*body, strict=True)):
        if len(known.intersection(map(skeleton, column))) > len(body) / 2:
            matrix = [[row[place], *row[:place], *row[place + 1 :]] for row in rows]
            cells = [_number(cell) for row in matrix[1:] for cell in row[1:]]
            return matrix if cells.count(None) < len(cells) / 2 else None
    # Otherwise a square, whose rows are numbered or have no names, and so follow the order of the columns.
    size = len(body)
    numbered = len(heading) == size + 1 and all(row[0].isdigit() for row in body)
    if (numbered or len(heading) == size) and all(_number(cell) in (0, 1) for row in body for cell in row[-size:]):
        return [[name, *row[-size:]] for name, row in zip(["", *heading[-size:]], rows, strict=True)]
    return None


def _matrix_links(matrix: Rows, names: Matcher) -> Links:
    links = Links(notes=["Each row was read as a parent, and each column as a child."])
    (_, *parents), *columns = zip(*matrix, strict=True)
    known = set(map(skeleton, parents))
    for child, *cells in columns:
        numbers = list(map(_number, cells))
        if skeleton(child) not in known and not set(numbers) <= {0, 1}:
            links.notes.append(f"Nothing was read from {listed([child])}.")
            continue
        for parent, cell, number in zip(parents, cells, numbers, strict=True):
            if number not in (0, 1):
                raise InputError(
                    f"The matrix has {cell[:20]} in the row “{parent[:40]}”. "
                    "Give 1 for an arrow from a row to a column, and 0 for none."
                )
            if number:
                links.add(names.find(parent), names.find(child))
    return links
