"""Where the chains start: each column's gaps drawn from a linear regression on the columns closest to it.

Each regression is fitted only to the rows that have its column, as in chained equations. A start that ignored the other
columns would take EM dozens of rounds to forget, where the rows with gaps differ much from the rest.
"""

import zlib
from dataclasses import replace

import numpy as np

from cgapp.data import Dataset
from cgapp.statistics.design import column_starts
from cgapp.statistics.standard import StandardTable, standard_table

_MOST_PREDICTORS, _ROWS_PER_PREDICTOR, _MOST_ROWS = 20, 5, 20_000
_PASSES = 3


def gaps_by_number(data: Dataset) -> np.ndarray:
    """`data.gaps` with the variables in the engine's order."""
    assert data.gaps is not None
    places = {name: place for place, name in enumerate(data.discrete + data.continuous)}
    return data.gaps[[places[name] for name in standard_table(data).names]]


def generator(gaps: np.ndarray, *step: int) -> np.random.Generator:
    """The random numbers for one step of one chain. Tables with other gaps get others, and so err independently."""
    return np.random.default_rng([zlib.crc32(np.packbits(gaps).tobytes()), *step])


def filled_with(data: Dataset, codes: np.ndarray, values: np.ndarray) -> Dataset:
    """The table with other cells, which are given in the engine's order."""
    table = standard_table(data)
    own = codes[[table.index[name] for name in data.discrete]]
    return replace(data, codes=own, values=values[np.argsort(table.source)], is_sample=True)


def first_completion(data: Dataset, number: int, passes: int = _PASSES) -> Dataset:
    """The table with its gaps drawn under that seed. Without `passes`, they are random values of their own columns."""
    table, gaps = standard_table(data), gaps_by_number(data)
    random = generator(gaps, number)
    codes, values, starts = table.codes.copy(), table.values[table.source], column_starts(table)
    cells, design = [*codes, *values], np.empty((starts[-1], table.rows))
    for node, column in enumerate(cells):
        column[gaps[node]] = 0 if gaps[node].all() else random.choice(column[~gaps[node]], gaps[node].sum())
        design[starts[node] : starts[node + 1]] = _columns(table, node, column)
    holed = [node for node in range(len(cells)) if 0 < gaps[node].sum() <= table.rows - 2 * _ROWS_PER_PREDICTOR]
    predictors = _closest(design, gaps, starts, holed) if passes else {}
    for node in holed * passes:
        own, rows, seen = slice(starts[node], starts[node + 1]), np.flatnonzero(gaps[node]), np.flatnonzero(~gaps[node])
        seen, x = seen[:: 1 + len(seen) // _MOST_ROWS], design[predictors[node]]
        x = x[np.ptp(x[:, seen], axis=1) > 0]  # the others' slopes would be drawn from nothing
        means, sds = _predicted(x[:, seen], design[own][:, seen], data.row_weights[seen], x[:, rows], random)
        if node < table.discrete:
            chances = np.vstack([1 - means.sum(axis=0), means]).clip(1e-3).cumsum(axis=0)
            cells[node][rows] = (random.random(len(rows)) * chances[-1] >= chances[:-1]).sum(axis=0)
        else:
            standard = means[0] + sds[0] * random.standard_normal(len(rows))
            cells[node][rows] = table.centre[node - table.discrete] + table.spread[node - table.discrete] * standard
        design[own, rows] = _columns(table, node, cells[node][rows])
    return filled_with(data, codes, values)


def _columns(table: StandardTable, node: int, cells: np.ndarray) -> np.ndarray:
    if node < table.discrete:
        return cells == np.arange(1, table.levels[node])[:, None]
    return (cells - table.centre[node - table.discrete]) / table.spread[node - table.discrete]


def _closest(design: np.ndarray, gaps: np.ndarray, starts: np.ndarray, nodes: list[int]) -> dict[int, np.ndarray]:
    """For each variable, the other columns that correlate most with it, or with its being missing."""
    step = 1 + design.shape[1] // _MOST_ROWS
    both = np.vstack([design[:, ::step], gaps[:, ::step]])
    both -= both.mean(axis=1, keepdims=True)
    both /= np.maximum(np.linalg.norm(both, axis=1, keepdims=True), 1e-9)
    closeness, found = np.abs(both @ both[: len(design)].T).round(9), {}
    for node in nodes:
        own = np.arange(starts[node], starts[node + 1])
        ranked = np.argsort(-closeness[[*own, len(design) + node]].max(axis=0), kind="stable")
        found[node] = ranked[~np.isin(ranked, own)][: min(_MOST_PREDICTORS, (~gaps[node]).sum() // _ROWS_PER_PREDICTOR)]
    return found


def _predicted(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, new: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The regressions of the rows of `y` on `x`, with coefficients drawn from their posterior: their heights at `new`,
    and their residual standard deviations.
    """
    x, new = (np.vstack([np.ones(part.shape[1]), part]) for part in (x, new))
    weighted = x * (weights / weights.mean())
    covariance = np.linalg.inv(weighted @ x.T + np.diag([1e-9, *[0.1] * (len(x) - 1)]))
    fitted = y @ weighted.T @ covariance
    sds = np.sqrt((y - fitted @ x) ** 2 @ (weights / weights.mean()) / (x.shape[1] - len(x)))
    noise = random.standard_normal(fitted.shape) @ np.linalg.cholesky((covariance + covariance.T) / 2).T
    return (fitted + sds[:, None] * noise / np.sqrt(weights.mean())) @ new, sds
