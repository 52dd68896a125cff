"""What a search returns."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from cgapp.graph import Arrows, Constraints
from cgapp.graph.space import TOLERANCE, pairs_of
from cgapp.prior import Prior
from cgapp.search.problem import Problem, ScoredDag
from cgapp.words import searches, spelled


@dataclass(frozen=True)
class Network:
    """The best allowed DAG of one equivalence class.

    Attributes:
        arrows: (parent, child) pairs.
        log_score: log p(data | DAG).
        log_prior: The log prior odds of this DAG against the one with no arrows.
        log_odds: The log posterior odds of this DAG against the best one.
        equivalent: How many DAGs of the class the rules allow; None if too many to count.
        reversible: The arrows that one of those DAGs has the other way round.
        log_mass: The log of score times prior, summed over those DAGs (this one's alone if they cannot be counted).
    """

    arrows: Arrows
    log_score: float
    log_prior: float
    log_odds: float
    equivalent: int | None
    reversible: Arrows
    log_mass: float

    @property
    def odds(self) -> float:
        return math.exp(self.log_odds)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Equivalence classes, best first, with the choices that gave them.

    Attributes:
        optimal: Whether the ranking is proven under the user's own rules.
        method: The method that gave it.
        unexaminable: The pairs that no network could link; see `Constraints.unexaminable`.
        log_total: The log of score times prior, summed over all allowed DAGs; None where that is out of reach.
        trace: The log posterior, up to a constant, at each step of a heuristic search.
        imputed: Whether the table has gaps, so that the scores are estimates and nothing is proven.
    """

    networks: tuple[Network, ...]
    optimal: bool
    method: str
    cancelled: bool
    prior: Prior
    rules: Constraints
    seed: int
    unexaminable: Arrows
    log_total: float | None
    trace: pd.DataFrame = field(repr=False)
    imputed: bool = False

    @property
    def verdict(self) -> str:
        """Whether the ranking is proven, in plain words."""
        return searches.ranking(optimal=self.optimal, cancelled=self.cancelled, imputed=self.imputed)

    @property
    def coverage(self) -> float | None:
        """The posterior probability that the listed classes hold together; None where the total is not known."""
        if self.log_total is None:
            return None
        return min(1.0, math.fsum(math.exp(network.log_mass - self.log_total) for network in self.networks))

    def weights(self, equal_classes: bool = False) -> np.ndarray:
        """Weights for averaging over the listed classes. They add up to 1, and are not posterior probabilities.

        A class weighs the sum over its members; with `equal_classes` their mean, so that its size does not count
        (Bøttcher §8.4).
        """
        logs = np.array([n.log_mass - (math.log(n.equivalent or 1) if equal_classes else 0) for n in self.networks])
        weights = np.exp(logs - logs.max())
        return weights / weights.sum()

    def table(self) -> pd.DataFrame:
        """One row for each class. Where the rules require arrows, the column `required` lists them."""
        table = pd.DataFrame(
            {
                "rank": rank,
                "odds": network.odds,
                "log_odds": network.log_odds,
                "log_score": network.log_score,
                "log_prior": network.log_prior,
                "equivalent": math.nan if network.equivalent is None else float(min(network.equivalent, 10**300)),
                "arrow_count": len(network.arrows),
                "arrows": spelled(network.arrows),
            }
            for rank, network in enumerate(self.networks, 1)
        )
        return table.assign(required=spelled(self.rules.required)) if self.rules.required else table


def ranked_networks(problem: Problem, found: Iterable[ScoredDag], top: int) -> tuple[Network, ...]:
    """The classes of the DAGs found, each by its best member. Ties go to fewer arrows, then by name."""
    space, classes = problem.space, problem.classes
    networks = []
    for score, dag in sorted(found, reverse=True)[:top]:
        sizes = math.fsum(problem.log_sizes[len(parents)] for parents in dag)  # the same for all of a class
        log_score = float(score) - sizes - math.fsum(problem.log_weights[pair] for pair in pairs_of(dag))
        members = classes.members(dag)
        reversible = space.arrows(pair for pair in members.best if pair[::-1] in members.possible)
        log_prior = sizes + math.fsum(problem.log_weights[pair] for pair in members.best)
        best, total = log_score + sizes + members.log_best, log_score + sizes + members.log_total
        networks.append(
            Network(space.arrows(members.best), best - log_prior, log_prior, best, members.size, reversible, total)
        )
    networks.sort(key=lambda network: -network.log_odds)
    odds = [0.0]
    for network in networks[1:]:
        own = network.log_odds - networks[0].log_odds
        odds.append(odds[-1] if own > odds[-1] - TOLERANCE else own)
    relative = (replace(network, log_odds=own) for network, own in zip(networks, odds, strict=True))
    return tuple(sorted(relative, key=lambda network: (-network.log_odds, len(network.arrows), network.arrows)))
