"""What the user rules in or out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

import numpy as np
import pandas as pd

from cgapp.checks import check_whole
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph.arrows import Arrow, Arrows, as_arrows, check_names, checked_arrows, logit_arrows, refuse_cycles
from cgapp.graph.space import Space, engine_order, reachable
from cgapp.words import spelled


class Status(StrEnum):
    """What the rules and the model make of one arrow."""

    ALLOWED = "allowed"
    REQUIRED = "required"
    FORBIDDEN = "forbidden"
    BACKWARDS = "backwards in time"
    UNEXAMINABLE = "cannot be examined"
    CONTINUOUS_TO_DISCRETE = "continuous to discrete"
    IMPLIED = "excluded by the other rules"


class Forms(Protocol):
    """What the rules ask of a `Prior`. Where they are given None, they assume the default one."""

    @property
    def regression(self) -> str: ...


@dataclass(frozen=True)
class Constraints:
    """Rules that every network must keep. Rules that contradict each other are refused when made.

    A link between a category and a measurement points to the measurement, unless the rules exclude that direction: by
    tiers, a ban or a required arrow. Under Bøttcher's model (`Prior(regression="separate")`), tiers and bans do not
    turn a link round, and such a pair cannot be examined.

    Attributes:
        forbidden: Arrows that no network has. The reverse arrow stays possible unless it is listed too.
        required: Arrows that every network has.
        tiers: Groups of variables in time order; no arrow leads to an earlier group. Unlisted variables are free.
        max_parents: The most parents of any variable; None sets no limit.
        any_direction: Whether any measurement may be a parent of any category, as far as the other rules allow.

    >>> Constraints(forbidden=[("sex", "drug"), ("drug", "sex")], tiers=[["w1"], ["w2"]]).tiers
    (('w1',), ('w2',))
    """

    forbidden: Sequence[Arrow] = ()
    required: Sequence[Arrow] = ()
    tiers: Sequence[Sequence[str]] = ()
    max_parents: int | None = None
    any_direction: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "forbidden", as_arrows(self.forbidden))
        object.__setattr__(self, "required", as_arrows(self.required))
        if not isinstance(self.tiers, Iterable) or any(
            isinstance(tier, str) or not isinstance(tier, Iterable) for tier in self.tiers
        ):
            raise InputError("Give tiers as lists of variables in time order, such as [['w1'], ['w2']].")
        object.__setattr__(self, "tiers", tuple(tuple(dict.fromkeys(map(str, tier))) for tier in self.tiers))
        if self.max_parents is not None:
            check_whole(self.max_parents, "The parent limit", 0)
            object.__setattr__(self, "max_parents", int(self.max_parents))
        if not isinstance(self.any_direction, bool | np.bool_):
            raise InputError(f"any_direction is {self.any_direction!r}. Give True or False.")
        object.__setattr__(self, "any_direction", bool(self.any_direction))
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        listed = Counter(name for tier in self.tiers for name in tier)
        if twice := [name for name, count in listed.items() if count > 1]:
            raise InputError(f"{', '.join(twice)}: in more than one tier. Put each variable in one tier, or in none.")
        if both := sorted(set(self.required) & set(self.forbidden)):
            raise InputError(f"{spelled(both)}: both required and forbidden. Drop one of the two rules.")
        if backwards := [arrow for arrow in self.required if _goes_back(self.tier_of, arrow)]:
            raise InputError(
                f"{spelled(backwards)}: required, but from a later tier to an earlier one. "
                "Drop the required arrow, or change the tiers."
            )
        refuse_cycles(self.required)
        for child, count in Counter(child for _, child in self.required).items():
            if self.max_parents is not None and count > self.max_parents:
                raise InputError(
                    f"{spelled(arrow for arrow in self.required if arrow[1] == child)}: required, but the parent "
                    f"limit is {self.max_parents}. Raise the limit to {count}, or require fewer arrows."
                )

    @property
    def tier_of(self) -> dict[str, int]:
        """The index of each listed variable's tier."""
        return {name: rank for rank, tier in enumerate(self.tiers) for name in tier}

    def untiered(self, data: Dataset) -> tuple[str, ...]:
        """The variables that are in no tier."""
        listed = self.tier_of
        return tuple(name for name in data.variables if name not in listed)

    def with_tier(self, tier: int | None, names: Iterable[str]) -> "Constraints":
        """The rules with `names` moved to the tier of that index, or to none.

        An index before the first tier or past the last starts a new one there. A tier that is left empty goes.

        >>> Constraints(tiers=[["age", "dose"], ["died"]]).with_tier(-1, ["age"]).tiers
        (('age',), ('dose',), ('died',))
        """
        moved = list(names)
        tiers = [[], *([name for name in group if name not in moved] for group in self.tiers), []]
        if tier is not None:
            tiers[min(max(tier + 1, 0), len(tiers) - 1)] += moved
        return replace(self, tiers=[group for group in tiers if group])

    def with_outcome(self, data: Dataset, outcome: str) -> "Constraints":
        """The rules under which `outcome` comes after all other variables, with no other order added.

        It gets the last tier. Without tiers so far, the others share the first. Otherwise those that are in no tier
        stay free, and only the arrows from `outcome` to them are forbidden.
        """
        check_names(data, [outcome])
        others = self.with_tier(None, [outcome])
        free = [name for name in others.untiered(data) if name != outcome]
        if not others.tiers:
            return replace(others, tiers=[tier for tier in (free, [outcome]) if tier])
        banned = [*self.forbidden, *((outcome, name) for name in free)]
        return replace(others, tiers=[*others.tiers, [outcome]], forbidden=banned)

    def check(self, data: Dataset) -> None:
        """Refuse rules that name variables which this table does not have."""
        check_names(data, (name for group in (*self.forbidden, *self.tiers) for name in group))
        checked_arrows(data, self.required)

    def _permitted(self, names: Sequence[str]) -> np.ndarray:
        """The arrows that are not forbidden, backwards in time or against required ones, whatever the types."""
        tier_of = self.tier_of
        tier = np.array([tier_of.get(name, np.nan) for name in names])
        backwards = (tier[:, None] > tier) | reachable(_matrix(names, self.required)).T
        return ~(backwards | _matrix(names, self.forbidden) | np.eye(len(names), dtype=bool))

    def _excluded_by_type(self, data: Dataset, prior: Forms | None) -> tuple[np.ndarray, np.ndarray]:
        """[measurement, category]: the arrows that only the types exclude; and whether the rules allow the reverse."""
        names, discrete = engine_order(data), len(data.discrete)
        permitted = self._permitted(names)
        reverse = permitted[:discrete, discrete:].T
        asked = _matrix(names, self.required)[discrete:, :discrete] | self.any_direction
        papers_model = prior is not None and prior.regression == "separate"
        return permitted[discrete:, :discrete] & ~asked & (reverse | papers_model), reverse

    def space(self, data: Dataset, prior: Forms | None = None) -> Space:
        """The rules by index, with all that follows from them."""
        self.check(data)
        names, discrete = engine_order(data), len(data.discrete)
        limit = len(names) - 1 if self.max_parents is None else min(self.max_parents, len(names) - 1)
        required = _matrix(names, self.required)
        allowed = self._permitted(names)
        allowed[discrete:, :discrete] &= ~self._excluded_by_type(data, prior)[0]
        allowed &= required | (required.sum(axis=0) < limit)
        return Space(names, discrete, allowed, required, limit)

    def allowed(self, data: Dataset, prior: Forms | None = None) -> pd.DataFrame:
        """Which arrows a network may have: rows are parents, columns children."""
        space = self.space(data, prior)
        return by_name(data, space, space.allowed)

    def statuses(self, data: Dataset, arrows: Iterable[Arrow], prior: Forms | None = None) -> dict[Arrow, Status]:
        """Whether each arrow is allowed, and if not, why."""
        space, tier, arrows = self.space(data, prior), self.tier_of, list(arrows)
        check_names(data, (name for arrow in arrows for name in arrow))
        stated = dict.fromkeys(self.unexaminable(data, prior), Status.UNEXAMINABLE)
        stated |= dict.fromkeys(self.forbidden, Status.FORBIDDEN) | dict.fromkeys(self.required, Status.REQUIRED)

        by_type = self._excluded_by_type(data, prior)[0]

        def implied(parent: str, child: str) -> Status:
            if space.allowed[space.index[parent], space.index[child]]:
                return Status.ALLOWED
            if _goes_back(tier, (parent, child)):
                return Status.BACKWARDS
            typed = logit_arrows(data, [(parent, child)])
            if typed and by_type[space.index[parent] - space.discrete, space.index[child]]:
                return Status.CONTINUOUS_TO_DISCRETE
            return Status.IMPLIED

        return {arrow: stated.get(arrow) or implied(*arrow) for arrow in arrows}

    def unexaminable(self, data: Dataset, prior: Forms | None = None) -> Arrows:
        """The (continuous, discrete) pairs that the rules leave only a direction that Bøttcher's model does not have.

        No network links such a pair, and that says nothing about whether the two are related.
        """
        self.check(data)
        names, discrete = engine_order(data), len(data.discrete)
        by_type, reverse = self._excluded_by_type(data, prior)
        return tuple((names[discrete + measure], names[factor]) for measure, factor in np.argwhere(by_type & ~reverse))

    def assumed(self, data: Dataset, arrows: Iterable[Arrow]) -> Arrows:
        """Those of `arrows` that lead from a category to a measurement only because of the two variables' types."""
        turned = logit_arrows(data, (arrow[::-1] for arrow in arrows if arrow not in self.required))
        statuses = self.statuses(data, turned)
        return tuple(arrow[::-1] for arrow in turned if statuses[arrow] == Status.CONTINUOUS_TO_DISCRETE)


def _goes_back(tier: dict[str, int], arrow: Arrow) -> bool:
    return arrow[0] in tier and arrow[1] in tier and tier[arrow[0]] > tier[arrow[1]]


def _matrix(names: Sequence[str], arrows: Iterable[Arrow]) -> np.ndarray:
    index = {name: position for position, name in enumerate(names)}
    matrix = np.zeros((len(names), len(names)), bool)
    for parent, child in arrows:
        matrix[index[parent], index[child]] = True
    return matrix


def by_name(data: Dataset, space: Space, matrix: np.ndarray) -> pd.DataFrame:
    """A [parent, child] matrix as a table, in the order of the file's columns."""
    order = [space.index[name] for name in data.variables]
    names = pd.Index(data.variables)
    return pd.DataFrame(matrix[np.ix_(order, order)], index=names.rename("parent"), columns=names.rename("child"))
