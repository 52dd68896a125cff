"""Every allowed logit of one category, and what that will cost. Each is a fit of its own."""

import math
from collections.abc import Callable

import numpy as np

from cgapp import costs
from cgapp.graph.space import Parents
from cgapp.scoring.logits import Logits
from cgapp.scoring.protocol import Cost, SubsetScores
from cgapp.scoring.subsets import chosen, count_subsets, subsets
from cgapp.statistics.standard import StandardTable
from cgapp.workers import parallel_map

_BATCH = 64  # fits between two chances to cancel


def logit_subsets_cost(logits: Logits, table: StandardTable, child: int, candidates: Parents, limit: int) -> Cost:
    """For all families of at most `limit` `candidates` that have a measurement."""
    factors = [candidate for candidate in candidates if candidate < table.discrete]
    columns = (sum(table.levels[factors].tolist()) + len(candidates) - 2 * len(factors)) / len(candidates)
    seconds = 0.0
    for size in range(1, min(limit, len(candidates), 60) + 1):
        each = min(logits.seconds_for(child, round(size * columns)), costs.LARGEST_LOGIT)
        seconds += (math.comb(len(candidates), size) - math.comb(len(factors), size)) * each
    return Cost(costs.shared(seconds), costs.logit_bytes(count_subsets(len(candidates), limit)))


def with_logits(
    score: Callable[[int, Parents], float],
    seconds: Callable[[int, Parents], float],
    spend: Callable[[float], None],
    child: int,
    tables: SubsetScores,
    allowed: np.ndarray,
    discrete: int,
    limit: int,
) -> SubsetScores:
    """A category's `tables`, with the measurements that are `allowed` as its outer candidates."""
    outer = tuple((discrete + np.flatnonzero(allowed[discrete:])).tolist())
    outer_sets, members = subsets(len(outer), limit), tables.inner_sets.members[tables.rows]
    possible = np.append(allowed[list(tables.inner)], True)[members].all(axis=1)
    sizes, scores = (members >= 0).sum(axis=1), list(tables.scores)
    for size in range(1, len(outer_sets.starts) - 1):
        own = outer_sets.members[outer_sets.starts[size] : outer_sets.starts[size + 1]]
        table = np.full((len(own), np.searchsorted(sizes, limit - size, side="right")), -np.inf)
        families = [
            ((line, row), chosen(tables.inner, members[row]) + chosen(outer, own[line]))
            for row in np.flatnonzero(possible[: table.shape[1]]).tolist()
            for line in range(len(own))
        ]
        families = [family for family in families if seconds(child, family[1]) < math.inf]
        for first in range(0, len(families), _BATCH):
            places, batch = zip(*families[first : first + _BATCH], strict=True)
            table[tuple(zip(*places, strict=True))] = parallel_map(lambda parents: score(child, parents), batch)
            spend(costs.shared(sum(seconds(child, parents) for parents in batch)))
        scores.append(table)
    return tables._replace(outer=outer, outer_sets=outer_sets, scores=scores)
