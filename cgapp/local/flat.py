"""A network as flat arrays, which is what the kernels of inference read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from cgapp.compiled import plain_step
from cgapp.local import Local
from cgapp.local.configured import ByConfiguration
from cgapp.local.conjugate import t_quantile, tails
from cgapp.local.predictive import DEGREES, PRECISION


class FlatNetwork(NamedTuple):
    """Nodes go by their number in the engine's order. Each `*_start` divides the array after it by node.

    Attributes:
        order: The nodes, parents before children.
        levels: Of each discrete node.
        parents, children: Of each node. Its discrete parents come first.
        first_regressor: Where a node's discrete parents end in `parents`, and its continuous ones begin.
        keys: The listed configurations of nodes that do not list all.
        records: Each node's `records`, row after row.
        record_width: The entries in one record of each node.
        first_record: How many records the earlier nodes have.
        moments: Each continuous node's mean and variance over all rows, [node, 2].
        main_effects: Whether each node has one record for all configurations: an additive regression, or a logit.
    """

    order: np.ndarray
    levels: np.ndarray
    parent_start: np.ndarray
    parents: np.ndarray
    first_regressor: np.ndarray
    child_start: np.ndarray
    children: np.ndarray
    key_start: np.ndarray
    keys: np.ndarray
    record_start: np.ndarray
    records: np.ndarray
    record_width: np.ndarray
    first_record: np.ndarray
    moments: np.ndarray
    main_effects: np.ndarray


def flat_network(in_order: Sequence[Local]) -> FlatNetwork:
    """The network of these local distributions, in which parents come before their children."""
    table = in_order[0].table
    nodes = sorted(in_order, key=lambda local: table.index[local.child])
    parents = [[table.index[name] for name in local.parents + local.regressors] for local in nodes]
    children: list[list[int]] = [[] for _ in nodes]
    for node, own in enumerate(parents):
        for parent in own:
            children[parent].append(node)
    parent_start, flat_parents = _ragged(parents, np.int64)
    return FlatNetwork(
        np.array([table.index[local.child] for local in in_order]),
        table.levels,
        parent_start,
        flat_parents,
        parent_start[:-1] + [len(local.parents) for local in nodes],
        *_ragged(children, np.int64),
        *_ragged(
            [own.keys if isinstance(own, ByConfiguration) and not own.lists_all else () for own in nodes], np.int64
        ),
        *_ragged([local.records.ravel() for local in nodes], np.float64),
        np.array([local.records.shape[1] for local in nodes]),
        np.cumsum([0] + [len(local.records) for local in nodes]),
        np.column_stack([table.centre, table.spread**2]),
        np.array([not isinstance(local, ByConfiguration) for local in nodes]),
    )


def interval_variances(network: FlatNetwork, level: float) -> np.ndarray:
    """For each record, the variance of the normal whose interval at this level equals that of its t, at no leverage."""
    discrete, variances = len(network.levels), np.zeros(network.first_record[-1])
    widths = np.repeat(network.record_width, np.diff(network.first_record))
    starts = (widths.cumsum() - widths)[network.first_record[discrete] :]
    degrees, precision = network.records[starts + DEGREES], network.records[starts + PRECISION]
    ratio = t_quantile(degrees, level) / special.ndtri(tails(level)[1])
    variances[network.first_record[discrete] :] = ratio**2 / (degrees * precision)
    return variances


def _ragged(parts: Sequence[Sequence[int] | np.ndarray], dtype: type) -> tuple[np.ndarray, np.ndarray]:
    return np.cumsum([0] + [len(part) for part in parts]), np.concatenate([np.asarray(part, dtype) for part in parts])


@plain_step
def locate(network: FlatNetwork, node: int, codes: np.ndarray, row: int) -> int:
    """Which of the node's records applies to one row whose discrete parents are known, as in `positions`."""
    if network.main_effects[node]:
        return 0
    key = 0
    for at in range(network.parent_start[node], network.first_regressor[node]):
        parent = network.parents[at]
        key = key * network.levels[parent] + codes[parent, row]
    first, last = network.key_start[node], network.key_start[node + 1]
    if first == last:
        return key
    low, high = first, last
    while low < high:
        middle = (low + high) // 2
        if network.keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return (low if low < last and network.keys[low] == key else last) - first
