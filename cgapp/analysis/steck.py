"""Steck's results for discrete variables under a uniform prior: why skew draws arrows, and what sets the best size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from cgapp.analysis.factors import log_posterior_odds
from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import Arrow, checked_arrows, parents_of
from cgapp.prior import Prior, Table, aligned
from cgapp.search import with_sizes
from cgapp.search.gaps.completing import pooled


@dataclass(frozen=True)
class Uniformity:
    """Steck's measure for two discrete variables given others.

    Attributes:
        u: U, never negative. It is zero exactly when p(a, b | π) is a sum r(a) + c(b) in every configuration π.
        degrees: d_F, the number of parameters that an arrow between the two adds.
    """

    u: float
    degrees: int
    rows: int

    @property
    def margin(self) -> float:
        """N·U − d_F. Where it is positive, the arrow wins at every large enough imaginary sample size."""
        return self.rows * self.u - self.degrees

    def log_factor(self, iss: float) -> float:
        """The log Bayes factor for the arrow, to leading order in rows / `iss`."""
        return self.rows * self.margin / (2 * iss)


def uniformity(data: Dataset, first: str, second: str, given: Iterable[str] = ()) -> Uniformity:
    """Steck's U of two discrete variables, given the child's other parents."""
    data, given = pooled(data), tuple(given)
    names = (first, second, *given)
    if len(set(names)) < len(names) or not set(names) <= set(data.discrete):
        raise InputError(f"The uniformity measure needs different discrete variables, not {', '.join(names)}.")

    def concentration(*extra: str) -> Fraction:  # exactly, because the four terms nearly cancel
        counts = np.bincount(data.configurations(given + extra), data.weights)
        squares = int(counts @ counts) if data.weights is None else sum(Fraction(n) ** 2 for n in counts.tolist())
        return _cells(data, given + extra) * Fraction(squares)

    total = concentration(first, second) - concentration(first) - concentration(second) + concentration()
    degrees = _cells(data, given) * (len(data.levels[first]) - 1) * (len(data.levels[second]) - 1)
    return Uniformity(max(0.0, float(total) / data.total_weight**2), degrees, data.cases)


def approximate_iss(data: Dataset, network: Iterable[Arrow]) -> float | None:
    """Steck's closed form for the optimal size of the tables of `network`, under a uniform prior.

    It is the effective number of parameters, divided by how much better the fitted network predicts the data than it
    predicts uniform noise. An empty cell counts as 1 inside the logarithm. `None` where the divisor is not positive.
    """
    data, parents = pooled(data), parents_of(data.variables, checked_arrows(data, network))
    parameters, advantage = 0, 0.0
    for node in (node for node in data.discrete if set(data.discrete).issuperset(parents[node])):
        levels, configurations = len(data.levels[node]), _cells(data, parents[node])
        seen = data.configurations(parents[node])
        cells = seen * levels + data.codes[data.discrete.index(node)]
        counts = np.bincount(cells, data.weights, minlength=(seen.max() + 1) * levels).reshape(-1, levels)
        filled = np.where(counts > 0, counts, 1)
        logs = np.log(filled / filled.sum(axis=1, keepdims=True))
        unseen = 1 - len(counts) / configurations
        parameters += int(np.count_nonzero(counts)) - len(counts)
        advantage += (counts * logs).sum() / data.total_weight - (
            (1 - unseen) * logs.mean() - unseen * math.log(levels)
        )
    return float(parameters / advantage) if parameters and advantage > 1e-12 else None


def is_uniform(data: Dataset, prior: Prior) -> bool:
    """Whether the prior gives every cell of the discrete table the same probability, as Steck assumes."""
    parents = parents_of(data.variables, prior.network)

    def uniform(node: str) -> bool:
        if isinstance(edited := prior.parameters.get(node), Table):
            return bool(np.ptp(edited.probabilities) < 1e-9)
        return not parents[node] and not prior.observed_frequencies

    return all(map(uniform, data.discrete))


@checked
def skewed_arrows(data: Dataset, network: Iterable[Arrow], prior: Prior | None = None) -> pd.DataFrame:
    """The arrows of `network` that owe their place to uneven margins under a uniform prior.

    These are worth keeping under the uniform prior (`log_odds` above 0), and not under one of the same size that
    knows how common each level is (`log_odds_with_margins`); nor does a likelihood-ratio test find the two dependent
    given the child's other parents (`p_value` above 0.01).
    """
    prior = prior or Prior()
    data = aligned(data, prior)
    prior, arrows = with_sizes(data, prior), checked_arrows(data, network)
    parents, rows = parents_of(data.variables, arrows), []
    informed = replace(prior, network=(), parameters={}, scale="proportional", observed_frequencies=True)
    for parent, child in arrows if is_uniform(data, prior) else ():
        if not set(data.discrete).issuperset((child, *parents[child])):
            continue
        others = [name for name in parents[child] if name != parent]
        without = tuple((name, child) for name in others)
        odds = partial(log_posterior_odds, data, (*without, (parent, child)), without)
        if (with_margins := odds(informed)) <= 0 and (uniform := odds(prior)) > 1e-9:
            rows.append((parent, child, uniform, with_margins, _independence(pooled(data), parent, child, others)))
    rows = [row for row in rows if row[-1] > 0.01]
    return pd.DataFrame(rows, columns=["parent", "child", "log_odds", "log_odds_with_margins", "p_value"])


def _independence(data: Dataset, first: str, second: str, given: list[str]) -> float:
    """The p-value of the G-test, with degrees of freedom for the levels that each configuration has."""
    strata, weights = data.configurations(given), data.row_weights
    cells = [data.configurations([*given, *extra]) for extra in ([first], [second], [first, second])]
    whole, ones, others, both = (np.bincount(numbers, weights)[numbers] for numbers in (strata, *cells))
    statistic = 2 * weights @ np.log(both / ones * whole / others)
    degrees = ((np.bincount(strata, weights / ones) - 1) @ (np.bincount(strata, weights / others) - 1)).round()
    return float(chdtrc(degrees, max(statistic, 0))) if degrees else 1.0


def _cells(data: Dataset, names: Sequence[str]) -> int:
    return math.prod(len(data.levels[name]) for name in names)
