"""Bayes factors between two networks, node by node (Bøttcher §8.1)."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Arrow, Arrows, checked_arrows, equivalent, parents_of
from cgapp.prior import Prior, aligned, log_dag_prior
from cgapp.search import family_score, node_scores
from cgapp.words import evidence


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two networks against each other. A positive logarithm favours the first.

    Attributes:
        nodes: One row a node: its parents and log score in each network, and their difference, `log_factor`.
        log_prior_odds: What the DAG prior adds to the log Bayes factor to give the log posterior odds.
    """

    first: Arrows
    second: Arrows
    nodes: pd.DataFrame
    log_prior_odds: float

    @property
    def log_factor(self) -> float:
        """log p(data | first) − log p(data | second)."""
        return float(self.nodes.log_factor.sum())

    @property
    def log_odds(self) -> float:
        """The log posterior odds."""
        return self.log_factor + self.log_prior_odds

    @property
    def verdict(self) -> str:
        """The comparison in plain words."""
        if self.first == self.second:
            return evidence.SAME_NETWORKS
        if equivalent(self.first, self.second):
            return evidence.equivalent_networks(self.log_factor)
        for_winner = self.nodes.log_factor if self.log_factor >= 0 else -self.nodes.log_factor
        return evidence.networks(self.log_factor, self.log_prior_odds, self.nodes.node.iloc[for_winner.argmax()])


@checked
def compare_networks(
    data: Dataset, first: Iterable[Arrow], second: Iterable[Arrow], prior: Prior | None = None
) -> Comparison:
    """The Bayes factor of `first` against `second`, split by node. Only nodes whose parents differ contribute."""
    prior = prior or Prior()
    data = aligned(data, prior)
    networks = {"first": checked_arrows(data, first), "second": checked_arrows(data, second)}
    nodes = pd.DataFrame({"node": data.variables})
    for name, arrows in networks.items():
        parents, scores = parents_of(data.variables, arrows), node_scores(data, arrows, prior)
        nodes[f"{name}_parents"] = pd.Series([parents[node] for node in data.variables], dtype=object)
        nodes[f"{name}_score"] = [scores[node] for node in data.variables]
    nodes["log_factor"] = nodes.first_score - nodes.second_score
    log_prior_odds = log_dag_prior(data, networks["first"], prior) - log_dag_prior(data, networks["second"], prior)
    return Comparison(networks["first"], networks["second"], nodes, log_prior_odds)


def log_bayes_factor(data: Dataset, first: Arrows, second: Arrows, prior: Prior) -> float:
    """log p(data | first) − log p(data | second), scoring only the families that differ."""
    children = {child for _, child in (*first, *second)}
    ours, theirs = parents_of(children, first), parents_of(children, second)
    return sum(
        family_score(data, child, ours[child], prior) - family_score(data, child, theirs[child], prior)
        for child in sorted({child for _, child in set(first) ^ set(second)})
    )


def log_posterior_odds(data: Dataset, first: Arrows, second: Arrows, prior: Prior) -> float:
    """The log Bayes factor plus the log odds of the DAG prior."""
    log_prior_odds = log_dag_prior(data, first, prior) - log_dag_prior(data, second, prior)
    return log_bayes_factor(data, first, second, prior) + log_prior_odds
