"""One step of Steck's ascent: the sizes that suit a given network, for the categories and the measurements apart."""

from typing import NamedTuple

import numpy as np

from cgapp.data import Dataset
from cgapp.graph.space import Dag
from cgapp.search.problem import Problem

SIZES = 2.0 ** np.arange(-8, 8)
FIRST_GUESS = 4.0, 1.0
"""Where the ascent starts, for the categories and for the measurements."""
_FEWEST_FOR_CATEGORIES = 0.5
_MOST_SHARE = 0.1
"""Of the real rows. More imaginary ones would shrink the effects of arrows that the user asks for."""
_MOST_LOSS = 6.0
"""Log units of one variable's score, against that at its own best size."""


class ChosenSizes(NamedTuple):
    """A table's own sizes. One with a single kind of variable has the same size for both.

    Attributes:
        categories: α, the imaginary rows behind the discrete variables' tables.
        measurements: ν = ρ, those behind the continuous variables' means and variances.
    """

    categories: float
    measurements: float


class Step(NamedTuple):
    """The best sizes, and the scores of the discrete and the continuous variables at all `SIZES`, [variable, size]."""

    sizes: ChosenSizes
    tables: np.ndarray
    regressions: np.ndarray


def best_sizes(data: Dataset, problem: Problem, dag: Dag) -> Step:
    """The sizes under which `dag` makes the table most probable, within their bounds."""
    scores = np.array([problem.score.family_at_sizes(*family, SIZES) for family in enumerate(dag)])
    tables, regressions = np.split(scores, [problem.space.discrete])
    alpha = _best_size(tables, _FEWEST_FOR_CATEGORIES, data.total_weight)
    nu = _best_size(regressions, 0, data.total_weight)
    return Step(ChosenSizes(alpha if data.discrete else nu, nu if data.continuous else alpha), tables, regressions)


def _best_size(scores: np.ndarray, least: float, rows: float) -> float:
    """The size with the highest total of `scores`, [variable, size], among those that are not too large.

    A variable that is linked to nothing gains from every rise, because the prior already describes it. So that many
    such cannot outvote the one that matters, the size stops where any one variable has lost `_MOST_LOSS`.
    """
    tried = (least <= SIZES) & (max(1, _MOST_SHARE * rows) >= SIZES)
    sizes, scores = SIZES[tried], scores[:, tried]
    bearable = np.where(scores >= scores.max(axis=1, keepdims=True) - _MOST_LOSS, sizes, 0).max(axis=1)
    return float(bearable.min(initial=sizes[scores.sum(axis=0).argmax()]))
