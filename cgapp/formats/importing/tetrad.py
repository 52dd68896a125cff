"""Tetrad's knowledge files: time tiers, forbidden arrows and required arrows."""

import re
from collections import defaultdict
from itertools import product

from cgapp.errors import InputError
from cgapp.formats.importing.matching import Matcher
from cgapp.graph import Arrow, Constraints

SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")


def knowledge_rules(text: str, names: Matcher) -> Constraints:
    """The constraints that the file states."""
    sections = _sections(text)

    def variables(words: list[str]) -> list[str]:
        return [name for word in words for name in names.expand(word)]

    def arrows(direct: str, grouped: str) -> set[Arrow]:
        if wrong := [words for words in sections[direct] if len(words) != 2]:
            raise InputError(f"“{' '.join(wrong[0])[:80]}” under {direct} is not an arrow. Give each line two names.")
        if len(sections[grouped]) % 2:
            raise InputError(f"Under {grouped}, each line of parents needs a line of children after it. Add one.")
        ends = [([parent], [child]) for parent, child in sections[direct]]
        ends += zip(sections[grouped][::2], sections[grouped][1::2], strict=True)
        return {arrow for parents, children in ends for arrow in product(variables(parents), variables(children))}

    tiers: dict[int, list[str]] = defaultdict(list)
    marks: dict[int, str] = defaultdict(str)
    for first, *words in sections["addtemporal"]:
        if not (tier := re.fullmatch(r"(\d{1,6})([*-]{0,2})", first)):
            raise InputError(f"A line under addtemporal starts with “{first[:40]}”. Start it with its tier's number.")
        tiers[int(tier[1])] += variables(words)
        marks[int(tier[1])] += tier[2]

    forbidden = arrows("forbiddirect", "forbiddengroup")
    for number, members in tiers.items():
        if "*" in marks[number]:  # no arrows within the tier
            forbidden.update(product(members, members))
        if "-" in marks[number]:  # arrows reach no further than the next tier
            forbidden.update(product(members, (name for later in tiers if later > number + 1 for name in tiers[later])))
    return Constraints(
        forbidden=_without_loops(forbidden),
        required=_without_loops(arrows("requiredirect", "requiredgroup")),
        tiers=tuple(tuple(dict.fromkeys(tiers[number])) for number in sorted(tiers) if tiers[number]),
    )


def _sections(text: str) -> dict[str, list[list[str]]]:
    """The words of each line, under the heading that the line follows."""
    sections: dict[str, list[list[str]]] = {name: [] for name in SECTIONS}
    current = None
    for line in map(str.strip, text.splitlines()):
        if line.casefold() in sections:
            current = sections[line.casefold()]
        elif line and line.casefold() != "/knowledge" and not line.startswith(("//", "#")):
            if current is None:
                raise InputError(f"“{line[:40]}” stands under no heading. Put it under one of {', '.join(SECTIONS)}.")
            current.append(line.split())
    return sections


def _without_loops(arrows: set[Arrow]) -> tuple[Arrow, ...]:
    return tuple(sorted((parent, child) for parent, child in arrows if parent != child))
