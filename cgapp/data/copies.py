"""Columns that repeat another: the same grouping under other labels, or the same measurement in other units."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cgapp.data.choices import Choices
from cgapp.data.columns import Words
from cgapp.data.kinds import Decision
from cgapp.data.shape import Shape

# In a table this short, columns agree by chance.
_FEWEST_ROWS = 8


def without_copies(decisions: dict[str, Decision], choices: Choices) -> dict[str, Decision]:
    """Of each set of copies one is kept: the one the user named, else one in words, else the shortest name."""
    used = [d for d in decisions.values() if d.rule and len(d.cells) >= _FEWEST_ROWS]
    used.sort(key=lambda d: (not choices.insists_on(d.name), not isinstance(d.column, Words), len(d.name), d.name))
    discrete = [d for d in used if d.kind == "discrete" and len(d.counts) > 1]
    pairs = [*_same_groups(discrete), *_same_measurements([d for d in used if d.kind == "continuous"])]
    return decisions | {
        copy.name: copy.left_out(f"A copy of “{original.name}”.")
        for original, copy in pairs
        if not choices.insists_on(copy.name)
    }


def _same_groups(decisions: list[Decision]) -> Iterator[tuple[Decision, Decision]]:
    alike: dict[bytes, list[Decision]] = {}
    for decision in decisions:
        alike.setdefault(np.sort(decision.counts).tobytes(), []).append(decision)
    for group in (group for group in alike.values() if len(group) > 1):
        originals: dict[bytes, Decision] = {}
        for decision in group:
            # Numbered in order of appearance, equal groupings become equal arrays.
            grouping = pd.factorize(decision.cells)[0].astype(np.int16).tobytes()
            if originals.setdefault(grouping, decision) is not decision:
                yield originals[grouping], decision


def _same_measurements(decisions: list[Decision]) -> Iterator[tuple[Decision, Decision]]:
    shapes = [decision.shape for decision in decisions]
    moments = np.array([complex(abs(shape.skewness), shape.kurtosis) for shape in shapes])
    alike = np.triu(np.abs(moments[:, None] - moments) < 1e-4 * (1 + np.abs(moments)), 1)
    copies: set[int] = set()
    for first, second in np.argwhere(alike).tolist():
        if copies.isdisjoint((first, second)) and _on_a_line(
            decisions[first].cells, shapes[first], decisions[second].cells, shapes[second]
        ):
            copies.add(second)
            yield decisions[first], decisions[second]


def _on_a_line(x: np.ndarray, x_shape: Shape, y: np.ndarray, y_shape: Shape) -> bool:
    tolerance = 1e-9 + 1e-14 * (abs(x_shape.mean) / x_shape.sd + abs(y_shape.mean) / y_shape.sd)
    for rows in (slice(16), slice(None)):
        a, b = (x[rows] - x_shape.mean) / x_shape.sd, (y[rows] - y_shape.mean) / y_shape.sd
        gaps = np.isnan(a) & np.isnan(b)
        if not any((gaps | (np.abs(a - sign * b) <= tolerance)).all() for sign in (1, -1)):
            return False
    return True
