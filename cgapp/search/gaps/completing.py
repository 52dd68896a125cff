"""Stochastic structural EM: several chains, each of which learns a network and draws the gaps from it by turns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cgapp.data import Dataset
from cgapp.graph import Arrow, Arrows, Constraints, logit_arrows, topological_order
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

STAGE = "Drawing the missing values"
COPIES, FEWEST_COPIES, _MOST_CELLS = 8, 3, 4_000_000
"""So many completions, or fewer where together they would have more cells than that."""
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 15
_LEFT_OF_REGRESSIONS, _LEFT_WITHOUT_ARROW = 0.15, 0.04
"""How much may remain of a start from `first_completion`, and of one that lacked an arrow."""
_SWEEPS, _SEARCHES = 2, 3
_BEYOND = 2.0
"""Standard deviations past its column's range at which a drawn value is cut."""
_LIBERAL = 10.0
"""Times the default odds of an arrow. Drawn values weaken a link that a chain lacks, so it first takes too many."""
_MOST_SEARCHED_APART = 30  # variables; beyond that all chains start from one network
_MOST_PIECES = 100_000
_FEW_CELLS = 30_000  # with fewer, a round is mostly Python


class _Chain(NamedTuple):
    """A complete table, the network that it was drawn from, and that network's prior."""

    data: Dataset
    dag: Dag
    prior: Prior


class _Chains(NamedTuple):
    """The chains of the table `gappy`, which is made of these `rows` of the one given."""

    gappy: Dataset
    rows: np.ndarray
    chains: tuple[_Chain, ...]


class Completions(NamedTuple):
    """Complete tables with the same rows; and all of them as one, in which a row with gaps shares its weight out.

    `rows` has the place in the table of each pooled row. The first of them are the rows of `each`.
    """

    each: tuple[Dataset, ...]
    pooled: Dataset
    rows: np.ndarray


def completed(data: Dataset, arrows: Iterable[Arrow] = (), progress: Progress = silent) -> Completions:
    """The completions of a table with gaps. They depend on the table alone, and on any `arrows` that they must heed.

    Values drawn from a network without some arrow would shrink that arrow's parameters, so `fit` gives its own.
    """
    start = data.cache.pin("chains", _from_nothing, data, progress)
    wanted = tuple(dict.fromkeys(arrow[::-1] if logit_arrows(data, [arrow]) else arrow for arrow in arrows))
    names = standard_table(data).names
    links = [{frozenset((names[a], names[b])) for a, b in pairs_of(chain.dag)} for chain in start.chains]
    if all(own.issuperset(map(frozenset, wanted)) for own in links):
        return data.cache.pin("completions", _heeding, start, (), progress)
    return data.cache.get_once(("completions", wanted), _heeding, start, wanted, progress)


def pooled(data: Dataset, progress: Progress = silent) -> Dataset:
    """The table that is scored: `data` if it has no gaps, and otherwise its pooled completions."""
    return data if data.gaps is None else (data.cache.pinned.get("completions") or completed(data, (), progress)).pooled


def completions(data: Dataset, *, progress: Progress = silent) -> tuple[Dataset, ...]:
    """The random completions of a table with gaps that all results rest on; the table alone if it has none."""
    return (data,) if data.gaps is None else completed(data, (), progress).each


def roughly(data: Dataset) -> Dataset:
    """`pooled` if that is at hand, and otherwise the table with random values of their own columns in its gaps."""
    return (
        pooled(data) if data.gaps is None or "completions" in data.cache.pinned else first_completion(data, 0, passes=0)
    )


def _from_nothing(data: Dataset, progress: Progress) -> _Chains:
    (gappy, rows), variables = _in_pieces(data), len(data.variables)
    copies = int(np.clip(_MOST_CELLS // (gappy.rows * variables), FEWEST_COPIES, COPIES))
    alpha, nu = FIRST_GUESS
    prior = Prior(
        iss=alpha, nu=nu, rho=nu, arrow_odds=_LIBERAL * Prior().odds_per_arrow(variables), arrow_growth=Prior().growth
    )

    def started(number: int) -> _Chain:
        progress(0, STAGE)
        return _Chain(first_completion(gappy, number), ((),) * variables, prior)

    chains = parallel_map(started, range(copies), small=gappy.rows * variables < _FEW_CELLS)
    if variables > _MOST_SEARCHED_APART:
        first = _searched(chains[0], resize=False).dag
        chains = [chain._replace(dag=first) for chain in chains]
    return _Chains(gappy, rows, _advanced(gappy, chains, None, progress))


def _heeding(start: _Chains, arrows: Arrows, progress: Progress) -> Completions:
    gappy, origins, chains = start
    each = tuple(chain.data for chain in (_advanced(gappy, chains, arrows, progress) if arrows else chains))
    assert gappy.gaps is not None
    holed = gappy.gaps.any(axis=0)
    rows = np.concatenate([np.arange(gappy.rows), np.tile(np.flatnonzero(holed), len(each) - 1)])
    codes, values = (
        np.hstack([getattr(each[0], part), *(getattr(other, part)[:, holed] for other in each[1:])])
        for part in ("codes", "values")
    )
    weights = (gappy.row_weights / np.where(holed, len(each), 1))[rows]
    return Completions(
        each,
        replace(gappy, codes=codes, values=values, used=gappy.used[rows], weights=weights, is_sample=True),
        origins[rows],
    )


def _advanced(
    gappy: Dataset, chains: Sequence[_Chain], arrows: Arrows | None, progress: Progress
) -> tuple[_Chain, ...]:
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

    def advanced(number: int) -> _Chain:
        chain, random = chains[number], generator(empty.gaps, number, 1 + (arrows is None))
        chain = chain if arrows is None else _with_arrows(chain, arrows)
        for done in range(rounds):
            progress((number + done / rounds) / len(chains), STAGE)
            if arrows is None and done < _SEARCHES:
                chain = _searched(chain, resize=done == 1)
            if arrows is None and done == _SEARCHES - 1:
                chain = chain._replace(dag=thinned(chain.data, empty.gaps, chain.dag, chain.prior, random))
            chain = _redrawn(chain, empty, random)
        return chain

    return tuple(parallel_map(advanced, range(len(chains)), small=gappy.gaps.size < _FEW_CELLS))


def _searched(chain: _Chain, *, resize: bool) -> _Chain:
    problem = Problem(chain.data, chain.prior, Constraints(), silent)
    best = Incumbent(problem.space)
    climb(problem, best, chain.dag, "greedy")
    if resize:
        alpha, nu = best_sizes(chain.data, problem, best.dag).sizes
        chain = chain._replace(prior=replace(chain.prior, iss=alpha, nu=nu, rho=nu))
    return chain._replace(dag=best.dag)


def _with_arrows(chain: _Chain, arrows: Arrows) -> _Chain:
    """The chain with these arrows and then its own, each in whichever direction makes no cycle."""
    problem, own = Problem(chain.data, chain.prior, Constraints(), silent), pairs_of(chain.dag)
    pairs = [*((problem.space.index[parent], problem.space.index[child]) for parent, child in arrows), *own]
    return chain._replace(dag=repaired(problem, [*pairs, *(pair[::-1] for pair in pairs)]))


def _redrawn(chain: _Chain, empty: Filled, random: np.random.Generator) -> _Chain:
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


def _in_pieces(data: Dataset) -> tuple[Dataset, np.ndarray]:
    """A copy in which a counted row with gaps is several rows, so that each is drawn apart; and the rows' origins."""
    assert data.gaps is not None
    if data.counts is None:
        return replace(data), np.arange(data.rows)
    wanted = np.where(data.gaps.any(axis=0), data.counts, 1)
    pieces = np.ceil(wanted * min(1, _MOST_PIECES / wanted.sum())).astype(np.int64)
    rows = np.arange(data.rows).repeat(pieces)
    return data.weighted(data.counts / pieces).take(rows), rows
