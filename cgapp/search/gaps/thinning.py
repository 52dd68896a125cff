"""Keeping a chain's network to the arrows that the observed values support.

Values that were drawn under an arrow bear it out, so a completed table overstates the evidence for every arrow of the
network that it came from. Each doubtful arrow is therefore weighed on the rows in which both of its ends were observed,
and kept with the posterior probability that those give it.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from cgapp.data import Dataset, Encoding
from cgapp.graph.space import Dag, Parents, pairs_of, toggled
from cgapp.prior import Prior
from cgapp.scoring import local_score
from cgapp.statistics.standard import standard_table

_CERTAIN = 30.0
"""An arrow is not in doubt if its log Bayes factor, times the squared share of rows with both ends, is this large."""


def thinned(data: Dataset, gaps: np.ndarray, dag: Dag, sized: Prior, random: np.random.Generator) -> Dag:
    """`dag` without the arrows that fail their draw, the weakest first. `gaps` is [row, variable]."""
    score, usual, parents = local_score(data, sized), Prior(), list(dag)
    holed = np.asarray(gaps.any(axis=0))
    pairs = [(a, b) for a, b in pairs_of(dag) if holed[[b, *dag[b]]].any()]
    gains = {(a, b): score.family(b, dag[b]) - score.family(b, toggled(dag[b], a)) for a, b in pairs}
    for parent, child in sorted(gains, key=lambda pair: round(gains[pair], 6)):
        seen, uniform = ~(gaps[:, parent] | gaps[:, child]), random.random()
        if gains[parent, child] * seen.mean() ** 2 < _CERTAIN:
            odds = usual.odds_per_arrow(len(dag)) * (1 + usual.growth * (len(parents[child]) - 1))
            log_factor = _log_factor(data, seen, (*parents[child], child), parent, sized) if seen.any() else 0.0
            if uniform > special.expit(log_factor + np.log(odds)):
                parents[child] = toggled(parents[child], parent)
    return tuple(parents)


def _log_factor(data: Dataset, rows: np.ndarray, family: Parents, parent: int, prior: Prior) -> float:
    """The log Bayes factor, on some rows, for one parent of a `family` that ends with its child."""
    table, members = standard_table(data), sorted(family)
    factors, columns = table.split(tuple(members))
    part = replace(
        data,
        encoding=Encoding(tuple(table.encoding.rules[member] for member in members)),
        codes=table.codes[list(factors)].compress(rows, axis=1),
        values=table.values[table.source[np.array(columns[1:], int) - 1]].compress(rows, axis=1),
        used=data.used[rows],
        weights=None if data.weights is None else data.weights[rows],
    )
    score, child = local_score(part, prior), members.index(family[-1])
    parents = toggled(tuple(range(len(members))), child)
    return score.family(child, parents) - score.family(child, toggled(parents, members.index(parent)))
