"""What to adjust for, among the variables that come before the exposure."""

import math
from collections import defaultdict
from collections.abc import Iterable, Set

import numpy as np

from cgapp.effects.design import Design
from cgapp.effects.question import Question
from cgapp.graph import Arrows

_LEAST_SHIFT = 0.03  # standard errors
_LEAST_PRODUCT = 2.0
"""Of a variable's t statistics with the exposure and the outcome. An unrelated one passes it 6 times in 100."""
_CASES_PER_COLUMN = 10
_RIDGE = 1e-9


def needed_in(arrows: Arrows, question: Question, before: Set[str]) -> frozenset[str]:
    """The variables among `before` given which the rest of them say nothing about the exposure or the outcome.

    In a network that keeps this order, they are the parents of the exposure, of the outcome, and of whatever lies
    between them and the outcome. They are read off the moral graph, so all networks of a class give the same set.
    """
    parents = defaultdict(set)
    for parent, child in arrows:
        parents[child].add(parent)
    ends = {question.exposure, question.outcome}
    ancestors, waiting = set(), [*before, *ends]
    while waiting:
        if (name := waiting.pop()) not in ancestors:
            ancestors.add(name)
            waiting += parents[name]
    families, reached, size = [parents[child] | {child} for child in ancestors], set(ends), 0
    while size < len(reached):
        size, passable = len(reached), reached - before
        reached = reached.union(*(family for family in families if not family.isdisjoint(passable)))
    return frozenset(reached & before)


def weak_confounders(design: Design, adjusted_for: Set[str], candidates: Set[str]) -> frozenset[str]:
    """Those `candidates` that move the estimate, though their arrows were too weak for a network.

    A sparse prior drops an arrow whose t is 3. A few confounders of that kind add up to a bias of a standard error.
    They are taken one at a time, the one that moves a linear regression most first.
    """
    left = {name: design.numbers([name]) for name in sorted(candidates - adjusted_for)}
    if not left:
        return frozenset()
    partial, chosen = _given(design, adjusted_for), set()
    room = design.cases / _CASES_PER_COLUMN - len(design.numbers(adjusted_for))
    while left := {name: columns for name, columns in left.items() if len(columns) <= room}:
        shifts = {name: _shift(design, partial, columns) for name, columns in left.items()}
        clear = [name for name in left if shifts[name] > _LEAST_PRODUCT * math.sqrt(len(left[name]) / design.cases)]
        best = max(clear, key=shifts.__getitem__, default=None)
        if best is None or shifts[best] < _LEAST_SHIFT:
            break
        chosen.add(best)
        room -= len(left[best])
        partial = _without(partial, left.pop(best))
    return frozenset(chosen)


def by_influence(design: Design, few: Set[str], many: Set[str], names: Iterable[str]) -> list[str]:
    """`names` by how far a linear regression moves when one is added to `few` or dropped from `many`."""
    given_few, own = _given(design, few), _own_columns(design)
    kept = np.append(design.numbers(many), own)
    places = {column: place for place, column in enumerate(kept.tolist())}
    precision = np.linalg.inv(design.covariance[np.ix_(kept, kept)] + _RIDGE * np.eye(len(kept)))

    def influence(name: str) -> float:
        columns = design.numbers([name])
        inner = [*(places[column] for column in columns), places[own[0]], places[own[-1]]]
        given_rest = np.linalg.inv(precision[np.ix_(inner, inner)])
        dropped = _shift_within(given_rest, design.cases)
        return max(_shift(design, given_few, columns), dropped)

    return sorted(sorted(names), key=influence, reverse=True)


def shares_left(design: Design, adjusted_for: Set[str]) -> list[float]:
    """The shares of the exposure's and of the outcome's variance that these variables do not explain."""
    partial = _without(design.covariance, design.numbers(adjusted_for))
    return [float(partial[own, own] / (design.covariance[own, own] or 1.0)) for own in _own_columns(design)[[0, -1]]]


def _own_columns(design: Design) -> np.ndarray:
    """The places of the exposure's columns in `design.covariance`, and last the outcome's."""
    return np.arange(len(design.covariance) - len(design.exposure) - 1, len(design.covariance))


def _given(design: Design, names: Set[str]) -> np.ndarray:
    return _without(design.covariance, np.append(design.numbers(names), _own_columns(design)[1:-1]))


def _without(covariance: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The covariance that a regression on some of its columns leaves."""
    across = covariance[columns]
    return covariance - across.T @ np.linalg.solve(across[:, columns] + _RIDGE * np.eye(len(columns)), across)


def _shift(design: Design, partial: np.ndarray, columns: np.ndarray) -> float:
    inner = np.append(columns, _own_columns(design)[[0, -1]])
    return _shift_within(partial[np.ix_(inner, inner)], design.cases)


def _shift_within(covariance: np.ndarray, cases: float) -> float:
    """By how many standard errors the slope of the last column on the one before moves, given the others."""
    (xx, xy), (_, yy) = covariance[-2:, -2:]
    new_xx, new_xy = _without(covariance, np.arange(len(covariance) - 2))[-2, -2:]
    if xx < 1e-7:
        return 0.0
    if new_xx < 1e-7:  # the others fix the exposure
        return math.inf
    return abs(new_xy / new_xx - xy / xx) / math.sqrt(max(yy - xy**2 / xx, 1e-12) / xx / cases)
