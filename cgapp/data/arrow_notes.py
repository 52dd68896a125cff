"""What a network's arrows owe to gaps or to very small groups of rows. None of it changes a score."""

from collections.abc import Iterable

import numpy as np

from cgapp.checks import checked
from cgapp.data.cells import listed
from cgapp.data.dataset import Dataset
from cgapp.data.parsing.words import Words
from cgapp.words import counted

Arrow = tuple[str, str]

_FEW_ROWS = 5


@checked
def gap_labels(data: Dataset, arrows: Iterable[Arrow]) -> dict[Arrow, str]:
    """The arrows that rest on gaps rather than on values, each with a sentence that says how."""
    labels = {}
    for parent, child in arrows:
        levels = {name: level for name in (parent, child) if (level := _gap_level(data, name)) is not None}
        if not levels or not (known := data.complete_in([parent, child])).rows:
            continue
        weights = known.row_weights
        gaps = {name: known.codes[data.discrete.index(name)] == level for name, level in levels.items()}
        first, *second = gaps.values()
        if second and weights @ (first & second[0]) >= 0.8 * (weights @ (first | second[0])) > 0:
            labels[parent, child] = f"“{parent}” and “{child}” are missing together."
            continue
        for name, gap in gaps.items():
            other = child if name == parent else parent
            if _rests_on_gap(known, name, gap, other):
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
    weights = data.row_weights

    def unexplained(groups: np.ndarray) -> float:
        groups = groups.astype(np.intp)
        counts = np.maximum(np.bincount(groups, weights), 1e-300)
        if other in data.continuous:
            y = data.values[data.continuous.index(other)]
            errors = y - (np.bincount(groups, weights * y) / counts)[groups]
            return float(np.log(np.average(errors**2, weights=weights) + 1e-300))
        joint = np.bincount(groups * 256 + data.codes[data.discrete.index(other)], weights)
        joint = joint[joint > 0]
        return float(counts @ np.log(counts) - joint @ np.log(joint))

    nothing = unexplained(np.zeros(data.rows, bool))
    return nothing - unexplained(gap) > (nothing - unexplained(data.codes[data.discrete.index(name)])) / 2


@checked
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
        known = data.complete_in([child, *family])
        counts = np.bincount(known.configurations(factors), known.weights).round(9)
        noun = "subjects" if data.layout.subject else "cases" if data.layout.counts else "rows"
        fewest = _FEW_ROWS + len(family) - len(factors)
        thin = int(np.count_nonzero(counts < fewest))
        if thin >= len(counts) / 3:
            flagged[child] = (
                f"The parents {listed(factors)} split the rows of “{child}” into {counted(len(counts), 'group')}, "
                f"{thin:,} of them with fewer than {fewest} {noun}. There the prior counts for much."
            )
    return flagged
