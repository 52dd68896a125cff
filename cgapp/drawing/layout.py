"""Where the nodes of a network go."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

from cgapp.checks import checked
from cgapp.drawing.bands import Tiers, banded
from cgapp.drawing.nodes import COLUMN_GAP, NODE_HEIGHT, ROW_PITCH, Positions, node_width
from cgapp.drawing.untangling import untangled
from cgapp.graph import Arrows, Constraints, as_arrows

Neighbours = dict[str, list[str]]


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


@checked
def layered_positions(data: Variables, arrows: Iterable[tuple[str, str]] = (), tiers: Tiers = ()) -> Positions:
    """The centre of every node, in pixels with y downwards, so that no two nodes overlap.

    Arrows and `tiers` run from left to right. Variables of no tier stand together, where most of their arrows do too,
    or wait in rows below if they have none. Without tiers, a few variables stand in a ring instead, where no arrow of
    any other network crosses a node. Cycles are tolerated, for drawings of constraints.
    """
    names, pairs = sorted(data.variables, key=lambda name: name not in data.discrete), as_arrows(arrows)
    tiers = Constraints(tiers=tiers).tiers
    linked = {name for pair in pairs for name in pair}
    blocks = [block for tier in tiers if (block := [name for name in names if name in tier])]
    if not blocks and len(names) <= (6 if linked else 14):
        depth = _depths(names, pairs)
        return _ring(sorted(names, key=lambda name: (name not in data.discrete, depth[name])))
    untiered = linked.difference(*blocks)
    blocks.insert(_place_in_time(untiered, blocks, pairs), [name for name in names if name in untiered])
    block_of = {name: index for index, block in enumerate(blocks) for name in block}
    tallest = max(6, round(1.7 * math.sqrt(len(block_of))))  # for a landscape picture
    columns = [column for block in blocks for column in _columns(_depths(block, pairs), tallest)]
    positions = untangled(_layers(columns, pairs), pairs, block_of)
    positions |= _shelves([name for name in names if name not in positions], positions, close=bool(linked))
    return banded(
        {name: (round(positions[name][0], 1), round(positions[name][1], 1)) for name in data.variables}, tiers
    )


def all_positions(
    data: Variables,
    arrows: Iterable[tuple[str, str]],
    given: Mapping[str, tuple[float, float]] | None,
    tiers: Tiers = (),
) -> Positions:
    """The `given` places, as far as the tiers' bands allow, and those of `layered_positions` for any other variable."""
    places = {name: given[name] for name in data.variables if given and name in given}
    if len(places) < len(data.variables):
        places = layered_positions(data, arrows, tiers) | places
    return banded(places, tiers)


def _place_in_time(untiered: set[str], blocks: list[list[str]], pairs: Arrows) -> int:
    """Before which tier the variables of no tier should stand, for the fewest arrows from right to left."""
    tier = {name: index for index, block in enumerate(blocks) for name in block}
    sources = [tier[parent] for parent, child in pairs if parent in tier and child in untiered]
    targets = [tier[child] for parent, child in pairs if child in tier and parent in untiered]
    return min(
        range(len(blocks) + 1),
        key=lambda place: sum(source >= place for source in sources) + sum(target < place for target in targets),
    )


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


def _depths(names: list[str], pairs: Arrows) -> dict[str, int]:
    """The longest path to each node among `names`; then one with more children than parents moves up to the nearest."""
    parents: Neighbours = {name: [] for name in names}
    children: Neighbours = {name: [] for name in names}
    for parent, child in pairs:
        if parent in parents and child in parents:
            parents[child].append(parent)
            children[parent].append(child)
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


def _columns(depth: dict[str, int], tallest: int) -> list[list[str]]:
    """One column a layer; a layer of more than `tallest` nodes is dealt over several."""
    columns = []
    for level in sorted(set(depth.values())):
        layer = [name for name in depth if depth[name] == level]
        parts = math.ceil(len(layer) / tallest)
        columns += [layer[part::parts] for part in range(parts)]
    return columns


def _layers(columns: list[list[str]], pairs: Arrows) -> Positions:
    """Sweep to and fro, moving each node level with its neighbours (the barycentre method)."""
    neighbours: Neighbours = {name: [] for column in columns for name in column}
    for parent, child in pairs:
        neighbours[parent].append(child)
        neighbours[child].append(parent)
    # A long, thin network is given more height, which opens the angles between its arrows.
    pitch = ROW_PITCH * min(1.6, max(1.0, len(columns) / max(map(len, columns), default=1) / 1.2))
    height = {name: (row - len(column) / 2) * pitch for column in columns for row, name in enumerate(column)}
    for sweep in range(12):
        for column in columns[:: -1 if sweep % 2 else 1]:
            wanted = {name: fmean(height[other] for other in neighbours[name] or [name]) for name in column}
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
        left += width + COLUMN_GAP + 2 * len(column)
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


def _shelves(names: list[str], above: Positions, *, close: bool) -> Positions:
    """Rows of nodes below those already placed: `close` together, or with room for arrows between them."""
    widths = [node_width(name) + (20 if close else 48) for name in names]
    pitch = NODE_HEIGHT + (16 if close else 48)
    span = max([x for x, _ in above.values()] + [math.sqrt(2 * pitch * sum(widths))])
    left, top = 0.0, max((y + 1.3 * ROW_PITCH for _, y in above.values()), default=0.0)
    positions: Positions = {}
    for name, width in zip(names, widths, strict=True):
        if left and left + width / 2 > span:
            left, top = 0.0, top + pitch
        positions[name] = (left + width / 2, top)
        left += width
    return positions
