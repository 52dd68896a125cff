"""All that a search knows of the data and of the parameter prior."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from cgapp.cache import Memo
from cgapp.graph.space import Parents
from cgapp.scoring.subsets import Subsets


class Cost(NamedTuple):
    """Counted seconds (see `cgapp.costs`) and bytes."""

    seconds: float
    memory: float


class SubsetScores(NamedTuple):
    """The scores of all of one child's families: each is a set of `inner` and a set of `outer` candidates.

    The inner ones are of the child's own type.

    Attributes:
        inner, outer: The candidates, ascending. The child is among the inner ones.
        inner_sets, outer_sets: Their subsets, by position in those.
        rows: The rows of `inner_sets` that the child may have as parents, ascending.
        scores: For each size of the outer set, [outer set of that size, one of the first `rows`]. Under a parent
            limit, a larger outer set leaves room for fewer rows.
    """

    inner: Parents
    outer: Parents
    inner_sets: Subsets
    outer_sets: Subsets
    rows: np.ndarray
    scores: list[np.ndarray]


class RegressionForm(Protocol):
    """One way for a measurement to depend on its parents. Scores are as in `LocalScore`, but in standard units."""

    def family(self, child: int, parents: Parents) -> float: ...
    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray: ...

    def neighbours(self, child: int, parents: Parents, rival: np.ndarray | None) -> np.ndarray:
        """Those that cannot matter beside the `rival` neighbours of another form may be −inf."""

    def nested(self, factors: Parents, columns: Parents, depth: int, tree: np.ndarray) -> np.ndarray:
        """The scores of a `tree` of positions in `columns` of z, as in `nested_regressions`, given the `factors`.

        `columns` starts with 0, and only its first `depth` may be regressors.
        """


class LocalScore(Protocol):
    """Log marginal likelihoods of families. Variables go by number, and parents are ascending."""

    memo: Memo
    """A place in the table's cache for results that depend on these scores."""
    estimated: frozenset[int]
    """The children some of whose `neighbours` are only estimates. A family's own score is always exact."""
    ties_classes: bool
    """Whether equivalent DAGs have the same score."""

    def family(self, child: int, parents: Parents) -> float:
        """The score of one family."""

    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray:
        """The same, up to a constant, with all imaginary sample sizes at each of `sizes`. It takes no logit."""

    def neighbours(self, child: int, parents: Parents) -> np.ndarray:
        """For every variable, the family's score with that parent added or dropped; at `child`, as it stands.

        This should cost little more than one family does. A parent that the model cannot have gets −inf.
        """

    def neighbours_cost(self, child: int, parents: Parents | None = None) -> float:
        """The counted seconds of `neighbours`, for a small family if None; inf for one too large to score."""

    def all_subsets(
        self, allowed: np.ndarray, limit: int, spend: Callable[[float], None]
    ) -> Callable[[int], SubsetScores]:
        """Score every family of at most `limit` parents among those `allowed`, [parent, child].

        `spend` is told of the counted seconds as they pass. The function returned gives one child's scores.
        """

    def all_subsets_cost(self, allowed: np.ndarray, limit: int) -> Cost:
        """What `all_subsets` would take."""

    def check_searchable(self) -> None:
        """Refuse a prior under which any search would take too long."""
