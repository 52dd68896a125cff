"""The way that an arrow takes between two nodes. Points in the plane are complex numbers."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cgapp.drawing.nodes import NODE_HEIGHT

_STEPS = np.linspace(0, 1, 49)
_BENDS = np.array([0, 12, -12, 24, -24, 36, -36, 52, -52, 72, -72, 100, -100, 140, -140])
_PAIRED_BENDS = np.array([11, 30, 55, 85])  # opposite arrows each keep to their own side


class Curve(NamedTuple):
    """A quadratic curve from one outline to another. `bend` is how far its middle lies from the straight line."""

    start: complex
    control: complex
    tip: complex
    bend: int


class Router:
    """Finds and remembers the ways between nodes that stay where they are, within the heights `top` and `bottom`."""

    def __init__(self, centres: tuple[complex, ...], widths: tuple[float, ...], top: float, bottom: float) -> None:
        self.centres, self.reach = np.array(centres), np.array(widths) / 2
        self.top, self.bottom = top, bottom
        self.known: dict[tuple[int, int, bool], Curve] = {}

    def curve(self, parent: int, child: int, paired: bool) -> Curve:
        """The gentlest curve that passes through the fewest other nodes. It is `paired` if its reverse is drawn."""
        if (parent, child, paired) not in self.known:
            self.known[parent, child, paired] = self._find(parent, child, _PAIRED_BENDS if paired else _BENDS)
        return self.known[parent, child, paired]

    def _find(self, parent: int, child: int, bends: np.ndarray) -> Curve:
        centres, reach = self.centres, self.reach
        start, end = centres[parent], centres[child]
        direction = (end - start) / abs(end - start) if end != start else 1
        controls = (start + end) / 2 + 2j * direction * bends

        def curve(control: np.ndarray, steps: np.ndarray) -> np.ndarray:
            return (1 - steps) ** 2 * start + 2 * steps * (1 - steps) * control + steps**2 * end

        local = (centres - start) / direction
        near = (local.real > 0) & (local.real < abs(end - start)) & (np.abs(local.imag) < 140 + reach)
        near[[parent, child]] = False
        best = 0
        if near.any():
            points = curve(controls[:, None], _STEPS)
            crossed = (_clearance(points[..., None], centres[near], reach[near]).min(axis=1) < 6).sum(axis=1)
            outside = (points.imag.min(axis=1) < self.top + 3) | (points.imag.max(axis=1) > self.bottom - 3)
            best = int(np.argmin(crossed + 100 * outside + np.abs(bends) / 150))

        control, steps = controls[best], np.linspace(0, 1, 64 + int(min(abs(end - start), 4000)))
        points = curve(control, steps)
        first = steps[np.argmax(_clearance(points, start, reach[parent]) > 0)]
        last = steps[::-1][np.argmax(_clearance(points[::-1], end, reach[child]) > 1.5)]
        middle = (1 - first) * (1 - last) * start + (first + last - 2 * first * last) * control + first * last * end
        return Curve(complex(curve(control, first)), complex(middle), complex(curve(control, last)), int(bends[best]))


router = lru_cache(16)(Router)
"""The `Router` of an arrangement. The drawings of one table share it, and an edit routes only its own arrow."""


def _clearance(points: np.ndarray, centres: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The distance from points to the outlines of nodes; negative inside."""
    across = np.maximum(np.abs(points.real - centres.real) - (reach - NODE_HEIGHT / 2), 0)
    return np.sqrt(across**2 + (points.imag - centres.imag) ** 2) - NODE_HEIGHT / 2
