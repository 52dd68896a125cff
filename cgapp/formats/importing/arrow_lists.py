"""Three ways to write down arrows: a model string, a from/to table and a Hugin NET file."""

import csv
import io
import re
from collections.abc import Iterator

from cgapp.errors import InputError
from cgapp.formats.graphs import model_string_names
from cgapp.formats.hugin import hugin_names
from cgapp.formats.importing.matching import Matcher

Found = Iterator[tuple[str | None, str | None]]

_HEADINGS = (("from", "to"), ("parent", "child"), ("source", "target"), ("cause", "effect"))


def model_string_arrows(text: str, names: Matcher) -> Found:
    """Reads `[a][b|a][c|a:b]`, also as R prints it: in quotes, after `[1]`, or over several lines."""
    text = re.sub(r'^\[1\]\s+(?=")', "", text.strip()).strip("\"'")
    family = re.compile(r"\[([^\[\]|]+)(?:\|([^\[\]|]+))?\]")
    if rest := family.sub("", text).strip():
        raise InputError(f"The model string cannot be read near “{rest[:40]}”. Write it as [a][b|a][c|a:b].")
    ours = {alias: name for name, alias in model_string_names(names.variables).items()}

    def find(name: str) -> str | None:
        return names.find(ours.get(name, name.strip()))

    for child, parents in family.findall(text):
        found = find(child)
        yield from ((find(parent), found) for parent in parents.split(":") if parent)


def table_arrows(text: str, names: Matcher) -> Found:
    """Reads a CSV with columns from and to (or the like), or with just two columns and no heading."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=delimiter)]
    except csv.Error as error:
        raise InputError(f"The file cannot be read as CSV ({error}). Save it as CSV again.") from error
    rows = [row for row in rows if any(row)]
    heading = [cell.casefold() for cell in rows[0]] if rows else []
    pair = next((pair for pair in _HEADINGS if set(pair) <= set(heading)), None)
    if pair is None and len(heading) != 2:
        raise InputError(
            "This is not a model string, a Hugin NET file, a Tetrad knowledge file or a table of arrows. "
            "For a table, give a CSV one row per arrow and two columns headed from and to."
        )
    start, end = map(heading.index, pair) if pair else (0, 1)
    for row in rows[1:] if pair else rows:
        if len(row) <= max(start, end) or not (row[start] and row[end]):
            raise InputError(f"The row “{', '.join(row)[:80]}” does not name both ends of an arrow. Complete it.")
        yield names.find(row[start]), names.find(row[end])


def hugin_arrows(text: str, names: Matcher) -> Found:
    """Reads the heads of the potentials. A node is recognised by its name or by its label."""
    strings: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match[0].startswith("%"):
            return ""
        strings.append(match[0][1:-1])
        return f'"{len(strings) - 1}"'

    code = re.sub(r'"(?:[^"\\\n]|\\.)*+"?|%.*', set_aside, text)
    if code.count("{") != code.count("}") or not code.rstrip().endswith("}"):
        raise InputError(
            "The NET file is incomplete: it breaks off in the middle of a node or a potential. Save it again."
        )
    ours = {alias: name for name, alias in hugin_names(names.variables).items()}
    spellings = {}
    for node, body in re.findall(r"\b(?:node|decision|utility)\s+([^\s{}]+)\s*\{([^{}]*)\}", code):
        labels = [strings[int(place)] for place in re.findall(r'\blabel\s*=\s*"(\d+)"', body)]
        spellings[node] = [ours.get(node, node), *filter(None, labels)]

    def find(node: str) -> str | None:
        return names.find(*spellings.get(node, [node]))

    for head in re.findall(r"\bpotential\s*\(([^()]*)\)", code):
        children, _, parents = head.partition("|")
        yield from ((find(parent), find(child)) for child in children.split() for parent in parents.split())
