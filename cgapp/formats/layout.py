"""Where the nodes of a network go."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol
from unicodedata import east_asian_width

from cgapp.formats.untangling import untangled

Positions = dict[str, tuple[float, float]]
Neighbours = dict[str, list[str]]

FONT_SIZE = 15
NODE_HEIGHT = 36
_LONGEST_LABEL = 32
_COLUMN_GAP = 64
_ROW_PITCH = 68


class Variables(Protocol):
    """What a drawing needs to know of a table. A `Dataset` will do."""

    @property
    def variables(self) -> Sequence[str]: ...
    @property
    def discrete(self) -> Sequence[str]: ...


class Nodes(NamedTuple):
    """Names to draw where there is no table."""

    variables: Sequence[str]
    discrete: Sequence[str] = ()


def label(name: str) -> str:
    """The name as drawn: a very long one loses its middle."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[1 - half :]}"


def node_width(name: str) -> float:
    """The width of a node in pixels, from a generous estimate of its label in a sans-serif font."""

    def ems(letter: str) -> float:
        if east_asian_width(letter) in "WF" or letter in "MWmw@%…":
            return 1.0
        return 0.34 if letter in "iljtfrI.,:;|'[]() " else 0.72 if letter.isupper() else 0.6

    return max(58.0, 26 + FONT_SIZE * sum(map(ems, label(name))))


def layered_positions(data: Variables, arrows: Iterable[tuple[str, str]] = ()) -> Positions:
    """The centre of every node, in pixels with y downwards, so that no two nodes overlap.

    Arrows run from left to right, and variables without arrows wait in rows below. A few variables stand in a ring
    instead, where no arrow of any other network crosses a node. Cycles are tolerated, for drawings of constraints.
    """
    names = list(data.variables)
    parents: Neighbours = {name: [] for name in names}
    children: Neighbours = {name: [] for name in names}
    for parent, child in sorted(set(arrows)):
        parents[child].append(parent)
        children[parent].append(child)
    depth = _depths(sorted(names, key=lambda name: name not in data.discrete), parents, children)
    linked = [name for name in depth if parents[name] or children[name]]
    if len(names) <= (6 if linked else 14):
        return _ring(sorted(depth, key=lambda name: (name not in data.discrete, depth[name])))
    positions = _layers(_columns(linked, depth), {name: parents[name] + children[name] for name in linked})
    pairs = [(parent, child) for child in linked for parent in parents[child]]
    positions = untangled(positions, pairs, {name: node_width(name) for name in linked})
    positions |= _shelves([name for name in depth if name not in positions], positions)
    return {name: (round(positions[name][0], 1), round(positions[name][1], 1)) for name in names}


def all_positions(
    data: Variables, arrows: Iterable[tuple[str, str]], given: Mapping[str, tuple[float, float]] | None
) -> Positions:
    """The `given` places, and those of `layered_positions` for any variable that has none."""
    places = {name: given[name] for name in data.variables if given and name in given}
    return places if len(places) == len(data.variables) else layered_positions(data, arrows) | places


def _ring(names: list[str]) -> Positions:
    """An ellipse filled from left to right, so that parents still come first."""
    count = len(names)
    if count < 2:
        return dict.fromkeys(names, (0.0, 0.0))
    widest = max(map(node_width, names))
    chord = 2 * math.sin(math.pi / count)
    across, down = (widest + 75) / chord, (100 if count <= 6 else 76) / chord
    angles = [math.pi + 2 * math.pi * (place + (0.5 if count == 4 else 0)) / count for place in range(count)]
    places = sorted((round(across * math.cos(angle), 1), round(down * math.sin(angle), 1)) for angle in angles)
    return dict(zip(names, places, strict=True))


def _depths(names: list[str], parents: Neighbours, children: Neighbours) -> dict[str, int]:
    """The longest path to each node; then a node with more children than parents moves up to its nearest child."""
    depth: dict[str, int] = {}
    waiting = {name: len(parents[name]) for name in names}
    while waiting:
        name = min(waiting, key=waiting.__getitem__)  # has no unplaced parent, unless there is a cycle
        del waiting[name]
        depth[name] = 1 + max((depth[parent] for parent in parents[name] if parent in depth), default=-1)
        for child in children[name]:
            if child in waiting:
                waiting[child] -= 1
    for name in reversed(depth):
        if len(children[name]) > len(parents[name]):
            depth[name] = max(depth[name], min(depth[child] for child in children[name]) - 1)
    return {name: depth[name] for name in names}


def _columns(names: list[str], depth: dict[str, int]) -> list[list[str]]:
    """One column a layer; a layer too tall for a landscape picture is dealt over several."""
    tallest = max(6, round(1.7 * math.sqrt(len(names))))
    columns = []
    for level in sorted({depth[name] for name in names}):
        layer = [name for name in names if depth[name] == level]
        parts = math.ceil(len(layer) / tallest)
        columns += [layer[part::parts] for part in range(parts)]
    return columns


def _layers(columns: list[list[str]], neighbours: Neighbours) -> Positions:
    """Sweep to and fro, moving each node level with its neighbours (the barycentre method)."""
    # A long, thin network is given more height, which opens the angles between its arrows.
    pitch = _ROW_PITCH * min(1.6, max(1.0, len(columns) / max(map(len, columns), default=1) / 1.2))
    height = {name: (row - len(column) / 2) * pitch for column in columns for row, name in enumerate(column)}
    for sweep in range(12):
        for column in columns[:: -1 if sweep % 2 else 1]:
            wanted = {name: fmean(height[other] for other in neighbours[name]) for name in column}
            column.sort(key=wanted.__getitem__)
            height.update(zip(column, _spread([0.9 * wanted[name] for name in column], pitch), strict=True))
    positions: Positions = {}
    left = 0.0
    for index, column in enumerate(columns):
        width = max(map(node_width, column))
        for name in column:
            # Neighbouring columns are half a row apart, so that an arrow that skips one passes between its nodes.
            shift = index % 2 / 2
            positions[name] = (left + width / 2, (math.floor(height[name] / pitch - shift + 0.5001) + shift) * pitch)
        left += width + _COLUMN_GAP + 2 * len(column)
    return positions


def _spread(wanted: list[float], pitch: float) -> list[float]:
    """The heights nearest to the sorted `wanted` that are `pitch` apart, by pooling adjacent violators."""
    pools: list[list[float]] = []
    for row, height in enumerate(wanted):
        pools.append([height - row * pitch])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            last = pools.pop()
            pools[-1] += last
    levels = [level for pool in pools for level in [fmean(pool)] * len(pool)]
    return [level + row * pitch for row, level in enumerate(levels)]


def _shelves(names: list[str], above: Positions) -> Positions:
    """Rows of nodes below those already placed."""
    widths = [node_width(name) + (20 if above else 48) for name in names]
    pitch = NODE_HEIGHT + (16 if above else 48)
    span = max([x for x, _ in above.values()] + [math.sqrt(2 * pitch * sum(widths))])
    left, top = 0.0, max((y + 1.3 * _ROW_PITCH for _, y in above.values()), default=0.0)
    positions: Positions = {}
    for name, width in zip(names, widths, strict=True):
        if left and left + width / 2 > span:
            left, top = 0.0, top + pitch
        positions[name] = (left + width / 2, top)
        left += width
    return positions
