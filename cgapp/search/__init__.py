"""Exact, order and greedy search, and arrow probabilities."""

from cgapp.search.arrow_table import ArrowTable
from cgapp.search.probabilities import ArrowProbabilities, arrow_probabilities
from cgapp.search.ranking import METHODS, learn
from cgapp.search.results import Network, Ranking
from cgapp.search.warming import warm_up

__all__ = [
    "METHODS",
    "ArrowProbabilities",
    "ArrowTable",
    "Network",
    "Ranking",
    "arrow_probabilities",
    "learn",
    "warm_up",
]
