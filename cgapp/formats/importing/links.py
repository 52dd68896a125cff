"""What a file of any kind says about pairs of variables, and how links without a direction get one."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from cgapp.graph import Arrow, Arrows

Mark = Literal["->", "<-", "--", "other"]
"""How two nodes are joined. "other" is a hidden common cause, or a mark that leaves the cause open."""


@dataclass
class Links:
    """The links that a reader has found between variables of the analysis, and its remarks for the user."""

    arrows: set[Arrow] = field(default_factory=set)
    undirected: set[Arrow] = field(default_factory=set)
    other: set[Arrow] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def add(self, left: str | None, right: str | None, mark: Mark = "->") -> None:
        """Record a link, unless an end is None: a node that is not in the analysis."""
        if left is None or right is None:
            return
        if mark in ("->", "<-"):
            self.arrows.add((left, right) if mark == "->" else (right, left))
        else:
            (self.undirected if mark == "--" else self.other).add((min(left, right), max(left, right)))

    def add_all(self, lefts: Iterable[str | None], rights: Iterable[str | None], mark: Mark = "->") -> None:
        """Record a link from each of `lefts` to each of `rights`."""
        for left, right in product(set(lefts), set(rights)):
            self.add(left, right, mark)


def oriented(arrows: Collection[Arrow], undirected: Collection[Arrow], discrete: Collection[str]) -> Arrows:
    """The arrows, with a direction for each undirected link and for each pair that has an arrow both ways.

    A link between the two types points to the continuous variable, unless that closes a cycle. The others make no
    cycle and, where that is possible, no new collider: variables that can be sinks are taken away one by one (Dor and
    Tarsi's method).
    """
    both_ways = {(parent, child) for parent, child in arrows if parent != child and (child, parent) in arrows}
    chosen = set(arrows) - both_ways
    loose: dict[str, set[str]] = defaultdict(set)
    for pair in sorted(both_ways | set(undirected)):
        first, second = sorted(pair, key=lambda name: name not in discrete)
        if (first, second) in chosen or (second, first) in chosen:
            continue
        if first in discrete and second not in discrete:
            chosen.add((second, first) if _leads(chosen, second, first) else (first, second))
        else:
            loose[first].add(second)
            loose[second].add(first)

    children: dict[str, set[str]] = defaultdict(set)
    adjacent = defaultdict(set, {name: set(others) for name, others in loose.items()})
    for parent, child in chosen:
        children[parent].add(child)
        adjacent[parent].add(child)
        adjacent[child].add(parent)

    def adds_no_collider(name: str) -> bool:
        return all((adjacent[name] & left) - {other} <= adjacent[other] for other in loose[name] & left)

    left = set(adjacent) if loose else set()
    while left:
        # Without a sink the arrows have a cycle, which is refused where the network is used.
        sinks = sorted([name for name in left if children[name].isdisjoint(left)] or left, reverse=True)
        sink = next(filter(adds_no_collider, sinks), sinks[0])
        chosen.update((other, sink) for other in loose[sink] & left)
        left.remove(sink)
    return tuple(sorted(chosen))


def _leads(arrows: Collection[Arrow], start: str, end: str) -> bool:
    reached = {start}
    while more := {child for parent, child in arrows if parent in reached} - reached:
        reached |= more
    return end in reached
