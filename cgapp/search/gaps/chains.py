"""Stochastic structural EM: several chains, each of which learns a network and draws the gaps from it by turns."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cgapp.data import Dataset
from cgapp.graph import Arrows, Constraints, topological_order
from cgapp.graph.space import Dag, pairs_of
from cgapp.local import Logit, fit_local
from cgapp.local.flat import flat_network
from cgapp.prior import Prior
from cgapp.progress import Progress, silent
from cgapp.search.ascent import FIRST_GUESS, best_sizes
from cgapp.search.gaps.gibbs import Filled, sweep
from cgapp.search.gaps.parameters import drawn_records
from cgapp.search.gaps.starting import filled_with, first_completion, gaps_by_number, generator
from cgapp.search.gaps.thinning import thinned
from cgapp.search.heuristic.greedy import climb, repaired
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.problem import Problem
from cgapp.statistics.standard import standard_table
from cgapp.workers import parallel_map

_STAGE = "Drawing the missing values"
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 15
_LEFT_OF_REGRESSIONS, _LEFT_WITHOUT_ARROW = 0.15, 0.04
"""How much may remain of a start from `first_completion`, and of one that lacked an arrow."""
_SWEEPS, _SEARCHES = 2, 3
_BEYOND = 2.0
"""Standard deviations past its column's range at which a drawn value is cut."""
_LIBERAL = 10.0
"""Times the default odds of an arrow. Drawn values weaken a link that a chain lacks, so it first takes too many."""
_MOST_SEARCHED_APART = 30  # variables; beyond that all chains start from one network
_FEW_CELLS = 30_000  # with fewer, a round is mostly Python


class Chain(NamedTuple):
    """A complete table, the network that it was drawn from, and that network's prior."""

    data: Dataset
    dag: Dag
    prior: Prior


def new_chains(gappy: Dataset, copies: int, progress: Progress) -> tuple[Chain, ...]:
    """So many chains, run until they have settled."""
    variables = len(gappy.variables)
    alpha, nu = FIRST_GUESS
    prior = Prior(
        iss=alpha, nu=nu, rho=nu, arrow_odds=_LIBERAL * Prior().odds_per_arrow(variables), arrow_growth=Prior().growth
    )

    def started(number: int) -> Chain:
        progress(0, _STAGE)
        return Chain(first_completion(gappy, number), ((),) * variables, prior)

    chains = parallel_map(started, range(copies), small=gappy.rows * variables < _FEW_CELLS)
    if variables > _MOST_SEARCHED_APART:
        first = _searched(chains[0], resize=False).dag
        chains = [chain._replace(dag=first) for chain in chains]
    return advanced(gappy, chains, None, progress)


def advanced(gappy: Dataset, chains: Sequence[Chain], arrows: Arrows | None, progress: Progress) -> tuple[Chain, ...]:
    """The chains some rounds on. Each adds `arrows` to its network, or else searches in its first rounds."""
    assert gappy.gaps is not None
    table, worst = standard_table(gappy), np.sort(gappy.gaps.mean(axis=1))[-3:]
    # EM forgets its start at the rate of the missing information, here that of the three emptiest columns together.
    left = _LEFT_OF_REGRESSIONS if arrows is None else _LEFT_WITHOUT_ARROW
    rounds = math.ceil(math.log(left) / math.log(min(1 - np.prod(1 - worst), 0.99)))
    rounds = min(max(rounds, _FEWEST_ROUNDS), _MOST_ROUNDS)
    measures = gappy.values[table.source]
    ends = [np.nan_to_num(pick.reduce(measures, axis=1)) for pick in (np.fmin, np.fmax)]
    bounds = np.column_stack([ends[0] - _BEYOND * table.spread, ends[1] + _BEYOND * table.spread])
    empty = Filled(table.codes, measures, np.ascontiguousarray(gaps_by_number(gappy).T), bounds)

    def run(number: int) -> Chain:
        chain, random = chains[number], generator(empty.gaps, number, 1 + (arrows is None))
        chain = chain if arrows is None else _with_arrows(chain, arrows)
        for done in range(rounds):
            progress((number + done / rounds) / len(chains), _STAGE)
            if arrows is None and done < _SEARCHES:
                chain = _searched(chain, resize=done == 1)
            if arrows is None and done == _SEARCHES - 1:
                chain = chain._replace(dag=thinned(chain.data, empty.gaps, chain.dag, chain.prior, random))
            chain = _redrawn(chain, empty, random)
        return chain

    return tuple(parallel_map(run, range(len(chains)), small=gappy.gaps.size < _FEW_CELLS))


def _searched(chain: Chain, *, resize: bool) -> Chain:
    problem = Problem(chain.data, chain.prior, Constraints(), silent)
    best = Incumbent(problem.space)
    climb(problem, best, chain.dag, "greedy")
    if resize:
        alpha, nu = best_sizes(chain.data, problem, best.dag).sizes
        chain = chain._replace(prior=replace(chain.prior, iss=alpha, nu=nu, rho=nu))
    return chain._replace(dag=best.dag)


def _with_arrows(chain: Chain, arrows: Arrows) -> Chain:
    """The chain with these arrows and then its own, each in whichever direction makes no cycle."""
    problem, own = Problem(chain.data, chain.prior, Constraints(), silent), pairs_of(chain.dag)
    pairs = [*((problem.space.index[parent], problem.space.index[child]) for parent, child in arrows), *own]
    return chain._replace(dag=repaired(problem, [*pairs, *(pair[::-1] for pair in pairs)]))


def _redrawn(chain: Chain, empty: Filled, random: np.random.Generator) -> Chain:
    """The chain with its gaps drawn anew, under a draw of its network's parameters."""
    data, table = chain.data, standard_table(chain.data)
    names, discrete, holed = table.names, table.discrete, np.asarray(empty.gaps.any(axis=0))
    # A family without gaps has no say in any draw.
    dag = tuple(parents if holed[[child, *parents]].any() else () for child, parents in enumerate(chain.dag))
    fitted = {
        child: fit_local(data, chain.prior, child, [names[parent] for parent in parents])
        for child, parents in zip(names, dag, strict=True)
    }
    network = flat_network(
        [fitted[name] for name in topological_order(names, ((names[a], names[b]) for a, b in pairs_of(dag)))]
    )
    records = [drawn_records(own, random).ravel() for own in fitted.values() if not isinstance(own, Logit)]
    network = network._replace(records=np.concatenate(records))
    filled = empty._replace(codes=table.codes.copy(), values=data.values[table.source])
    levels, measures = (int(part.sum()) for part in np.split(filled.gaps.sum(axis=0), [discrete]))
    for _ in range(_SWEEPS):
        sweep(network, filled, random.random(levels), random.standard_normal(measures))
    return chain._replace(data=filled_with(data, filled.codes, filled.values))
