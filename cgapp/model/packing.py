"""A fitted network as flat arrays, and the small steps that every kernel takes on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy import special

from cgapp.model.conjugate import Dirichlet, NormalInverseGamma, t_quantile, tails
from cgapp.model.families import ContinuousFamily, Family

# These kernels allocate nothing. Without reference counts they compile sooner, and threads that share a network
# do not fight over its counters.
_OPTIONS: dict[str, Any] = {"nogil": True, "cache": True, "error_model": "numpy", "_nrt": False}
kernel = njit(**_OPTIONS)
step = njit(forceinline=True, **_OPTIONS)

# A configuration's record starts with its rows. In a discrete node, log probabilities and cumulative ones follow.
# In a continuous node these follow, then the regressors' means, their slopes, and the whitener row by row.
ROWS, VARIANCE, DEGREES, CONSTANT, BASE, PRECISION, MEAN, REGRESSORS = range(8)


class Packed(NamedTuple):
    """Nodes are numbered as in the data, the discrete ones first. Each `*_start` divides the array after it by node.

    Attributes:
        order: The nodes, parents before children.
        levels: Of each discrete node.
        first_regressor: Where a node's discrete parents end in `parents`, and its continuous ones begin.
        keys: The listed configurations of nodes that do not list all. Their records end with one for the rest.
        first_record: How many records the earlier nodes have.
        moments: Each continuous node's mean and variance over all rows, [node, 2].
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


def pack(families: Sequence[Family], order: Sequence[str]) -> Packed:
    """Flatten the families, which come in the order of the nodes' numbers."""
    number = {family.child: node for node, family in enumerate(families)}
    parents = [[number[name] for name in family.parents + family.regressors] for family in families]
    children: list[list[int]] = [[] for _ in families]
    for node, own in enumerate(parents):
        for parent in own:
            children[parent].append(node)
    keys = [family.keys if len(family.keys) < family.size else family.keys[:0] for family in families]
    records = [_family_records(family) for family in families]
    continuous = [family for family in families if isinstance(family, ContinuousFamily)]
    parent_start, flat_parents = _ragged(parents, np.int64)
    return Packed(
        np.array([number[name] for name in order]),
        np.array([len(f.data.levels[f.child]) for f in families if not isinstance(f, ContinuousFamily)], np.int64),
        parent_start,
        flat_parents,
        parent_start[:-1] + [len(family.parents) for family in families],
        *_ragged(children, np.int64),
        *_ragged(keys, np.int64),
        *_ragged([block.ravel() for block in records], np.float64),
        np.array([block.shape[1] for block in records]),
        np.cumsum([0] + [len(block) for block in records]),
        np.array([(family.centre[-1], family.spread[-1]) for family in continuous]).reshape(-1, 2),
    )


def records_of(network: Packed, node: int) -> np.ndarray:
    """A node's records, one a row."""
    flat = network.records[network.record_start[node] : network.record_start[node + 1]]
    return flat.reshape(-1, network.record_width[node])


def interval_variances(network: Packed, level: float) -> np.ndarray:
    """For each record, the variance of the normal whose interval at this level equals that of its t, at no leverage."""
    variances = np.zeros(network.first_record[-1])
    if continuous := [records_of(network, node) for node in range(len(network.levels), len(network.order))]:
        degrees, precision = (np.concatenate([block[:, at] for block in continuous]) for at in (DEGREES, PRECISION))
        ratio = t_quantile(degrees, level) / special.ndtri(tails(level)[1])
        variances[-len(degrees) :] = ratio**2 / (degrees * precision)
    return variances


def _ragged(parts: Sequence[Sequence[int] | np.ndarray], dtype: type) -> tuple[np.ndarray, np.ndarray]:
    return np.cumsum([0] + [len(part) for part in parts]), np.concatenate([np.asarray(part, dtype) for part in parts])


def _family_records(family: Family) -> np.ndarray:
    listed = _records(family.after, family.rows)
    return listed if len(family.keys) == family.size else np.vstack([listed, _records(family.unlisted, np.zeros(1))])


def _records(belief: Dirichlet | NormalInverseGamma, rows: np.ndarray) -> np.ndarray:
    if isinstance(belief, Dirichlet):
        probabilities = np.maximum(belief.probabilities, 1e-300)
        return np.column_stack([rows, np.log(probabilities), probabilities.cumsum(axis=1)])
    degrees, base = belief.degrees, 1 + 1 / belief.nu
    constant = -special.betaln(degrees / 2, 0.5) - np.log(belief.phi) / 2
    triangle = belief.whitener[:, *np.tril_indices(belief.slopes.shape[1])]
    head = [rows, belief.variances, degrees, constant, base, 1 / belief.phi, belief.mu[:, -1]]
    return np.column_stack([*head, belief.mu[:, :-1], belief.slopes, triangle])


@step
def locate(network: Packed, node: int, codes: np.ndarray, row: int) -> int:
    """Which of the node's records applies to a row whose discrete parents are known."""
    key = 0
    for at in range(network.parent_start[node], network.first_regressor[node]):
        parent = network.parents[at]
        key = key * network.levels[parent] + codes[parent, row]
    return find(network, node, key) if network.key_start[node] < network.key_start[node + 1] else key


@step
def find(network: Packed, node: int, key: int) -> int:
    """The record of a configuration, in a node that does not list them all."""
    first, last = network.key_start[node], network.key_start[node + 1]
    low, high = first, last
    while low < high:
        middle = (low + high) // 2
        if network.keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return (low if low < last and network.keys[low] == key else last) - first
