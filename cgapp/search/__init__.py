"""Exact, order and greedy search, and arrow probabilities."""

from cgapp.search.ascent import ChosenSizes
from cgapp.search.gaps.completing import completions
from cgapp.search.posterior.arrow_table import ArrowTable
from cgapp.search.posterior.probabilities import ArrowProbabilities, arrow_probabilities
from cgapp.search.ranking import METHODS, learn
from cgapp.search.results import Network, Ranking
from cgapp.search.scores import family_score, node_scores, score
from cgapp.search.sizing import chosen_sizes, evidence_for_sizes, with_sizes
from cgapp.search.warming import warm_up

__all__ = [
    "METHODS",
    "ArrowProbabilities",
    "ArrowTable",
    "ChosenSizes",
    "Network",
    "Ranking",
    "arrow_probabilities",
    "chosen_sizes",
    "completions",
    "evidence_for_sizes",
    "family_score",
    "learn",
    "node_scores",
    "score",
    "warm_up",
    "with_sizes",
]
