"""Time tiers as upright bands, from left to right. A node stands in a band exactly if it is in that tier."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from cgapp.drawing.nodes import COLUMN_GAP, NODE_HEIGHT, ROW_PITCH, Positions, node_width

Tiers = Sequence[Sequence[str]]
Places = Mapping[str, tuple[float, float]]

_APART = 30  # between a tier's nodes and any other node beside them
_MOST_PADDING = 26
_ABOVE, _BELOW = 12, 28  # a band's room beyond its nodes; its name is at the foot


class Box(NamedTuple):
    """An upright rectangle."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    def grown(self, across: float, above: float, below: float) -> "Box":
        return Box(self.left - across, self.top - above, self.right + across, self.bottom + below)

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


def box_of(names: Sequence[str], places: Places) -> Box:
    """The smallest box round these nodes."""
    across = [places[name][0] + side * node_width(name) / 2 for name in names for side in (-1, 1)]
    down = [places[name][1] for name in names]
    return Box(min(across), min(down) - NODE_HEIGHT / 2, max(across), max(down) + NODE_HEIGHT / 2)


def bands(places: Places, tiers: Tiers) -> dict[int, Box]:
    """The band of each tier that has a node, by the tier's index. `places` must be `banded`.

    The bands share their top and bottom, and take what room the other nodes leave, up to the height of the drawing.
    """
    members = _members(places, tiers)
    if not members:
        return {}
    cores = _cores(places, members.values())
    boxes = {name: box_of([name], places) for name in places}
    strips = [core.grown(_APART, math.inf, math.inf) for core in cores]
    in_line = [boxes[name] for name in _untiered(places, tiers) if any(map(boxes[name].meets, strips))]
    ceiling = max((box.bottom + _ABOVE + 4 for box in in_line if box.top < cores[0].top), default=-math.inf)
    floor = min((box.top - _BELOW - 4 for box in in_line if box.top > cores[0].top), default=math.inf)
    level = [cores[0], *(box for box in boxes.values() if ceiling <= box.top and box.bottom <= floor)]
    _, top, _, bottom = Box.around(level).grown(0, _ABOVE, _BELOW)

    found = {}
    for (tier, names), core in zip(members.items(), cores, strict=True):
        others = (box for name, box in boxes.items() if name not in names and box.bottom > top and box.top < bottom)
        room = min((max(box.left - core.right, core.left - box.right) for box in others), default=math.inf)
        padding = min(room / 2 - 3, _MOST_PADDING)
        found[tier] = Box(core.left - padding, top, core.right + padding, bottom)
    return found


def banded(places: Places, tiers: Tiers) -> Positions:
    """`places`, changed only as far as it takes to draw the tiers as bands.

    A scattered tier is gathered, a tier moves right until it is past the one before, and a node of no tier steps up or
    down out of a band.
    """
    moved, groups = dict(places), list(_members(places, tiers).values())
    if not groups:
        return moved
    out_of_order = any(before.right + _APART > after.left for before, after in pairwise(_cores(places, groups)))
    if out_of_order or _strays(places, tiers):
        middle, edge = fmean(places[name][1] for names in groups for name in names), -math.inf
        for names in groups:
            box = box_of(names, places)
            if 2 * sum(box.meets(box_of([name], places)) for name in places.keys() - names) >= len(names) > 1:
                moved |= _gathered(names, places, middle)
            left = box_of(names, moved).left
            shift = edge + COLUMN_GAP - left if left < edge + _APART else 0
            moved |= {name: (moved[name][0] + shift, moved[name][1]) for name in names}
            edge = box_of(names, moved).right
    core = _cores(moved, groups)[0]
    for name in _strays(moved, tiers):
        x, y = moved[name]
        upwards = y < (core.top + core.bottom) / 2
        moved[name] = x, core.top - _ABOVE - NODE_HEIGHT if upwards else core.bottom + _BELOW + NODE_HEIGHT
        moved[name] = vacant_place(name, moved, upwards=upwards)
    return moved


def vacant_place(name: str, places: Places, *, upwards: bool = False) -> tuple[float, float]:
    """The node's place or, if it would touch another node there, the first straight below where it does not."""
    others = [box_of([other], places) for other in places if other != name]
    x, y = places[name]
    while any(map(box_of([name], {name: (x, y)}).grown(8, 14, 14).meets, others)):
        y += ROW_PITCH / (-2 if upwards else 2)
    return x, y


def _members(places: Places, tiers: Tiers) -> dict[int, list[str]]:
    present = ([name for name in tier if name in places] for tier in tiers)
    return {tier: names for tier, names in enumerate(present) if names}


def _untiered(places: Places, tiers: Tiers) -> list[str]:
    tiered = {name for tier in tiers for name in tier}
    return [name for name in places if name not in tiered]


def _cores(places: Places, groups: Iterable[list[str]]) -> list[Box]:
    """Each tier's box, as tall as all of them together."""
    boxes = [box_of(names, places) for names in groups]
    _, top, _, bottom = Box.around(boxes)
    return [box._replace(top=top, bottom=bottom) for box in boxes]


def _strays(places: Places, tiers: Tiers) -> list[str]:
    """The nodes of no tier that stand where a band must go."""
    taken = [core.grown(_APART, _ABOVE + 4, _BELOW + 4) for core in _cores(places, _members(places, tiers).values())]
    return [name for name in _untiered(places, tiers) if any(map(box_of([name], places).meets, taken))]


def _gathered(names: list[str], places: Places, middle: float) -> Positions:
    """The nodes in columns about the height `middle`, in the order in which they stood."""
    names, left = sorted(names, key=places.__getitem__), box_of(names, places).left
    rows = math.ceil(len(names) / math.ceil(len(names) / max(6, 1.5 * math.sqrt(len(names)))))
    gathered: Positions = {}
    for start in range(0, len(names), rows):
        column = sorted(names[start : start + rows], key=lambda name: places[name][1])
        width = max(map(node_width, column))
        for row, name in enumerate(column):
            gathered[name] = left + width / 2, middle + ROW_PITCH * (row - (len(column) - 1) / 2)
        left += width + COLUMN_GAP / 2
    return gathered
