"""One Gibbs sweep over a table's gaps, under a conditional Gaussian network with fixed parameters.

A missing level is drawn given the rest of its row. A row's missing measurements are jointly normal given the rest, and
are drawn together, so that closely related ones do not hold each other in place.
"""

import math
from typing import NamedTuple

import numpy as np

from cgapp.compiled import kernel, plain_step
from cgapp.local.flat import FlatNetwork, locate
from cgapp.local.predictive import MEAN, REGRESSORS, VARIANCE
from cgapp.local.tables import LOG_PROBABILITIES

_MOST_TOGETHER = 16


class Filled(NamedTuple):
    """A table in the engine's order with something in every gap.

    Attributes:
        codes, values: [factor, row] and [measurement, row]. A sweep changes them in place.
        gaps: [row, variable].
        bounds: The least and the greatest value that a measurement may be given, [measurement, 2].
    """

    codes: np.ndarray
    values: np.ndarray
    gaps: np.ndarray
    bounds: np.ndarray


class _Block(NamedTuple):
    """Some missing measurements of one row, and the normal equations for their change.

    Attributes:
        nodes, place: The measurements; and each variable's place among them, or −1.
        precision, pull: The equations.
        slopes: How one family's residual changes with each.
    """

    nodes: np.ndarray
    place: np.ndarray
    precision: np.ndarray
    pull: np.ndarray
    slopes: np.ndarray


@plain_step
def _residual(network: FlatNetwork, table: Filled, node: int, row: int) -> tuple[float, float, int]:
    """A measurement's residual, its variance, and where its regressors' slopes are in the records."""
    records, discrete = network.records, len(table.codes)
    at = network.record_start[node] + network.record_width[node] * locate(network, node, table.codes, row)
    first, stop = network.first_regressor[node], network.parent_start[node + 1]
    last_shifting = first if network.main_effects[node] else 0
    columns = stop - first
    for place in range(network.parent_start[node], last_shifting):
        columns += network.levels[network.parents[place]] - 1
    residual, centre = table.values[node - discrete, row] - records[at + MEAN], at + REGRESSORS
    for place in range(network.parent_start[node], last_shifting):
        for level in range(1, network.levels[network.parents[place]]):
            residual -= records[centre + columns] * (
                (table.codes[network.parents[place], row] == level) - records[centre]
            )
            centre += 1
    for j in range(stop - first):
        value = table.values[network.parents[first + j] - discrete, row]
        residual -= records[centre + columns + j] * (value - records[centre + j])
    return residual, records[at + VARIANCE], centre + columns


@plain_step
def _log_density(network: FlatNetwork, table: Filled, node: int, row: int) -> float:
    if node < len(table.codes):
        at = network.record_start[node] + network.record_width[node] * locate(network, node, table.codes, row)
        return network.records[at + LOG_PROBABILITIES + table.codes[node, row]]
    residual, variance, _ = _residual(network, table, node, row)
    return -0.5 * (math.log(variance) + residual * residual / variance)


@plain_step
def _draw_level(network: FlatNetwork, table: Filled, node: int, row: int, uniform: float, weights: np.ndarray) -> None:
    levels, top, total = network.levels[node], -math.inf, 0.0
    for level in range(levels):
        table.codes[node, row], weights[level] = level, 0.0
        for place in range(network.child_start[node] - 1, network.child_start[node + 1]):
            member = node if place < network.child_start[node] else network.children[place]
            weights[level] += _log_density(network, table, member, row)
        top = max(top, weights[level])
    for level in range(levels):
        weights[level] = total = total + math.exp(weights[level] - top)
    for level in range(levels - 1, -1, -1):
        if uniform * total < weights[level]:
            table.codes[node, row] = level


@plain_step
def _add_family(network: FlatNetwork, table: Filled, node: int, row: int, block: _Block, size: int) -> None:
    residual, variance, slopes = _residual(network, table, node, row)
    for i in range(size):
        block.slopes[i] = block.nodes[i] == node
    for place in range(network.first_regressor[node], network.parent_start[node + 1]):
        missing = block.place[network.parents[place]]
        if missing >= 0:
            block.slopes[missing] = -network.records[slopes + place - network.first_regressor[node]]
    for i in range(size):
        weight = block.slopes[i] / variance
        if weight != 0:
            block.pull[i] -= weight * residual
            for j in range(i + 1):
                block.precision[i, j] += weight * block.slopes[j]


@plain_step
def _draw_block(network: FlatNetwork, table: Filled, row: int, block: _Block, normal: np.ndarray) -> None:
    """Draw the block's first measurements, one for each standard `normal`."""
    size, factor, change = len(normal), block.precision, block.pull
    for i in range(size):
        block.place[block.nodes[i]], change[i] = i, 0.0
        for j in range(i + 1):
            factor[i, j] = 0.0
    for i in range(size):
        node = block.nodes[i]
        for place in range(network.child_start[node] - 1, network.child_start[node + 1]):
            member = node if place < network.child_start[node] else network.children[place]
            is_new = member == node or block.place[member] < 0  # a family counts once, with its first member
            for at in range(network.first_regressor[member], network.parent_start[member + 1] if member != node else 0):
                is_new &= not 0 <= block.place[network.parents[at]] < i
            if is_new:
                _add_family(network, table, member, row, block, size)
    for i in range(size):
        for j in range(i + 1):
            left = factor[i, j]
            for h in range(j):
                left -= factor[i, h] * factor[j, h]
            factor[i, j] = math.sqrt(max(left, 1e-14 * factor[i, i])) if i == j else left / factor[j, j]
        for j in range(i):
            change[i] -= factor[i, j] * change[j]
        change[i] /= factor[i, i]
    for i in range(size - 1, -1, -1):
        step, measure = (change[i] + normal[i]) / factor[i, i], block.nodes[i] - len(table.codes)
        for j in range(i):
            change[j] -= factor[i, j] * step
        value = table.values[measure, row] + step
        table.values[measure, row] = min(max(value, table.bounds[measure, 0]), table.bounds[measure, 1])
        block.place[block.nodes[i]] = -1


@kernel
def sweep(network: FlatNetwork, table: Filled, uniform: np.ndarray, normal: np.ndarray) -> None:
    """Draw every gap anew. There is a `uniform` draw for each missing level, and a `normal` for each measurement."""
    discrete, most, weights = len(table.codes), _MOST_TOGETHER, np.empty(256)
    places = np.full(len(network.order), -1, np.int64)
    block = _Block(np.empty(most, np.int64), places, np.empty((most, most)), np.empty(most), np.empty(most))
    levels = values = 0
    for row in range(len(table.gaps)):
        size, left = 0, 0
        for node in network.order:
            if table.gaps[row, node] and node < discrete:
                _draw_level(network, table, node, row, uniform[levels], weights)
                levels += 1
            left += table.gaps[row, node] and node >= discrete
        for node in network.order:
            if table.gaps[row, node] and node >= discrete:
                block.nodes[size], size, left = node, size + 1, left - 1
                if size == most or not left:
                    _draw_block(network, table, row, block, normal[values : values + size])
                    values, size = values + size, 0
