"""Moving nodes one at a time to where fewer arrows cross each other or pass behind a node.

Points in the plane are complex numbers.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from cgapp.drawing.nodes import node_width

_STEP = 34.0  # between the heights that a node may take
_APART = 60.0  # between two nodes of one column
_BUDGET = 3e7  # tests of an arrow against an arrow or a node; about a fifth of a second
_BEHIND_NODE, _PER_PIXEL = 3.0, 1 / 260  # costs, where one crossing is 1


def untangled(
    places: Mapping[str, tuple[float, float]], arrows: Iterable[tuple[str, str]], blocks: Mapping[str, int]
) -> dict[str, tuple[float, float]]:
    """`places`, which stand in columns, improved.

    Arrows that run from left to right still do, and a node stays among the columns of its own number in `blocks`.
    """
    names = list(places)
    index = {name: place for place, name in enumerate(names)}
    ends = np.array([(index[parent], index[child]) for parent, child in sorted(arrows)], int).reshape(-1, 2)
    at = np.array([complex(*places[name]) for name in names])
    reach = np.array([node_width(name) / 2 for name in names])
    if len(ends) < 3:
        return dict(places)
    block = np.array([blocks[name] for name in names])
    columns, first, column_of = np.unique(at.real.round(1), return_index=True, return_inverse=True)
    room = np.array([reach[column_of == column].max() for column in range(len(columns))])
    # Fill a landscape frame: height is what opens the angles between arrows.
    tallest = max(np.ptp(at.imag), 0.5 * np.ptp(at.real))
    at = at.real + 1j * (at.imag - at.imag.min()) * tallest / max(np.ptp(at.imag), 1)
    slots = (columns[:, None] + 1j * np.arange(0, tallest + 1, _STEP)).ravel()
    slot_room, slot_block = (np.repeat(each, len(slots) // len(columns)) for each in (room, block[first]))

    tried = 48 if len(names) <= 40 else 14
    work = 6000 + tried * (1 + 2 * len(ends) / len(names)) * (len(ends) + len(names))
    moves = int(min(24 * len(names), _BUDGET / work))
    rng = np.random.default_rng(0)
    for move, node in enumerate(np.resize(rng.permutation(len(names)), moves).tolist()):
        left = at.real[ends[ends[:, 1] == node, 0]].max(initial=-np.inf)
        right = at.real[ends[ends[:, 0] == node, 1]].min(initial=np.inf)
        fitting = (slot_room >= reach[node] - 12) & (slot_block == block[node])
        offered = slots[(slots.real > left + 1) & (slots.real < right - 1) & fitting]
        offered = rng.permutation(offered)[:tried]
        gaps = offered[:, None] - np.delete(at, node)
        options = np.append(at[node], offered[((abs(gaps.real) > 1) | (abs(gaps.imag) >= _APART)).all(axis=1)])
        # Chance, which fades before the last rounds, shakes a drawing out of an arrangement that no one move mends.
        chance = max(0.0, (moves - move) / len(names) - 4) / 20 * rng.gumbel(size=len(options))
        at[node] = options[np.argmin(_costs(node, options, at, reach, ends) - chance)]
    return {name: (float(point.real), float(point.imag)) for name, point in zip(names, at, strict=True)}


def _costs(node: int, options: np.ndarray, at: np.ndarray, reach: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """What the drawing loses with `node` at each of `options`, as [option]; inside, [option, its arrow, other]."""
    own = (ends == node).any(axis=1)
    partners, others = ends[own].sum(axis=1) - node, np.delete(np.arange(len(at)), node)
    here, there = options[:, None, None], at[partners][None, :, None]
    start, end = at[ends[~own, 0]], at[ends[~own, 1]]
    crossings = (_side(here, there, start) * _side(here, there, end) < -1) & (
        _side(start, end, here) * _side(start, end, there) < -1
    )
    behind = (_hides(at[others], reach[others], here, there) & (others != partners[:, None])).sum(axis=(1, 2))
    behind += _hides(here, reach[node], start, end).sum(axis=(1, 2))
    return crossings.sum(axis=(1, 2)) + _BEHIND_NODE * behind + _PER_PIXEL * abs(there - here).sum(axis=(1, 2))


def _side(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Positive on one side of the line from `start` to `end`, and negative on the other."""
    return ((point - start) * np.conj(end - start)).imag


def _hides(centre: np.ndarray, reach: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Whether a node lies on, or very near, the straight arrow from `start` to `end`."""
    span = end - start
    local, length = (centre - start) * np.conj(span), abs(span)
    near = abs(local.imag) < 26 * length + (reach - 18) * abs(span.imag)
    return near & (local.real > 0) & (local.real < length**2)
