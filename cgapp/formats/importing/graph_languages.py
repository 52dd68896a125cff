"""Languages for any graph: DOT, dagitty's dialect of it, and GraphML."""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import ParseError

from lark import Lark, Token, UnexpectedInput

from cgapp.data.cells import listed
from cgapp.errors import InputError
from cgapp.formats.importing.links import Links, Mark
from cgapp.formats.importing.matching import Matcher

_GRAMMAR = r"""
    start: _name+ group
    group: "{" (statement | setting)* "}"
    subgraph: "subgraph" _name? group
    setting: _name "=" _value
    statement: _end (LINK _end)* attributes
    _end: nodes | group | subgraph
    nodes: node ("," node)*
    node: _name (":" _name)*
    attributes: ("[" (attribute ","?)* "]")*
    attribute: _name ("=" _value)?
    _value: _name | HTML
    _name: WORD | QUOTED

    LINK: /<->|->|<-@|<-|--@|--|@->|@-[-@]/
    WORD: /-?[\w.\x80-\U0010ffff]+/
    QUOTED: /"(?:[^"\\]|\\.)*"/s
    HTML: /<(?:[^<>]|<[^<>]*>)*>/
    %ignore /[\s;]+|(?:\/\/|#)[^\n]*|\/\*.*?\*\//s
"""
_MOST_CHARACTERS = 10**6  # some 20,000 arrows, which take seconds to parse
_MARKS: dict[str, Mark] = {"->": "->", "<-": "<-", "--": "--", "forward": "->", "back": "<-", "none": "--"}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def dot_links(text: str, names: Matcher) -> Links:
    """Reads DOT or dagitty. A node is recognised by its name or its label, and one marked as latent is skipped."""
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"The graph has over {_MOST_CHARACTERS:,} characters. Save it without its layout.")
    graph = _Graph()
    try:
        graph.read(_parser().parse(text).children[-1], {})
    except UnexpectedInput as error:
        line = text.splitlines()[max(error.line, 0) - 1].strip()
        raise InputError(f"The graph cannot be read at “{line[:60]}”. Correct that line, or save it again.") from None
    except RecursionError:
        raise InputError("The graph has too many braces inside each other. Write its arrows one by one.") from None
    latent = {node: None for node, marks in graph.nodes.items() if marks.keys() & {"latent", "unobserved"}}
    links = Links(notes=[f"Skipped {listed(latent)}: marked as unobserved."] if latent else [])

    def variables(nodes: list[str]) -> Iterator[str | None]:
        labels = ((node, graph.nodes[node].get("label", "\\N")) for node in nodes if node not in latent)
        return (names.find(node, unescape(label).replace("\\N", node)) for node, label in labels)

    for lefts, rights, mark in graph.links:
        links.add_all(variables(lefts), variables(rights), mark)
    return links


class _Graph:
    """The nodes of a parsed graph with their attributes, and the links between groups of them."""

    def __init__(self) -> None:
        self.nodes: dict[str, dict[str, str]] = {}
        self.links: list[tuple[list[str], list[str], Mark]] = []

    def read(self, end: Any, defaults: dict[str, str]) -> list[str]:
        """The nodes in a list of them or in a group. `defaults` are the attributes that DOT gives every link."""
        if end.data == "nodes":
            found = [_text(node.children[0]) for node in end.children]
            self.nodes.update({node: {} for node in found if node not in self.nodes})
            return found
        if end.data == "subgraph":
            return self.read(end.children[-1], defaults)
        found = []
        for statement in end.children:
            if statement.data == "setting":
                continue
            *chain, brackets = statement.children
            attributes = {_text(each.children[0]): _text(each.children[-1]) for each in brackets.children}
            if keyword := _keyword(chain):
                defaults = defaults | attributes if keyword == "edge" else defaults
                continue
            groups = [self.read(each, defaults) for each in chain[::2]]
            if len(groups) == 1:
                self.nodes.update({node: self.nodes[node] | attributes for node in groups[0]})
            drawn = defaults | attributes
            for (lefts, rights), link in zip(pairwise(groups), chain[1::2], strict=True):
                if drawn.get("style") != "invis":  # such a link only steers the layout
                    self.links.append((lefts, rights, _MARKS.get(drawn.get("dir", link), "other")))
            found += [node for group in groups for node in group]
        return found


def _keyword(chain: list[Any]) -> str:
    """The word with which a statement sets attributes for all nodes, all links or the graph; or ""."""
    word = chain[0].children[0].children[0] if len(chain) == 1 and chain[0].data == "nodes" else ""
    return word if word in ("node", "edge", "graph") else ""


def _text(token: Token) -> str:
    if token.type != "QUOTED":
        return str(token)
    return re.sub(r'\\(["\\n\n])', lambda found: {"n": "\n", "\n": ""}.get(found[1], found[1]), token[1:-1])


def graphml_links(text: str, names: Matcher) -> Links:
    """Reads GraphML. A node is recognised by its id, its name or its label."""
    import networkx as nx

    try:
        graph = nx.parse_graphml(text)
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"The GraphML file cannot be read ({str(error)[:80]}). Save it again.") from error

    def find(node: str) -> str | None:
        attributes = graph.nodes[node]
        return names.find(node, *(str(attributes[key]) for key in ("name", "label") if attributes.get(key)))

    links = Links()
    for left, right in graph.edges():
        links.add(find(left), find(right), "->" if graph.is_directed() else "--")
    return links
