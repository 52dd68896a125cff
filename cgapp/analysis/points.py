"""The answer under one prior: the unit of work of every sweep."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cgapp.data import Dataset
from cgapp.graph import Arrows, Constraints
from cgapp.prior import Prior
from cgapp.progress import Progress
from cgapp.search import ArrowProbabilities, Ranking, arrow_probabilities, learn
from cgapp.words import searches
from cgapp.words.sweeps import Verdict


@dataclass(frozen=True, eq=False)
class Point:
    """The ranking under one prior, and the arrow probabilities if they were asked for."""

    ranking: Ranking
    probabilities: ArrowProbabilities | None

    @property
    def iss(self) -> float:
        """The imaginary sample size."""
        return self.ranking.prior.sizes.iss

    @property
    def best(self) -> Arrows:
        """The arrows of the best network."""
        return self.ranking.networks[0].arrows

    @property
    def settled(self) -> bool:
        """False if the probabilities were sampled by chains that do not agree."""
        return self.probabilities is None or self.probabilities.exact or self.probabilities.converged


def solve(
    data: Dataset,
    prior: Prior,
    progress: Progress,
    *,
    rules: Constraints,
    probabilities: bool,
    top: int,
    seed: int,
    effort: float,
) -> Point:
    """Search from nothing, so that a point does not depend on which others are computed, or where."""
    ranking = learn(data, prior, rules, top=top, seed=seed, effort=effort, progress=progress)
    if not probabilities:
        return Point(ranking, None)
    return Point(ranking, arrow_probabilities(data, prior, rules, seed=seed, effort=effort, progress=progress))


def search_caveats(points: Sequence[Point]) -> list[str]:
    """How far the differences between `points` may be the search's doing, and not the prior's."""
    return searches.caveats(
        len(points),
        probabilities=points[0].probabilities is not None,
        unsettled=sum(not point.settled for point in points),
        unproven=sum(not point.ranking.optimal for point in points),
        imputed=points[0].ranking.imputed,
    )


def arrow_matrix(variables: Sequence[str], arrows: Arrows) -> np.ndarray:
    """Booleans [parent, child]."""
    place = {name: index for index, name in enumerate(variables)}
    matrix = np.zeros((len(variables), len(variables)), dtype=bool)
    matrix[[place[parent] for parent, _ in arrows], [place[child] for _, child in arrows]] = True
    return matrix


@dataclass(frozen=True, eq=False)
class LinkPaths:
    """Every pair of variables at every point.

    Attributes:
        pairs: One row a pair: `link` (a label), `parent`, `child` (the more probable way round), and `rule`, which is
            "required", "forbidden", "cannot be examined" or empty.
        probability: [point, pair], of a link in either direction. NaN where it was not or cannot be computed.
        direction: [point, pair], of parent → child given the link.
        in_best: [point, pair], whether the best network links the pair.
        unknown: [point, pair], whether the pair cannot be examined there.
    """

    pairs: pd.DataFrame
    probability: np.ndarray
    direction: np.ndarray
    in_best: np.ndarray
    unknown: np.ndarray

    @property
    def support(self) -> np.ndarray:
        """[point, pair]: the probability, or 0 and 1 by the best network where there is none."""
        return np.where(np.isnan(self.probability), self.in_best, self.probability)

    def frame(self, points: pd.DataFrame, pairs: Sequence[int] | None = None) -> pd.DataFrame:
        """One row for each point and pair (all, or those at the given positions), led by the columns of `points`."""
        chosen = np.arange(len(self.pairs)) if pairs is None else np.asarray(pairs, dtype=int)
        left = points.iloc[np.repeat(np.arange(len(points)), len(chosen))].reset_index(drop=True)
        right = self.pairs.iloc[np.tile(chosen, len(points))].reset_index(drop=True)
        return pd.concat([left, right], axis=1).assign(
            probability=self.probability[:, chosen].ravel(),
            direction=self.direction[:, chosen].ravel(),
            in_best=self.in_best[:, chosen].ravel(),
        )


def link_paths(data: Dataset, rules: Constraints, points: Sequence[Point]) -> LinkPaths:
    """Line up the points' results pair by pair."""
    names = list(data.variables)
    best = np.array([arrow_matrix(names, point.best) for point in points])
    tables = np.array([_arrow_table(names, point) for point in points])
    prior = min((point.ranking.prior for point in points), key=lambda prior: prior.regression == "separate")
    allowed = rules.allowed(data, prior).loc[names, names].to_numpy()
    weight = np.where(np.isnan(tables), best, tables).sum(axis=0)

    first, second = np.triu_indices(len(names), 1)
    turn = (weight[second, first] > weight[first, second] + 1e-9) | (allowed[second, first] & ~allowed[first, second])
    parent, child = np.where(turn, second, first), np.where(turn, first, second)

    def marked(arrows: Arrows) -> np.ndarray:
        matrix = arrow_matrix(names, arrows)
        return matrix[parent, child] | matrix[child, parent]

    hidden = marked(rules.unexaminable(data, prior))
    ruled = [hidden, marked(tuple(rules.required)), ~allowed[parent, child]]
    rule = np.select(ruled, [Verdict.UNEXAMINABLE, Verdict.REQUIRED, Verdict.FORBIDDEN], "")
    forward = tables[:, parent, child]
    # Priors side by side can differ in what they examine.
    unknown = np.array([marked(point.ranking.unexaminable) for point in points])
    probability = np.where(unknown, np.nan, np.minimum(forward + tables[:, child, parent], 1))
    direction = np.divide(forward, probability, out=np.full_like(forward, np.nan), where=probability > 0).clip(0, 1)

    # A best network shows one member of its class, so only probabilities or the rules can vouch for a direction.
    sure = weight[parent, child] > 9 * weight[child, parent] if points[0].probabilities else False
    directed = allowed[parent, child] & (sure | ~allowed[child, parent])
    labels = pd.Series(names, dtype="str").array
    left, right = np.where(directed, parent, first), np.where(directed, child, second)
    link = labels[left] + pd.Series(np.where(directed, " → ", " – "), dtype="str") + labels[right]
    pairs = pd.DataFrame({"link": link, "parent": labels[parent], "child": labels[child], "rule": rule})
    return LinkPaths(pairs, probability, direction, best[:, parent, child] | best[:, child, parent], unknown)


def _arrow_table(names: list[str], point: Point) -> np.ndarray:
    if point.probabilities is None:
        return np.full((len(names), len(names)), np.nan)
    return np.nan_to_num(point.probabilities.table.loc[names, names].to_numpy())
