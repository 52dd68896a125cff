"""Scores of networks and families, by name."""

import math
from collections.abc import Iterable, Sequence

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import check_names, checked_arrows, parents_of
from cgapp.prior import Prior, aligned
from cgapp.scoring import local_score
from cgapp.search.gaps.completing import pooled
from cgapp.search.sizing import with_sizes
from cgapp.statistics.standard import standard_table


def _family_scores(data: Dataset, families: dict[str, tuple[str, ...]], prior: Prior | None) -> dict[str, float]:
    local, index = local_score(pooled(data), with_sizes(data, prior)), standard_table(data).index
    return {
        child: local.family(index[child], tuple(sorted(index[parent] for parent in parents)))
        for child, parents in families.items()
    }


def node_scores(data: Dataset, arrows: Iterable[Sequence[str]], prior: Prior | None = None) -> dict[str, float]:
    """Each variable's share of `score`: the log likelihood of its column given its parents'."""
    data = aligned(data, prior or Prior())
    return _family_scores(data, parents_of(data.variables, checked_arrows(data, arrows)), prior)


def family_score(data: Dataset, child: str, parents: Iterable[str], prior: Prior | None = None) -> float:
    """The log likelihood of one column given its parents'."""
    data = aligned(data, prior or Prior())
    check_names(data, [child])
    return _family_scores(data, parents_of([child], checked_arrows(data, [(p, child) for p in parents])), prior)[child]


@checked
def score(data: Dataset, arrows: Iterable[Sequence[str]], prior: Prior | None = None) -> float:
    """log p(data | DAG) in the data's own units (Bøttcher §5.2). The DAG prior has no part in it.

    With gaps it is the score of the pooled completions, and only differences between networks mean anything.

    >>> import cgapp
    >>> rats = cgapp.load(cgapp.data.examples.rats())
    >>> round(score(rats, [("drug", "w1"), ("w1", "w2")], Prior(iss=12, scale="bottcher")), 3)
    -160.224
    """
    return math.fsum(node_scores(data, arrows, prior).values())
