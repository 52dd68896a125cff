"""Recognises which kind of file it is, and reads it."""

import re
from dataclasses import dataclass

from cgapp.checks import checked
from cgapp.data import Dataset, decode
from cgapp.errors import InputError
from cgapp.formats.files import Source, content_of
from cgapp.formats.importing.arrow_lists import hugin_arrows, model_string_arrows, table_arrows
from cgapp.formats.importing.matching import Matcher
from cgapp.formats.importing.tetrad import SECTIONS, knowledge_rules
from cgapp.graph import Arrows, Constraints

MOST_BYTES = 10 * 10**6


@dataclass(frozen=True)
class Structure:
    """What a file says, in the table's own names.

    `arrows` can serve as a prior network, or as required or forbidden arrows; they are checked where they are used.
    Only a knowledge file has `rules`, and its `arrows` are the required ones. `notes` tell what was renamed or skipped.
    """

    kind: str
    arrows: Arrows
    rules: Constraints | None = None
    notes: tuple[str, ...] = ()


@checked
def read_structure(source: Source, data: Dataset, *, skip_unknown: bool = False) -> Structure:
    """Read a model string, a from/to CSV, a Hugin NET file or a Tetrad knowledge file, told apart by content.

    A name that the table lacks is an `InputError`, unless `skip_unknown` says to drop the arrows that touch it.
    """
    return parse_structure(decode(content_of(source, MOST_BYTES)), data, skip_unknown=skip_unknown)


@checked
def parse_structure(text: str, data: Dataset, *, skip_unknown: bool = False) -> Structure:
    """`read_structure` for text that is already in hand."""
    text = "\n".join(text.strip().splitlines())
    if not text:
        raise InputError("There is nothing to import. Give a model string such as [a][b|a], or a file of arrows.")
    names = Matcher(data)
    if re.search(rf"^[ \t]*(/knowledge|{'|'.join(SECTIONS)})[ \t]*$", text, re.MULTILINE | re.IGNORECASE):
        rules = knowledge_rules(text, names)
        return Structure("Tetrad knowledge file", tuple(rules.required), rules, names.notes(skip_unknown=skip_unknown))
    if re.search(r"\bnode\s+[^\s{}]+\s*\{", text):
        kind, reader = "Hugin NET file", hugin_arrows
    elif text.lstrip("\"'").startswith("["):
        kind, reader = "model string", model_string_arrows
    else:
        kind, reader = "table of arrows", table_arrows
    arrows = {(parent, child) for parent, child in reader(text, names) if parent is not None and child is not None}
    return Structure(kind, tuple(sorted(arrows)), notes=names.notes(skip_unknown=skip_unknown))
