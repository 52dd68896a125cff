"""The paper's two scales, which shrink each cell's variance and so need enough imaginary rows in every cell."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.prior.moments import MOST_ENTRIES, Moments
from cgapp.prior.network import Node, aligned, prior_nodes
from cgapp.prior.settings import LARGEST_SIZE, Prior
from cgapp.statistics.standard import standard_table
from cgapp.words import number

# For each scale, the size that it bounds and the imaginary rows that every cell must exceed.
_NEEDS = {"bottcher": ("nu", 1), "heckerman": ("rho", 2)}


def _cell_probabilities(nodes: Sequence[Node], levels: np.ndarray, measures: int) -> np.ndarray | None:
    """Each cell's probability; one number where all are equal, and None where there are too many to list."""
    cells = math.prod(levels.tolist())
    if all(np.ptp(node.table) == 0 for node in nodes[: len(levels)]):
        return np.array(math.exp(-math.log(cells)))
    if cells * (measures + 1) ** 2 > MOST_ENTRIES:
        return None
    return Moments(nodes, levels).given(tuple(range(len(levels)))).reshape(levels)


def _least_size(probabilities: np.ndarray | None, scale: str) -> float:
    rows = _NEEDS[scale][1]
    if probabilities is None or probabilities.min() * LARGEST_SIZE <= rows:
        return math.inf
    return float(f"{rows / probabilities.min():.12g}")  # 6, not 5.999999999999999


@checked
def smallest_iss(data: Dataset, prior: Prior) -> float:
    """The imaginary sample size that the prior's scale must exceed: 0 if any will do, and inf if none.

    A ν or ρ that is set apart moves with that size, as in `Prior.at_size`.
    """
    if prior.scale not in _NEEDS or not data.continuous:
        return 0.0
    data = aligned(data, prior)
    factors = prior_nodes(data, prior, len(data.discrete))
    least = _least_size(_cell_probabilities(factors, standard_table(data).levels, len(data.continuous)), prior.scale)
    apart = getattr(prior, _NEEDS[prior.scale][0])
    if apart is None:
        return least
    if prior.iss is None:
        return 0.0 if apart > least else math.inf
    return float(f"{least * prior.iss / apart:.12g}")


def scaled(nodes: list[Node], levels: np.ndarray, prior: Prior) -> list[Node]:
    """The network whose proportional Φ = νΣ is the Φ of the prior's scale (§6.2, §7.1).

    A cell's Σ is linear in the nodes' variances, so shrinking those shrinks it alike and leaves its mean alone.
    """
    if prior.scale not in _NEEDS or len(nodes) == len(levels):
        return nodes
    probabilities = _cell_probabilities(nodes, levels, len(nodes) - len(levels))
    name, rows = _NEEDS[prior.scale]
    least, apart = _least_size(probabilities, prior.scale), getattr(prior, name)
    if probabilities is None or (apart or prior.sizes.iss) <= least:
        what = name if apart else "the imaginary sample size"
        remedy = f"Raise {what} above {number(least)}, or use" if least < math.inf else "This table has too many: use"
        raise InputError(
            f"The {prior.scale} scale needs more than {rows} imaginary row{'s' * (rows > 1)} in every combination of "
            f"the discrete variables' levels. {remedy} the proportional scale, which holds for any size."
        )
    nu, rho = prior.sizes.nu * probabilities, prior.sizes.rho * probabilities
    shrink = (nu - 1) / nu if prior.scale == "bottcher" else (rho - 2) / (nu + 1)
    result = nodes[: len(levels)]
    for node in nodes[len(levels) :]:
        if shrink.ndim:  # it differs between cells, so the variance now depends on every discrete variable
            shape = [count if factor in node.factors else 1 for factor, count in enumerate(levels)]
            table = np.broadcast_to(node.table.reshape(*shape, -1), (*levels, node.table.shape[-1]))
            node = Node(tuple(range(len(levels))), node.regressors, table)
        table = node.table.copy()
        table[..., -1] *= shrink
        result.append(replace(node, table=table))
    return result
