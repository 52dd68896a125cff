"""Recognises which kind of file it is, and reads it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cgapp.checks import checked
from cgapp.data import Dataset, decode
from cgapp.errors import InputError
from cgapp.formats.bif import bif_names
from cgapp.formats.files import Source, content_of
from cgapp.formats.graphs import dagitty_names, model_string_names, printable_names
from cgapp.formats.hugin import hugin_names
from cgapp.formats.importing.families import bif_links, hugin_links, model_string_links
from cgapp.formats.importing.graph_languages import dot_links, graphml_links
from cgapp.formats.importing.links import Links, oriented
from cgapp.formats.importing.matching import Matcher
from cgapp.formats.importing.tables import table_links
from cgapp.formats.importing.tetrad import SECTIONS, graph_links, knowledge_rules
from cgapp.graph import Arrow, Arrows, Constraints
from cgapp.words import listing

MOST_BYTES = 10 * 10**6
KINDS = "a model string, dagitty, DOT, GraphML, NET, BIF, DSC, a Tetrad graph or knowledge, an adjacency matrix"


@dataclass(frozen=True)
class Structure:
    """What a file says, in the table's own names. Arrows are checked where they are used.

    Attributes:
        kind: The file's format, in words.
        arrows: The arrows that the file states; for a knowledge file, the required ones.
        rules: The constraints of a knowledge file; None for any other.
        notes: What was renamed, skipped or decided, and whether no arrow was found.
        network: `arrows`, and a direction for each link that has none or both: what a prior network needs.
    """

    kind: str
    arrows: Arrows
    rules: Constraints | None = None
    notes: tuple[str, ...] = ()
    network: Arrows = ()


class _Language(NamedTuple):
    """A format, a pattern that only its files hold, its reader, and the aliases that we write in it."""

    kind: str
    sign: str
    read: Callable[[str, Matcher], Links]
    aliases: Callable[[Iterable[str]], Mapping[str, str]] = lambda names: {}


_START = r"\A(?:\s|//.*+|#.*+|/\*(?s:.*?)\*/)*+"  # spaces and comments
_TITLE = r'(?:[ \t]+(?:"[^"\n]*"|[^\s{}"]+))?\s*\{'
_LANGUAGES = (
    _Language("GraphML file", r"\A<(?s:.*?)<graphml\b|\A<graphml\b", graphml_links, printable_names),
    _Language("dagitty graph", rf"{_START}(?:dag|pdag|mag|pag){_TITLE}", dot_links, dagitty_names),
    _Language("DOT file", rf"{_START}(?i:(?:strict\s+)?(?:di)?graph){_TITLE}", dot_links, printable_names),
    _Language("Tetrad graph", r"^Graph (?:Nodes|Edges):", graph_links),
    _Language("BIF file", rf"{_START}(?:network|variable)\b[^{{}}\n]*+\s*\{{", bif_links, bif_names),
    _Language("DSC file", rf"{_START}belief\s+network\b|^[ \t]*probability[ \t]*\(.*\)\s*\{{", bif_links),
    _Language("Hugin NET file", r"\bnode\s+[^\s{}]+\s*\{", hugin_links, hugin_names),
    _Language("model string", r"\A[\"']?\[", model_string_links, model_string_names),
)


@checked
def read_structure(source: Source, data: Dataset, *, skip_unknown: bool = False) -> Structure:
    """Read another program's network or constraints, whose format is told from the content.

    It may be a model string, dagitty, DOT, GraphML, Hugin NET, BIF, DSC, a Tetrad graph or knowledge file, an
    adjacency matrix or a from/to table. A name that the table lacks is an `InputError`, unless `skip_unknown` says to
    drop the arrows that touch it.
    """
    return parse_structure(decode(content_of(source, MOST_BYTES)), data, skip_unknown=skip_unknown)


@checked
def parse_structure(text: str, data: Dataset, *, skip_unknown: bool = False) -> Structure:
    """`read_structure` for text that is already in hand."""
    lines = "\n".join(text.splitlines())
    if not (text := lines.strip()):
        raise InputError("There is nothing to import. Give a model string such as [a][b|a], or a file of arrows.")
    names = Matcher(data, {})
    if re.search(rf"^[ \t]*(/knowledge|{'|'.join(SECTIONS)})[ \t]*$", text, re.MULTILINE | re.IGNORECASE):
        rules, notes = knowledge_rules(text, names)
        notes += [] if rules != Constraints() else ["It has no tier and no arrow for the variables of this analysis."]
        required, remarks = tuple(rules.required), (*names.notes(skip_unknown=skip_unknown), *notes)
        return Structure("Tetrad knowledge file", required, rules, remarks, required)
    if language := next((each for each in _LANGUAGES if re.search(each.sign, text, re.MULTILINE)), None):
        names = Matcher(data, language.aliases(data.variables))
        kind, links = language.kind, language.read(text, names)
    elif table := table_links(lines, names):
        kind, links = table
    else:
        raise InputError(
            f"A file that starts with “{text.splitlines()[0][:40]}” cannot be imported. "
            f"Give {KINDS}, or a table of arrows. "
            "For a table, give a CSV one row per arrow and two columns headed from and to."
        )
    remarks = (*names.notes(skip_unknown=skip_unknown), *links.notes, *_notes_on(links))
    network = oriented(links.arrows, links.undirected, data.discrete)
    return Structure(kind, tuple(sorted(links.arrows)), notes=remarks, network=network)


def _notes_on(links: Links) -> list[str]:
    def pairs(found: Iterable[Arrow]) -> str:
        return listing(f"{left} – {right}" for left, right in sorted(found))

    notes, choice = [], "For a prior network, one is chosen."
    if links.other:
        notes.append(f"Skipped {pairs(links.other)}: marked as having, or perhaps having, a hidden common cause.")
    if links.undirected:
        notes.append(f"No direction is given for {pairs(links.undirected)}. {choice} Constraints skip such a link.")
    if both := [(left, right) for left, right in links.arrows if left < right and (right, left) in links.arrows]:
        notes.append(f"Both directions are given for {pairs(both)}. {choice}")
    if not links.arrows and not links.undirected:
        notes.append("It has no arrow between variables of this analysis.")
    return notes
