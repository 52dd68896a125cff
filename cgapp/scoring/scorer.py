"""The score of any family: the log of the mean of its forms' marginal likelihoods."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from cgapp import costs
from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph.space import Parents
from cgapp.prior import Prior
from cgapp.prior.imaginary import imaginary_database
from cgapp.scoring.additive import AdditiveRegressions
from cgapp.scoring.formulas import log_mean
from cgapp.scoring.logit_subsets import logit_subsets_cost, with_logits
from cgapp.scoring.logits import Logits
from cgapp.scoring.pools import ScoredPool, cheapest_pools
from cgapp.scoring.protocol import Cost, RegressionForm, SubsetScores
from cgapp.scoring.separate import SeparateRegressions
from cgapp.scoring.tables import Tables
from cgapp.statistics.sums import Statistics

_MOST_PRIOR_SECONDS = 12.0
_FORMS: dict[str, Callable[..., RegressionForm]] = {"separate": SeparateRegressions, "additive": AdditiveRegressions}


class FamilyScore:
    """A `LocalScore`, in the data's own units.

    Attributes:
        tables, logits: The forms of a category: the second if any parent is a measurement.
        regressions: The forms of a measurement that the prior weighs, by name. Without discrete parents they agree.
    """

    def __init__(self, data: Dataset, prior: Prior, allowed: np.ndarray | None) -> None:
        self.statistics, self.imaginary = Statistics(data), imaginary_database(data, prior)
        self.table, self._data, self._kappa = self.statistics.table, data, prior.slope_rows
        self.memo = data.cache.memo(prior.without_dag_prior())
        self.tables = Tables(self.statistics, self.imaginary, prior.sizes.iss, self.memo)
        mixed = bool(data.discrete and data.continuous)
        self.regressions: dict[str, RegressionForm] = {
            name: form(self.statistics, self.imaginary, prior)
            for name, form in _FORMS.items()
            if (prior.regression if mixed else "separate") in (name, "either")
        }
        discrete = self.table.discrete
        children = [] if allowed is None else np.flatnonzero(allowed[discrete:, :discrete].any(axis=0)).tolist()
        self._candidates = {c: tuple(np.flatnonzero(allowed[:, c]).tolist()) for c in children if allowed is not None}
        self.estimated = frozenset(children)
        self.ties_classes = not children and "additive" not in self.regressions

    @cached_property
    def logits(self) -> Logits:
        return Logits(self._data, self._kappa)

    def family(self, child: int, parents: Parents) -> float:
        return self.memo(self._family, child, parents)

    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray:
        if child < self.table.discrete:
            return self.tables.family_at_sizes(child, parents, sizes)
        return log_mean([form.family_at_sizes(child, parents, sizes) for form in self.regressions.values()])

    def neighbours(self, child: int, parents: Parents) -> np.ndarray:
        return self.memo(self._neighbours, child, parents, self._candidates.get(child, ()))

    def neighbours_cost(self, child: int, parents: Parents | None = None) -> float:
        plain = self.plain_costs[child >= self.table.discrete]
        if child not in self.estimated:
            return plain
        family = self._candidates[child][-1:] if parents is None else parents
        logits = self.logits.seconds_for_neighbours(child, family)
        return plain + (logits if self._is_logit(child, family) or logits < math.inf else 0)

    def all_subsets(
        self, allowed: np.ndarray, limit: int, spend: Callable[[float], None]
    ) -> Callable[[int], SubsetScores]:
        scored = [ScoredPool(self, pool, limit, spend) for pool in cheapest_pools(self, allowed, limit)[0]]
        homes = {child: home for home in scored for child in home.pool.children}
        with_measures = partial(with_logits, self.family, self.logits.seconds, spend) if self.estimated else None

        def scores_of(child: int) -> SubsetScores:
            found = homes[child].scores_of(child)
            if with_measures is None or child not in self.estimated:
                return found
            return with_measures(child, found, allowed[:, child], self.table.discrete, limit)

        return scores_of

    def all_subsets_cost(self, allowed: np.ndarray, limit: int) -> Cost:
        parts = [cheapest_pools(self, allowed, limit)[1]]
        parts += [logit_subsets_cost(self.logits, self.table, c, self._candidates[c], limit) for c in self._candidates]
        return Cost(sum(part.seconds for part in parts), sum(part.memory for part in parts))

    def check_searchable(self) -> None:
        linked = len(self.imaginary.linked)
        if len(self.table.source) * linked * self.imaginary.seconds_for_moments > _MOST_PRIOR_SECONDS:
            raise InputError(
                f"The prior network ties {linked} discrete variables to the measurements so closely "
                "that a search with it would take too long. Remove arrows that start at discrete variables from it."
            )

    def form_probabilities(self, child: int, parents: Parents) -> dict[str, float]:
        """The posterior probability of each of a measurement's `regressions`."""
        scores = np.array([form.family(child, parents) for form in self.regressions.values()])
        return dict(zip(self.regressions, np.exp(scores - np.logaddexp.reduce(scores)).tolist(), strict=True))

    @cached_property
    def plain_costs(self) -> tuple[float, float]:
        """`neighbours_cost` for a category without logits, and for a measurement."""
        variables, linked = len(self.table.names), len(self.imaginary.linked)
        overhead = costs.neighbour_overhead(variables, linked, self.imaginary.seconds_for_shares)
        rows = self.statistics.product_rows if len(self.table.source) else 0
        by_form = {
            "separate": costs.products_pass(rows, variables, linked, self.imaginary.seconds_for_moments),
            "additive": costs.additive_neighbours(int(self.table.levels.sum()) + len(self.table.source)),
        }
        return (
            overhead + costs.counting_pass(self.statistics.distinct_rows, self.table.discrete),
            overhead + sum(by_form[name] for name in self.regressions),
        )

    def _is_logit(self, child: int, parents: Parents) -> bool:
        return child < self.table.discrete <= max(parents, default=-1)

    def _family(self, child: int, parents: Parents) -> float:
        if self._is_logit(child, parents):
            return self.family(child, ()) + self.logits.log_factor(child, parents)
        if child < self.table.discrete:
            return self.tables.family(child, parents)
        forms = list(self.regressions.values())
        forms = forms if parents and parents[0] < self.table.discrete else forms[:1]
        score = log_mean([np.array(form.family(child, parents)) for form in forms])
        return float(score + self.table.log_jacobian[child - self.table.discrete])

    def _neighbours(self, child: int, parents: Parents, candidates: Parents) -> np.ndarray:
        discrete = self.table.discrete
        if child >= discrete:
            by_form: list[np.ndarray] = []
            for form in reversed(self.regressions.values()):  # the cheap one first
                by_form.append(form.neighbours(child, parents, by_form[0] if by_form else None))
            return log_mean(by_form) + self.table.log_jacobian[child - discrete]
        scores, measures = np.full(len(self.table.names), -np.inf), [each for each in parents if each >= discrete]
        if not measures:
            scores[:discrete] = self.tables.neighbours(child, parents)
            candidates = tuple(other for other in candidates if other >= discrete)
        else:
            scores[child] = self.family(child, parents)
            if len(measures) == 1:  # without it, the family is a table
                scores[measures[0]] = self.family(child, parents[:-1])
                candidates = tuple(other for other in candidates if other != measures[0])
        if candidates:
            scores[list(candidates)] = self.family(child, ()) + self.logits.neighbours(child, parents, candidates)
        return scores
