"""A network's structure for other programs: the model string, DOT, dagitty, GraphML and networkx."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from cgapp.checks import checked
from cgapp.drawing.layout import all_positions
from cgapp.drawing.network import CLEAR, SHADED
from cgapp.formats.names import aliases, one_line
from cgapp.graph import Arrow, as_arrows, checked_arrows, parents_of
from cgapp.words import printable

if TYPE_CHECKING:
    import networkx as nx

    from cgapp.data import Dataset

# Its two keywords, and the members of every JavaScript object, which it takes for variables that it has already.
_DAGITTY_RESERVED = ("graph", "node", "constructor", "hasOwnProperty", "toString", "valueOf", "__proto__")


def model_string_names(names: Iterable[str]) -> dict[str, str]:
    """The names in a model string: its own punctuation becomes a dot, as in R's `make.names`."""
    return aliases(names, lambda name: re.sub(r"[\[\]|:\r\n]", ".", printable(name)))


def printable_names(names: Iterable[str]) -> dict[str, str]:
    """The names in DOT and GraphML, which hold anything but control characters."""
    return aliases(names, printable)


def dagitty_names(names: Iterable[str]) -> dict[str, str]:
    """The names in dagitty, which has no way to write a backslash before a quote."""
    return aliases(names, lambda name: one_line(name).replace("\\", "/") + "_" * (name in _DAGITTY_RESERVED))


def required_remarks(
    comment: str, arrows: Iterable[Arrow], required: Iterable[Arrow], names: Mapping[str, str]
) -> list[str]:
    """A line that starts with `comment` for each required arrow, for a format whose arrows have no attributes."""
    both = sorted(set(arrows).intersection(as_arrows(required)))
    return [f"{comment} Required by a rule: {names[parent]} -> {names[child]}" for parent, child in both]


@checked
def model_string(data: Dataset, arrows: Iterable[Arrow]) -> str:
    """The network as bnlearn's `model2network` and deal's `as.network` read it: `[a][b|a][c|a:b]`.

    Nodes come in the table's order, because deal matches them by position.
    """
    names = model_string_names(data.variables)
    parents = parents_of(data.variables, checked_arrows(data, arrows))
    families = ((names[child], ":".join(names[parent] for parent in parents[child])) for child in data.variables)
    return "".join(f"[{child}|{given}]" if given else f"[{child}]" for child, given in families)


@checked
def to_dot(
    data: Dataset, arrows: Iterable[Arrow], reversible: Iterable[Arrow] = (), *, required: Iterable[Arrow] = ()
) -> str:
    """The network in Graphviz's DOT language, styled like the app's drawings. A required arrow is labelled so."""

    def quoted(name: str) -> str:
        return '"' + name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    names, either_way, ruled = printable_names(data.variables), set(as_arrows(reversible)), set(as_arrows(required))
    lines = ["rankdir=LR", 'node [shape=box, style="rounded,filled", fontname=Helvetica]']
    for name, alias in names.items():
        kind, fill = ("discrete", SHADED) if name in data.discrete else ("continuous", CLEAR)
        # Graphviz renames a node that starts with %, so each has a label; and in a label it expands entities.
        label = quoted(alias.replace("&", "&amp;"))
        lines.append(f'{quoted(alias)} [label={label}, class={kind}, fillcolor="{fill}"]')
    for arrow in checked_arrows(data, arrows):
        style = " [style=dashed, arrowhead=empty]" if arrow in either_way else ""
        if arrow in ruled:
            style = " [label=required, class=required, fontname=Helvetica, fontsize=10]"
        lines.append(f"{quoted(names[arrow[0]])} -> {quoted(names[arrow[1]])}{style}")
    return "digraph network {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


@checked
def to_dagitty(
    data: Dataset,
    arrows: Iterable[Arrow],
    positions: Mapping[str, tuple[float, float]] | None = None,
    *,
    required: Iterable[Arrow] = (),
) -> str:
    """The network as model code for dagitty, in the browser or in R. A required arrow has the attribute `required`."""

    def written(name: str) -> str:
        return name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else '"' + name.replace('"', '\\"') + '"'

    pairs, ruled = checked_arrows(data, arrows), set(as_arrows(required))
    names = {name: written(alias) for name, alias in dagitty_names(data.variables).items()}
    places = all_positions(data, pairs, positions)
    lines = [f'{names[name]} [pos="{places[name][0] / 100:.3f},{places[name][1] / 100:.3f}"]' for name in names]
    lines += [f"{names[arrow[0]]} -> {names[arrow[1]]}" + " [required]" * (arrow in ruled) for arrow in pairs]
    return "\n".join(["dag {", *lines, "}\n"])


@checked
def to_networkx(
    data: Dataset,
    arrows: Iterable[Arrow],
    reversible: Iterable[Arrow] = (),
    positions: Mapping[str, tuple[float, float]] | None = None,
    *,
    required: Iterable[Arrow] = (),
) -> nx.DiGraph:
    """The network with `kind` (and `x`, `y`, given positions) on nodes, and `reversible` and `required` on edges."""
    import networkx as nx

    graph: nx.DiGraph = nx.DiGraph()
    for name in data.variables:
        place = dict(zip("xy", map(float, positions[name]), strict=True)) if positions and name in positions else {}
        graph.add_node(name, kind="discrete" if name in data.discrete else "continuous", **place)
    either_way, ruled = set(as_arrows(reversible)), set(as_arrows(required))
    for arrow in checked_arrows(data, arrows):
        graph.add_edge(*arrow, reversible=arrow in either_way, required=arrow in ruled)
    return graph


@checked
def to_graphml(
    data: Dataset,
    arrows: Iterable[Arrow],
    reversible: Iterable[Arrow] = (),
    positions: Mapping[str, tuple[float, float]] | None = None,
    *,
    required: Iterable[Arrow] = (),
) -> str:
    """The graph of `to_networkx` as GraphML, for Gephi, Cytoscape, yEd or igraph."""
    import networkx as nx

    graph = to_networkx(data, arrows, reversible, positions, required=required)
    graph = nx.relabel_nodes(graph, printable_names(data.variables))
    nx.set_node_attributes(graph, {name: name for name in graph}, "label")
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    # networkx writes Python's True and False, which are not XML's.
    return re.sub(r'<data key="(?:reversible|required)">\w+', lambda found: found[0].lower(), file.getvalue().decode())
