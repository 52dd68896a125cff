"""Equivalence classes: the DAGs that no data can tell apart (Bøttcher §6.3, §7.2)."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cgapp.data import Dataset
from cgapp.graph.arrows import Arrow, Arrows, as_arrows, checked_arrows, parents_of
from cgapp.graph.constraints import Constraints
from cgapp.graph.space import TOLERANCE, Dag, Space, pairs_of

Pair = tuple[int, int]
_MOST_SUBPROBLEMS = 1500


class Members(NamedTuple):
    """The allowed DAGs of one class, each weighted by the product of its arrows' weights."""

    size: int | None
    log_total: float
    log_best: float
    best: frozenset[Pair]
    possible: frozenset[Pair]  # the arrows of any member


@dataclass(frozen=True)
class EquivalenceClass:
    """`size` counts the members that the rules allow (None if too many); some of them turn each `reversible` arrow."""

    size: int | None
    reversible: Arrows


class _Uncountable(Exception):
    pass


def _neighbours(pairs: Iterable[Pair]) -> dict[int, set[int]]:
    neighbours: dict[int, set[int]] = {}
    for a, b in pairs:
        neighbours.setdefault(a, set()).add(b)
        neighbours.setdefault(b, set()).add(a)
    return neighbours


def _propagate(directed: set[Pair], undirected: set[Pair]) -> None:
    """Direct every link that would otherwise make a cycle or a new collider (Meek's first three rules)."""
    neighbours = _neighbours(directed | undirected)

    def forced(a: int, b: int) -> bool:
        if any((c, a) in directed and c not in neighbours[b] for c in neighbours[a]):
            return True
        into_b = [c for c in neighbours[a] if (c, b) in directed]
        if any((a, c) in directed for c in into_b):
            return True
        open_ends = [c for c in into_b if (c, a) not in directed]
        return any(d not in neighbours[c] for c, d in itertools.combinations(open_ends, 2))

    # Each rule needs an arrow into one of the link's ends, so only links at a new arrow's ends are looked at again.
    waiting = {head for _, head in directed}
    while waiting:
        end = waiting.pop()
        for other in neighbours[end]:
            link = (end, other) if end < other else (other, end)
            if link in undirected and (arrow := next((pair for pair in (link, link[::-1]) if forced(*pair)), None)):
                undirected.remove(link)
                directed.add(arrow)
                waiting.update(link)


def essential_graph(dag: Dag, discrete: int) -> tuple[set[Pair], set[Pair]]:
    """The arrows that all members of the class share, and the links (lower index first) that they differ on."""
    directed, undirected = set(), set()
    for parent, child in pairs_of(dag):
        collides = any(
            other != parent and other not in dag[parent] and parent not in dag[other] for other in dag[child]
        )
        if collides or parent < discrete <= child:
            directed.add((parent, child))
        else:
            undirected.add((min(parent, child), max(parent, child)))
    _propagate(directed, undirected)
    return directed, undirected


def _components(links: set[Pair]) -> list[frozenset[Pair]]:
    group: dict[int, frozenset[Pair]] = {}
    for link in links:
        joined = frozenset([link]).union(*(group.get(end, ()) for end in link))
        group.update((end, joined) for pair in joined for end in pair)
    return sorted(set(group.values()), key=min)


class Classes:
    """Counts and weighs classes under one set of arrow weights (−inf rules an arrow out).

    A connected group of undirected links has one source in each member. Choosing it directs some links and leaves
    smaller groups, which are independent (He, Jia and Yu 2015). The parent limit needs no check: all members of a
    class have the same largest family.
    """

    def __init__(self, space: Space, log_weights: np.ndarray) -> None:
        self._discrete = space.discrete
        self._log_weights = log_weights
        self._solved: dict[frozenset[Pair], Members] = {}
        self._allowance = 0

    def members(self, dag: Dag) -> Members:
        """The class of `dag`. Where it is too large to count, `dag` alone stands for it."""
        directed, undirected = essential_graph(dag, self._discrete)
        self._allowance = _MOST_SUBPROBLEMS
        try:
            return self._joined(directed, undirected)
        except _Uncountable:
            own = self._joined(set(pairs_of(dag)), set())
            either_way = {
                pair for link in undirected for pair in (link, link[::-1]) if self._log_weights[pair] > -np.inf
            }
            return own._replace(size=None, possible=own.possible | either_way)

    def _joined(self, directed: set[Pair], undirected: set[Pair]) -> Members:
        weight = math.fsum(self._log_weights[pair] for pair in directed)
        parts = [self._group(links) for links in _components(undirected)] if weight > -np.inf else []
        return Members(
            math.prod(part.size or 0 for part in parts) if weight > -np.inf else 0,
            weight + sum(part.log_total for part in parts),
            weight + sum(part.log_best for part in parts),
            frozenset(directed).union(*(part.best for part in parts)),
            frozenset(directed).union(*(part.possible for part in parts)),
        )

    def _group(self, links: frozenset[Pair]) -> Members:
        if links not in self._solved:
            self._allowance -= 1
            if self._allowance < 0:
                raise _Uncountable
            self._solved[links] = self._free_clique(links) or self._by_source(links)
        return self._solved[links]

    def _free_clique(self, links: frozenset[Pair]) -> Members | None:
        """Where all variables are linked and no direction is favoured, every order is a member."""
        nodes = len(_neighbours(links))
        if len(links) < math.comb(nodes, 2) or any(
            self._log_weights[a, b] != self._log_weights[b, a] for a, b in links
        ):
            return None
        one = self._joined(set(links), set())
        orders = math.factorial(nodes)
        possible = links | {link[::-1] for link in links}
        return one._replace(
            size=orders * (one.size or 0), log_total=one.log_total + math.log(orders), possible=possible
        )

    def _by_source(self, links: frozenset[Pair]) -> Members:
        options = []
        for source, neighbours in sorted(_neighbours(links).items()):
            directed = {(source, other) for other in neighbours}
            undirected = {link for link in links if source not in link}
            _propagate(directed, undirected)
            if (option := self._joined(directed, undirected)).size:
                options.append(option)
        if not options:
            return Members(0, -np.inf, -np.inf, frozenset(), frozenset())
        highest = max(option.log_best for option in options)
        return next(option for option in options if option.log_best >= highest - TOLERANCE)._replace(
            size=sum(option.size or 0 for option in options),
            log_total=float(np.logaddexp.reduce([option.log_total for option in options])),
            possible=frozenset().union(*(option.possible for option in options)),
        )


def equivalence_class(
    data: Dataset, arrows: Iterable[Sequence[str]], rules: Constraints | None = None
) -> EquivalenceClass:
    """The size of a network's class under the rules, and which of its arrows could point the other way."""
    space = (rules or Constraints()).space(data)
    dag = space.dag(checked_arrows(data, arrows))
    lacks_required = any(a not in dag[b] and b not in dag[a] for a, b in pairs_of(space.sparsest))
    members = Classes(space, np.where(space.allowed, 0.0, -np.inf)).members(dag)
    if members.size == 0 or lacks_required or max(map(len, dag)) > space.limit:
        return EquivalenceClass(0, ())
    return EquivalenceClass(
        members.size, space.arrows(pair for pair in pairs_of(dag) if pair[::-1] in members.possible)
    )


def class_key(arrows: Iterable[Arrow]) -> tuple[frozenset, frozenset]:
    """What equivalent DAGs, and only they, share: their links, and their colliders with unlinked parents."""
    pairs = as_arrows(arrows)
    links = frozenset(frozenset(arrow) for arrow in pairs)
    families = parents_of({child for _, child in pairs}, pairs)
    couples = ((child, pair) for child, parents in families.items() for pair in itertools.combinations(parents, 2))
    return links, frozenset((child, pair) for child, pair in couples if frozenset(pair) not in links)


def equivalent(first: Iterable[Arrow], second: Iterable[Arrow]) -> bool:
    """Whether no data can tell two DAGs apart.

    >>> equivalent([("a", "b"), ("b", "c")], [("b", "a"), ("b", "c")])
    True
    """
    return class_key(first) == class_key(second)


def structural_errors(data: Dataset, first: Iterable[Arrow], second: Iterable[Arrow]) -> int:
    """The number of pairs of variables on which the classes of two networks differ."""
    space = Constraints().space(data)
    (arrows, links), (other_arrows, other_links) = (
        essential_graph(space.dag(checked_arrows(data, network)), space.discrete) for network in (first, second)
    )
    return len({frozenset(pair) for pair in (arrows ^ other_arrows) | (links ^ other_links)})
