"""The completions of a table with gaps, which are made once and kept with it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cgapp.data import Dataset
from cgapp.graph import Arrow, Arrows, logit_arrows
from cgapp.graph.space import pairs_of
from cgapp.progress import Progress, silent
from cgapp.search.gaps.chains import Chain, advanced, new_chains
from cgapp.search.gaps.starting import first_completion
from cgapp.statistics.standard import standard_table

_MOST_PIECES = 100_000


class _Chains(NamedTuple):
    """The chains of the table `gappy`, which is made of these `rows` of the one given."""

    gappy: Dataset
    rows: np.ndarray
    chains: tuple[Chain, ...]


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
    gappy, rows = _in_pieces(data)
    return _Chains(gappy, rows, new_chains(gappy, gappy.completion_count, progress))


def _heeding(start: _Chains, arrows: Arrows, progress: Progress) -> Completions:
    gappy, origins, chains = start
    each = tuple(chain.data for chain in (advanced(gappy, chains, arrows, progress) if arrows else chains))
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


def _in_pieces(data: Dataset) -> tuple[Dataset, np.ndarray]:
    """A copy in which a counted row with gaps is several rows, so that each is drawn apart; and the rows' origins."""
    assert data.gaps is not None
    if data.counts is None:
        return replace(data), np.arange(data.rows)
    wanted = np.where(data.gaps.any(axis=0), data.counts, 1)
    pieces = np.ceil(wanted * min(1, _MOST_PIECES / wanted.sum())).astype(np.int64)
    rows = np.arange(data.rows).repeat(pieces)
    return data.weighted(data.counts / pieces).take(rows), rows
