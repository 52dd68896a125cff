"""Tetrad's text files: graphs, and knowledge of time tiers, forbidden arrows and required arrows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from cgapp.data.cells import listed
from cgapp.errors import InputError
from cgapp.formats.importing.links import Links, Mark
from cgapp.formats.importing.matching import Matcher
from cgapp.graph import Arrow, Constraints
from cgapp.words import arrow, listing

SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")

_EDGE = re.compile(r"(?:\d+\.\s+)?(\S.*?)\s([<o-]-[-o>])\s+(.+)")
_MARKS: dict[str, Mark] = {"-->": "->", "<--": "<-", "---": "--"}


def graph_links(text: str, names: Matcher) -> Links:
    """Reads the lines under "Graph Edges:". Whatever follows an edge, such as "dd nl" or its frequency, is ignored."""
    parts = re.split(r"^(\w[^\n:]*):[ \t]*$", text, flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    if "Graph Edges" not in sections:
        raise InputError("The Tetrad graph is incomplete: it has no line “Graph Edges:”. Save it again.")
    nodes = [node.strip().strip('"') for node in re.split("[;,]", sections.get("Graph Nodes", ""))]
    latent = {node[1:-1]: None for node in nodes if node.startswith("(") and node.endswith(")")}
    spaced = sorted((node for node in nodes if " " in node), key=len, reverse=True)
    links = Links(notes=[f"Skipped {listed(latent)}: marked as unobserved."] if latent else [])
    for line in filter(None, map(str.strip, sections["Graph Edges"].splitlines())):
        if not (edge := _EDGE.fullmatch(line)):
            raise InputError(f"“{line[:60]}” is not an edge. Write it as 1. a --> b.")
        left, rest = edge[1].strip().strip('"'), edge[3]
        right = next((node for node in spaced if f"{rest} ".startswith(f"{node} ")), _words(rest)[0])
        if left not in latent and right not in latent:
            links.add(names.find(left), names.find(right), _MARKS.get(edge[2], "other"))
    return links


def knowledge_rules(text: str, names: Matcher) -> tuple[Constraints, list[str]]:
    """The constraints that a knowledge file states, and a note wherever one line overrules another.

    As in Tetrad, a name belongs to the last tier that lists it, and `requiredirect` lifts any ban above it.
    """
    tier_of: dict[str, int] = {}
    marks: dict[int, str] = defaultdict(str)
    moved: dict[str, None] = {}
    forbidden: set[Arrow] = set()
    required: set[Arrow] = set()
    insisted: set[Arrow] = set()  # required directly, and not banned since

    def variables(words: list[str]) -> list[str]:
        return [name for word in words for name in names.expand(word)]

    for section, lines in _sections(text):
        if section == "addtemporal":
            for first, *words in lines:
                if not (tier := re.fullmatch(r"(\d{1,6})([*-]{0,2})", first)):
                    raise InputError(f"A line under addtemporal starts with “{first[:40]}”. Start it with its number.")
                number, members = int(tier[1]), variables(words)
                moved |= {name: None for name in members if tier_of.get(name, number) != number}
                tier_of |= dict.fromkeys(members, number)
                marks[number] += tier[2]
            continue
        groups = (product(variables(parents), variables(children)) for parents, children in _ends(section, lines))
        arrows = {(parent, child) for group in groups for parent, child in group if parent != child}
        if section.startswith("forbid"):
            forbidden |= arrows
            insisted -= arrows
        else:
            required |= arrows
            insisted |= arrows if section == "requiredirect" else set()

    for (parent, early), (child, late) in product(tier_of.items(), repeat=2):
        within, too_far = late == early and parent != child, late > early + 1
        if ("*" in marks[early] and within) or ("-" in marks[early] and too_far):
            forbidden.add((parent, child))
    notes = [f"{listed(moved, 12)}: in more than one tier, so the last one holds."] if moved else []
    if lifted := sorted(forbidden & insisted):
        notes.append(f"{listing(map(arrow, lifted))}: forbidden, but then required, which holds.")
    tiers = [[name for name in tier_of if tier_of[name] == number] for number in sorted(set(tier_of.values()))]
    return Constraints(sorted(forbidden - insisted), sorted(required), tiers), notes


def _ends(section: str, lines: list[list[str]]) -> list[tuple[list[str], list[str]]]:
    """The parents and the children of each rule in a section of arrows."""
    if section.endswith("group"):
        if len(lines) % 2:
            raise InputError(f"Under {section}, each line of parents needs a line of children after it. Add one.")
        return list(zip(lines[::2], lines[1::2], strict=True))
    if wrong := [words for words in lines if len(words) != 2]:
        raise InputError(
            f"“{' '.join(wrong[0])[:80]}” under {section} is not an arrow. "
            "Give each line two names, in double quotes if they hold spaces."
        )
    return [([parent], [child]) for parent, child in lines]


def _sections(text: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each heading in the file's order, with the words of each line under it."""
    lines = (line for line in map(str.strip, text.splitlines()) if not re.match("(?i)//|#|/knowledge$", line))
    before, *parts = re.split(rf"^({'|'.join(SECTIONS)})$", "\n".join(lines), flags=re.MULTILINE | re.IGNORECASE)
    if stray := before.strip():
        raise InputError(f"“{stray[:40]}” stands under no heading. Put it under one of {', '.join(SECTIONS)}.")
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        yield heading.casefold(), [_words(line) for line in body.splitlines() if line]


def _words(line: str) -> list[str]:
    """The words of a line; double quotes hold one together."""
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', line)]
