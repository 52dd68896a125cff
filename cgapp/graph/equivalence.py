"""Equivalence classes: the DAGs that state the same independences (Bøttcher §6.3, §7.2)."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cgapp.data import Dataset
from cgapp.graph.arrows import Arrow, Arrows, as_arrows, checked_arrows, logit_arrows, parents_of
from cgapp.graph.constraints import Constraints
from cgapp.graph.space import TOLERANCE, Dag, Parents, Space, pairs_of

Pair = tuple[int, int]
_MOST_SUBPROBLEMS, _MOST_SCORED_SUBPROBLEMS = 1500, 130


class Members(NamedTuple):
    """The allowed DAGs of one class, each weighted by its arrows' weights and by its score relative to one of them."""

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


def essential_graph(dag: Dag, groups: Sequence[int]) -> tuple[set[Pair], set[Pair]]:
    """The arrows that all members of the class share, and the links (lower index first) that they differ on.

    `groups` has a number for each variable. An arrow between two groups cannot turn.
    """
    directed, undirected = set(), set()
    for parent, child in pairs_of(dag):
        collides = any(
            other != parent and other not in dag[parent] and parent not in dag[other] for other in dag[child]
        )
        if collides or groups[parent] != groups[child]:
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

    Give `score` if members can differ in their families' scores. They do only where a group and the parents that all
    its variables share are of both types.
    """

    def __init__(
        self, space: Space, log_weights: np.ndarray, score: Callable[[int, Parents], float] | None = None
    ) -> None:
        self._space, self._log_weights, self._score = space, log_weights, score
        self._solved: dict[tuple[frozenset[Pair], Parents | None], Members] = {}
        self._too_large: set[frozenset[Pair]] = set()
        self._allowance = 0

    def members(self, dag: Dag) -> Members:
        """The class of `dag`. Where it is too large to count, `dag` alone stands for it."""
        keeps_rules = all(self._space.allowed[pair] for pair in pairs_of(dag))
        directed, undirected = essential_graph(dag, self._space.block_of if keeps_rules else [0] * len(dag))
        self._allowance = _MOST_SUBPROBLEMS
        try:
            groups = {links: self._group(links) for links in _components(undirected)}
            return self._product(directed, [self._rescored(dag, *group) for group in groups.items()])
        except _Uncountable:
            own = self._product(set(pairs_of(dag)), [])
            either_way = {
                pair for link in undirected for pair in (link, link[::-1]) if self._log_weights[pair] > -np.inf
            }
            return own._replace(size=None, possible=own.possible | either_way)

    def _rescored(self, dag: Dag, links: frozenset[Pair], tied: Members) -> Members:
        """The members of one group of `dag`, weighted by their scores too. If they are too many, `dag` weighs alone."""
        nodes = _neighbours(links)
        shared = tuple(parent for parent in dag[min(nodes)] if parent not in nodes)
        if self._score is None or len({node < self._space.discrete for node in (*nodes, *shared)}) == 1:
            return tied
        if links not in self._too_large:
            self._allowance = _MOST_SCORED_SUBPROBLEMS
            try:
                found, own = self._group(links, shared), math.fsum(self._score(node, dag[node]) for node in nodes)
                return found._replace(log_total=found.log_total - own, log_best=found.log_best - own)
            except _Uncountable:
                self._too_large.add(links)
        alone = self._product({(parent, node) for node in nodes for parent in dag[node] if parent in nodes}, [])
        return alone._replace(size=tied.size, possible=tied.possible)

    def _joined(self, directed: set[Pair], undirected: set[Pair], shared: Parents | None) -> Members:
        """One choice of a group's source. Given its `shared` parents, the families that this settles are scored."""
        if any(self._log_weights[pair] == -np.inf for pair in directed):
            return self._product(directed, [])
        if shared is None or self._score is None:
            return self._product(directed, [self._group(links) for links in _components(undirected)])
        parents = {
            node: tuple(sorted([*shared, *(tail for tail, head in directed if head == node)]))
            for node in _neighbours(directed | undirected)
        }
        found = self._product(
            directed, [self._group(links, parents[min(links)[0]]) for links in _components(undirected)]
        )
        settled = math.fsum(self._score(node, parents[node]) for node in parents.keys() - _neighbours(undirected))
        return found._replace(log_total=found.log_total + settled, log_best=found.log_best + settled)

    def _product(self, directed: set[Pair], parts: list[Members]) -> Members:
        """These arrows, with any one member of each part."""
        weight = math.fsum(self._log_weights[pair] for pair in directed)
        return Members(
            math.prod(part.size or 0 for part in parts) if weight > -np.inf else 0,
            weight + sum(part.log_total for part in parts),
            weight + sum(part.log_best for part in parts),
            frozenset(directed).union(*(part.best for part in parts)),
            frozenset(directed).union(*(part.possible for part in parts)),
        )

    def _group(self, links: frozenset[Pair], shared: Parents | None = None) -> Members:
        if (links, shared) not in self._solved:
            self._allowance -= 1
            if self._allowance < 0:
                raise _Uncountable
            clique = self._free_clique(links) if shared is None else None
            self._solved[links, shared] = clique or self._by_source(links, shared)
        return self._solved[links, shared]

    def _free_clique(self, links: frozenset[Pair]) -> Members | None:
        """Where all variables are linked and no direction is favoured, every order is a member."""
        nodes = len(_neighbours(links))
        if len(links) < math.comb(nodes, 2) or any(
            self._log_weights[a, b] != self._log_weights[b, a] for a, b in links
        ):
            return None
        one = self._product(set(links), [])
        orders = math.factorial(nodes)
        possible = links | {link[::-1] for link in links}
        return one._replace(
            size=orders * (one.size or 0), log_total=one.log_total + math.log(orders), possible=possible
        )

    def _by_source(self, links: frozenset[Pair], shared: Parents | None) -> Members:
        options = []
        for source, neighbours in sorted(_neighbours(links).items()):
            directed = {(source, other) for other in neighbours}
            undirected = {link for link in links if source not in link}
            _propagate(directed, undirected)
            if (option := self._joined(directed, undirected, shared)).size:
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
    """The size of a network's class under the rules, and which of its arrows could point the other way.

    Without rules, a network with an arrow from a measurement to a category is taken under `any_direction`.
    """
    pairs = checked_arrows(data, arrows)
    space = (rules or Constraints(any_direction=bool(logit_arrows(data, pairs)))).space(data)
    dag = space.dag(pairs)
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
    """Whether two DAGs state the same independences.

    >>> equivalent([("a", "b"), ("b", "c")], [("b", "a"), ("b", "c")])
    True
    """
    return class_key(first) == class_key(second)


def structural_errors(data: Dataset, first: Iterable[Arrow], second: Iterable[Arrow]) -> int:
    """The number of pairs of variables on which the classes of two networks differ.

    The types fix the direction of a link between a category and a measurement, unless either network has one reversed.
    """
    networks = [checked_arrows(data, network) for network in (first, second)]
    space = Constraints(any_direction=any(logit_arrows(data, network) for network in networks)).space(data)
    (arrows, links), (other_arrows, other_links) = (
        essential_graph(space.dag(network), space.block_of) for network in networks
    )
    return len({frozenset(pair) for pair in (arrows ^ other_arrows) | (links ^ other_links)})
