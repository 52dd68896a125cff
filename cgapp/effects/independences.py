"""The independences that a network implies, held against the rows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import pandas as pd

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import checked_arrows, topological_order
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, portion, silent
from cgapp.search import family_score, with_sizes
from cgapp.words import answers

_ODDS = 20
"""Where the model holds, a Bayes factor passes this times the number of checks with a chance of at most 1 in 20."""


@dataclass(frozen=True, eq=False)
class Independences:
    """What `implied_independences` found.

    Attributes:
        table: A row for each pair without an arrow, the least credible first: `first` and `second` are independent
            `given` a minimal set. `log_factor` is the log Bayes factor against that, NaN if the family is too large to
            score, and `contradicted` says whether it is clear, allowing for the number of rows in this table.
    """

    table: pd.DataFrame

    @property
    def verdict(self) -> str:
        """Whether the data contradict the network, in plain words."""
        broken = self.table[self.table.contradicted]
        worst = (broken["first"].iloc[0], broken.second.iloc[0], broken.given.iloc[0]) if len(broken) else None
        return answers.independences(len(self.table), len(broken), worst)


@checked
def implied_independences(
    data: Dataset, network: Iterable[Sequence[str]], prior: Prior | None = None, *, progress: Progress = silent
) -> Independences:
    """Check one independence for each pair of variables that the network does not link.

    Variables that have no arrow at all are taken to be outside the drawing, unless it has no arrows.
    """
    data = aligned(data, prior or Prior())
    prior, arrows = with_sizes(data, prior, progress=portion(progress, 0, 0)), checked_arrows(data, network)
    graph = nx.DiGraph(arrows)
    graph.add_nodes_from(() if arrows else data.variables)
    pairs = [pair for pair in combinations(topological_order(graph, arrows), 2) if not graph.has_edge(*pair)]
    lines = []
    for number, (first, second) in enumerate(pairs):
        progress(number / len(pairs), "Checking the independences")
        # The later one's parents always separate the two.
        given = tuple(sorted(nx.find_minimal_d_separator(graph, first, second, restricted=set(graph.pred[second]))))
        try:
            log_factor = family_score(data, second, (*given, first), prior) - family_score(data, second, given, prior)
        except InputError:
            log_factor = math.nan
        lines.append((first, second, given, log_factor, log_factor > math.log(_ODDS * len(pairs))))
    table = pd.DataFrame(lines, columns=["first", "second", "given", "log_factor", "contradicted"])
    table = table.astype({"log_factor": float, "contradicted": bool})
    return Independences(table.sort_values("log_factor", ascending=False, kind="stable", ignore_index=True))
