"""Columns that the others make redundant. Each function takes a table's decisions and the places of its used rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cgapp.data.variables.kinds import Decision

_SCREEN_ROWS = 512
_SAMPLE_ROWS = 5_000


@dataclass(frozen=True)
class Determined:
    """Column `name` can be worked out from column `by`."""

    name: str
    by: str


def determined_columns(decisions: Mapping[str, Decision], used: np.ndarray) -> list[Determined]:
    """Discrete columns that are a function of another discrete column, or ranges of a continuous one."""
    factors = [decision for decision in decisions.values() if decision.kind == "discrete"]
    measures = [decision for decision in decisions.values() if decision.kind == "continuous"]
    if not factors:
        return []
    found, screen = [], used[:: max(1, len(used) // _SCREEN_ROWS)]
    sizes = np.array([len(factor.counts) for factor in factors])
    parents = sorted(range(len(factors)), key=lambda i: (sizes[i], factors[i].name))
    codes = np.array([factor.cells[screen] for factor in factors], np.uint8)
    values = [measure.cells[screen] for measure in measures]
    # Sorted by a column that determines it, a column changes only where that one does, or once per level.
    by_level = np.zeros((len(codes), len(codes)), bool)
    for parent, row in enumerate(codes):
        order = np.argsort(row, kind="stable")
        within = np.flatnonzero(np.diff(row[order]) == 0)
        by_level[parent] = (codes[:, order[within]] == codes[:, order[within + 1]]).all(axis=1)
    by_range = [np.count_nonzero(np.diff(codes[:, np.argsort(row)]), axis=1) < sizes for row in values]
    for child, factor in enumerate(factors):
        candidates = [factors[p] for p in parents if p != child and by_level[p, child] and sizes[p] < len(used) / 4]
        ranges = sorted((m for m, flags in zip(measures, by_range, strict=True) if flags[child]), key=lambda m: m.name)
        if not candidates and not ranges:
            continue
        name, own = factor.name, factor.cells[used].astype(np.uint8)
        # With a handful of rows outside the commonest level, chance is enough.
        if len(used) - np.bincount(own).max() < 8:
            continue
        sources = [other.name for other in candidates if _is_function(own, other.cells[used])]
        sources += [other.name for other in ranges if _is_ranges(own, other.cells[used])]
        if sources and Determined(sources[0], name) not in found:
            found.append(Determined(name, sources[0]))
    return found


def _is_function(child: np.ndarray, parent: np.ndarray) -> bool:
    image = np.zeros(256, np.uint8)
    image[parent] = child
    return bool((image[parent] == child).all())


def _is_ranges(child: np.ndarray, values: np.ndarray) -> bool:
    lows, highs = np.full(256, np.inf), np.full(256, -np.inf)
    np.minimum.at(lows, child, values)
    np.maximum.at(highs, child, values)
    order = np.argsort(lows)
    return bool((highs[order][:-1] < lows[order][1:]).all())


def collinear_sets(decisions: Mapping[str, Decision], used: np.ndarray) -> list[tuple[str, ...]]:
    """Sets of continuous columns of which each is a weighted sum of the others, in their own units."""
    continuous = [name for name, decision in decisions.items() if decision.kind == "continuous"]
    names, rows = sorted(continuous), used[:: max(1, len(used) // _SAMPLE_ROWS)]
    if len(names) < 2 or len(rows) <= len(names):  # with so few rows, any columns are collinear
        return []
    z = np.array([decisions[name].cells[rows] for name in names])
    z -= z.mean(axis=1, keepdims=True)
    z /= np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 1e-300)
    correlation = z @ z.T
    # Cholesky's factor, a row at a time, passing over each column that those before it explain.
    factor = np.zeros_like(correlation)
    basis: list[int] = []
    sets = []
    for place, name in enumerate(names):
        residual = correlation[place, place:] - factor[:place, place] @ factor[:place, place:]
        if residual[0] > 1e-10:
            factor[place, place:] = residual / np.sqrt(residual[0])
            basis.append(place)
        elif basis:
            weights = np.linalg.solve(correlation[np.ix_(basis, basis)], correlation[basis, place])
            members = {name, *(names[other] for other, w in zip(basis, weights, strict=True) if abs(w) > 1e-4)}
            if len(members) > 1:
                sets.append(tuple(variable for variable in continuous if variable in members))
    return sets
