"""The minimal adjustment sets of a network that is taken as true."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import networkx as nx

from cgapp.checks import check_whole, checked
from cgapp.errors import InputError
from cgapp.graph import as_arrows
from cgapp.graph.arrows import refuse_cycles


@checked
def adjustment_sets(
    network: Iterable[Sequence[str]], exposure: str, outcome: str, *, most: int = 100
) -> list[tuple[str, ...]]:
    """The sets that close every path but the causal ones, and from which no variable can be spared.

    The smallest come first. `[()]` means that nothing need be adjusted for, and `[]` that no set will do, as when the
    outcome is a parent of the exposure. Of more than `most` sets, that many are given.

    >>> adjustment_sets([("a", "x"), ("a", "b"), ("b", "y"), ("x", "y")], "x", "y")
    [('a',), ('b',)]
    """
    arrows = as_arrows(network)
    refuse_cycles(arrows)
    check_whole(most, "The number of sets (most)", 1)
    if exposure == outcome:
        raise InputError(f"{exposure} is both the exposure and the outcome. Choose two different variables.")
    graph = nx.DiGraph(arrows)
    graph.add_nodes_from([exposure, outcome])
    # Without the first arrow of each causal path, a valid set separates the two. A minimal one lies among their
    # ancestors, and there separation is that of the moral graph. None of those ancestors may lie on a causal path.
    causal = nx.descendants(graph, exposure) & (nx.ancestors(graph, outcome) | {outcome})
    graph.remove_edges_from((exposure, name) for name in causal)
    ancestors = {exposure, outcome} | nx.ancestors(graph, exposure) | nx.ancestors(graph, outcome)
    moral = nx.moral_graph(graph.subgraph(ancestors))
    for name in causal - {outcome}:
        neighbours = list(moral[name])
        moral.add_edges_from((a, b) for a in neighbours for b in neighbours if a < b)
        moral.remove_node(name)
    found = (tuple(sorted(names)) for names in islice(_minimal_separators(moral, exposure, outcome), most))
    return sorted(found, key=lambda names: (len(names), names))


def _minimal_separators(graph: nx.Graph, source: str, target: str) -> Iterator[frozenset[str]]:
    """From the one nearest to the source, each gives others by moving one of its members to the source's side."""

    def facing_target(removed: set[str]) -> frozenset[str]:
        side = nx.node_connected_component(nx.restricted_view(graph, removed, []), target)
        return frozenset(nx.node_boundary(graph, side))

    if graph.has_edge(source, target):
        return
    waiting = deque([facing_target(set(graph[source]))])
    seen = set(waiting)
    while waiting:
        yield (separator := waiting.popleft())
        for name in sorted(separator):
            if not graph.has_edge(name, target) and (other := facing_target({*separator, *graph[name]})) not in seen:
                seen.add(other)
                waiting.append(other)
