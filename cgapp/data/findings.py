"""What deserves a second look in a loaded table or a network on it. None of it changes the Dataset."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cgapp.data.cells import listed
from cgapp.data.dataset import Dataset
from cgapp.data.parsing.columns import Numbers, Words
from cgapp.data.variables.gaps import gaps_per_row, open_gaps
from cgapp.words import counted

Arrow = tuple[str, str]

_SCREEN_ROWS = 512
_SAMPLE_ROWS = 5_000
_FEW_ROWS = 5
_SENTINELS = (-9999, -999, -99, -9, 99, 999, 9999, 99999)


@dataclass(frozen=True)
class Determined:
    """Column `name` can be worked out from column `by`."""

    name: str
    by: str


def row_costs(data: Dataset) -> dict[str, tuple[int, int]]:
    """For each column whose gaps cost rows: how many rows have a gap there, and how many have no other gap."""
    holes = open_gaps(data.decisions.values())
    alone = gaps_per_row(holes.values(), len(data.table)) == 1
    return {name: (int(np.count_nonzero(hole)), int(np.count_nonzero(hole & alone))) for name, hole in holes.items()}


def determined_columns(data: Dataset) -> list[Determined]:
    """Discrete columns that are a function of another discrete column, or ranges of a continuous one."""
    found = []
    screen = slice(None, None, max(1, data.rows // _SCREEN_ROWS))
    parents = sorted(range(len(data.discrete)), key=lambda i: (len(data.levels[data.discrete[i]]), data.discrete[i]))
    sizes = np.array([len(levels) for levels in data.levels.values()])
    codes, values = np.ascontiguousarray(data.codes[:, screen]), np.ascontiguousarray(data.values[:, screen])
    # Sorted by a column that determines it, a column changes only where that one does, or once per level.
    by_level = np.zeros((len(codes), len(codes)), bool)
    for parent, row in enumerate(codes):
        order = np.argsort(row, kind="stable")
        within = np.flatnonzero(np.diff(row[order]) == 0)
        by_level[parent] = (codes[:, order[within]] == codes[:, order[within + 1]]).all(axis=1)
    by_range = [np.count_nonzero(np.diff(codes[:, np.argsort(row)]), axis=1) < sizes for row in values]
    for child, name in enumerate(data.discrete):
        own = data.codes[child]
        candidates = [parent for parent in parents if parent != child and by_level[parent, child]]
        ranges = sorted((data.continuous[i], i) for i, flags in enumerate(by_range) if flags[child])
        if not candidates and not ranges:
            continue
        # With a handful of rows outside the commonest level, chance is enough.
        if data.rows - np.bincount(own).max() < 8:
            continue
        sources = [
            data.discrete[p] for p in candidates if sizes[p] < data.rows / 4 and _is_function(own, data.codes[p])
        ]
        sources += [other for other, place in ranges if _is_ranges(own, data.values[place], sizes[child])]
        if sources and Determined(sources[0], name) not in found:
            found.append(Determined(name, sources[0]))
    return found


def _is_function(child: np.ndarray, parent: np.ndarray) -> bool:
    image = np.zeros(256, np.uint8)
    image[parent] = child
    return bool((image[parent] == child).all())


def _is_ranges(child: np.ndarray, values: np.ndarray, levels: int) -> bool:
    lows, highs = np.full(levels, np.inf), np.full(levels, -np.inf)
    np.minimum.at(lows, child, values)
    np.maximum.at(highs, child, values)
    order = np.argsort(lows)
    return bool((highs[order][:-1] < lows[order][1:]).all())


def collinear_sets(data: Dataset) -> list[tuple[str, ...]]:
    """Sets of continuous columns of which each is a weighted sum of the others, in their own units."""
    names = sorted(data.continuous)
    rows = data.used[:: max(1, data.rows // _SAMPLE_ROWS)]
    if len(names) < 2 or len(rows) <= len(names):  # with so few rows, any columns are collinear
        return []
    z = np.array([data.decisions[name].cells[rows] for name in names])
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
                sets.append(tuple(variable for variable in data.continuous if variable in members))
    return sets


def missing_codes(data: Dataset) -> dict[str, float]:
    """Columns whose least or greatest value is a customary code for "missing" and lies far from all others."""
    found = {}
    for name, decision in data.decisions.items():
        column = decision.column
        if decision.rule is None or not isinstance(column, Numbers) or column.shape.distinct < 3:
            continue
        for value in {column.shape.quantiles[0], column.shape.quantiles[-1]}.intersection(_SENTINELS):
            rest = column.numbers[(column.numbers != value) & ~np.isnan(column.numbers)]
            if np.abs(rest - value).min() > np.ptp(rest) / 2:
                found[name] = float(value)
    return found


def gap_labels(data: Dataset, arrows: Iterable[Arrow]) -> dict[Arrow, str]:
    """The arrows that rest on gaps rather than on values, each with a sentence that says how."""
    labels = {}
    for parent, child in arrows:
        levels = {name: level for name in (parent, child) if (level := _gap_level(data, name)) is not None}
        if not levels:
            continue
        gaps = {name: data.codes[data.discrete.index(name)] == level for name, level in levels.items()}
        first, *second = gaps.values()
        if second and np.count_nonzero(first & second[0]) >= 0.8 * np.count_nonzero(first | second[0]) > 0:
            labels[parent, child] = f"“{parent}” and “{child}” are missing together."
            continue
        for name, gap in gaps.items():
            other = child if name == parent else parent
            if _rests_on_gap(data, name, gap, other):
                labels[parent, child] = f"Whether “{name}” is missing says more about “{other}” than its values do."
    return labels


def _gap_level(data: Dataset, name: str) -> int | None:
    if name not in data.discrete:
        return None
    factor, column = data.encoding.factors[name], data.decisions[name].column
    unsure = isinstance(column, Words) and "gaps" in column.doubts and "NA" in factor.levels
    level = factor.gap_level or ("NA" if unsure else None)
    return None if level is None else factor.levels.index(level)


def _rests_on_gap(data: Dataset, name: str, gap: np.ndarray, other: str) -> bool:
    """Whether "missing or not" holds over half of what the column's levels tell about the other variable."""

    def unexplained(groups: np.ndarray) -> float:
        groups = groups.astype(np.intp)
        counts = np.maximum(np.bincount(groups), 1)
        if other in data.continuous:
            y = data.values[data.continuous.index(other)]
            return float(np.log(np.var(y - (np.bincount(groups, y) / counts)[groups]) + 1e-300))
        joint = np.bincount(groups * 256 + data.codes[data.discrete.index(other)])
        joint = joint[joint > 0]
        return float(counts @ np.log(counts) - joint @ np.log(joint))

    nothing = unexplained(np.zeros(data.rows, bool))
    return nothing - unexplained(gap) > (nothing - unexplained(data.codes[data.discrete.index(name)])) / 2


def thin_families(data: Dataset, arrows: Iterable[Arrow]) -> dict[str, str]:
    """The children whose discrete parents split the rows into very small configurations, each with a sentence."""
    parents: dict[str, list[str]] = {}
    for parent, child in arrows:
        parents.setdefault(child, []).append(parent)
    flagged = {}
    for child, family in parents.items():
        factors = [name for name in family if name in data.levels]
        if not factors:
            continue
        counts = np.bincount(data.configurations(factors))
        fewest = _FEW_ROWS + len(family) - len(factors)
        thin = int(np.count_nonzero(counts < fewest))
        if thin >= len(counts) / 3:
            flagged[child] = (
                f"The parents {listed(factors)} split the rows of “{child}” into {counted(len(counts), 'group')}, "
                f"{thin:,} of them with fewer than {fewest} rows. There the prior counts for much."
            )
    return flagged
