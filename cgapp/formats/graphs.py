"""A network's structure for other programs: the model string, DOT, GraphML and networkx."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Mapping
from html import unescape
from typing import TYPE_CHECKING

from cgapp.checks import checked
from cgapp.formats.drawing import CLEAR, SHADED, xml_text
from cgapp.formats.names import aliases
from cgapp.graph import Arrow, checked_arrows, parents_of

if TYPE_CHECKING:
    import networkx as nx

    from cgapp.data import Dataset


def model_string_names(names: Iterable[str]) -> dict[str, str]:
    """The names in a model string: its own punctuation becomes a dot, as in R's `make.names`."""
    return aliases(names, lambda name: re.sub(r"[\[\]|:\r\n]", ".", name))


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
def to_dot(data: Dataset, arrows: Iterable[Arrow], reversible: Iterable[Arrow] = ()) -> str:
    """The network in Graphviz's DOT language, styled like the app's drawings."""

    def quoted(name: str) -> str:
        return '"' + name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    either_way = set(reversible)
    lines = ["rankdir=LR", 'node [shape=box, style="rounded,filled", fontname=Helvetica]']
    for name in data.variables:
        kind, fill = ("discrete", SHADED) if name in data.discrete else ("continuous", CLEAR)
        label = f", label={quoted(name.replace('&', '&amp;'))}" if "&" in name else ""  # Graphviz expands entities
        lines.append(f'{quoted(name)} [class={kind}, fillcolor="{fill}"{label}]')
    for parent, child in checked_arrows(data, arrows):
        style = " [style=dashed, arrowhead=empty]" if (parent, child) in either_way else ""
        lines.append(f"{quoted(parent)} -> {quoted(child)}{style}")
    return "digraph network {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


@checked
def to_networkx(
    data: Dataset,
    arrows: Iterable[Arrow],
    reversible: Iterable[Arrow] = (),
    positions: Mapping[str, tuple[float, float]] | None = None,
) -> nx.DiGraph:
    """The network with `kind` (and `x`, `y`, given positions) on its nodes and `reversible` on its edges."""
    import networkx as nx

    graph: nx.DiGraph = nx.DiGraph()
    for name in data.variables:
        place = dict(zip("xy", map(float, positions[name]), strict=True)) if positions and name in positions else {}
        graph.add_node(name, kind="discrete" if name in data.discrete else "continuous", **place)
    either_way = set(reversible)
    graph.add_edges_from((*arrow, {"reversible": arrow in either_way}) for arrow in checked_arrows(data, arrows))
    return graph


@checked
def to_graphml(
    data: Dataset,
    arrows: Iterable[Arrow],
    reversible: Iterable[Arrow] = (),
    positions: Mapping[str, tuple[float, float]] | None = None,
) -> str:
    """The graph of `to_networkx` as GraphML, for Gephi, Cytoscape, yEd or igraph."""
    import networkx as nx

    graph = to_networkx(data, arrows, reversible, positions)
    graph = nx.relabel_nodes(graph, aliases(data.variables, lambda name: unescape(xml_text(name))))
    nx.set_node_attributes(graph, {name: name for name in graph}, "label")
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return file.getvalue().decode()
