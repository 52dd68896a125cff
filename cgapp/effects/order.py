"""What the rules say of each variable's place before or after the exposure. The variables' types have no say."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.effects.question import Question
from cgapp.errors import InputError
from cgapp.graph import Constraints
from cgapp.graph.space import reachable


class Order(NamedTuple):
    """The other variables, by whether the exposure cannot affect them, comes before them, or may do either.

    Attributes:
        outcome_first: The rules put the outcome before the exposure.
        has_path: They allow some path of arrows from the exposure to the outcome.
        is_stated: They put the exposure before the outcome. Otherwise only the question does.
    """

    before: frozenset[str]
    after: frozenset[str]
    open: frozenset[str]
    outcome_first: bool
    has_path: bool
    is_stated: bool


def order_around(data: Dataset, question: Question, rules: Constraints) -> Order:
    """The order that follows from tiers, required arrows and bans, once the exposure is before the outcome."""
    space = replace(rules, any_direction=True).space(data)
    exposure, outcome, tier_of = space.index[question.exposure], space.index[question.outcome], rules.tier_of
    tier = np.array([tier_of.get(name, np.nan) for name in space.names])
    precedes = reachable((tier[:, None] < tier) | space.required)
    # A variable in no tier must not open a way back in time.
    downstream = reachable(space.allowed & ~precedes[:, exposure])
    after = precedes[exposure] | precedes[outcome]
    before = ~downstream[exposure] & ~after

    def named(mask: np.ndarray) -> frozenset[str]:
        return frozenset(space.names[node] for node in np.flatnonzero(mask) if node not in (exposure, outcome))

    return Order(
        named(before),
        named(after),
        named(~before & ~after),
        outcome_first=bool(precedes[outcome, exposure]),
        has_path=bool(downstream[exposure, outcome]),
        is_stated=bool(precedes[exposure, outcome] or not reachable(space.allowed)[outcome, exposure]),
    )


@checked
def placed_around(
    rules: Constraints, exposure: str, outcome: str, *, before: Iterable[str] = (), after: Iterable[str] = ()
) -> Constraints:
    """The rules with tiers that put some variables `before` the exposure, and some `after` it with the outcome.

    Variables that have tiers keep their order among themselves.

    >>> placed_around(Constraints(), "dose", "died", before=["age"], after=["rash"]).tiers
    (('age',), ('dose',), ('rash', 'died'))
    """
    earlier, later = _names(before), list(dict.fromkeys([*_names(after), outcome]))
    if twice := [name for name in earlier if name in later] + [exposure] * (exposure in (*earlier, *later)):
        raise InputError(f"{twice[0]} cannot come both before and after {exposure}. Give it one place.")
    # Places are numbers, so that a tier can go between two others.
    place: dict[str, float] = dict(rules.tier_of)
    last = max((name for name in earlier if name in place), key=place.__getitem__, default=None)
    first = min((name for name in later if name in place), key=place.__getitem__, default=None)
    low, high = -1 if last is None else place[last], len(rules.tiers) if first is None else place[first]
    if exposure not in place:
        beside = high - 1 if last is None else low + 1
        place[exposure] = (low + high) / 2 if high - low <= 1 else beside
    own = place[exposure]
    if not low <= own <= high:
        names = (first, last) if low > high else (exposure, last) if low > own else (first, exposure)
        raise InputError(f"The tiers put {names[0]} before {names[1]}. Change the tiers first, or reply otherwise.")
    for names_on_side, side in ((earlier, -1), (later, 1)):
        place |= {name: own + side / 4 for name in names_on_side if place.get(name) == own}
        nearest = min(
            (at for at in place.values() if side * (at - own) > 0), key=lambda at: abs(at - own), default=None
        )
        place |= {name: own + side / 4 if nearest is None else nearest for name in names_on_side if name not in place}
    return replace(rules, tiers=[[name for name in place if place[name] == at] for at in sorted(set(place.values()))])


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
