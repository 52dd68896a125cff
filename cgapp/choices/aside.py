"""Choices that do not apply just now, and wait until they do."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cgapp import words
from cgapp.data import Encoding
from cgapp.effects import Question
from cgapp.graph import Arrow
from cgapp.prior import Regression, Table

Tiers = tuple[tuple[str, ...], ...]

_ROLES = {
    "prior": "the prior arrow {arrow}",
    "belief": "the belief in {arrow}",
    "forbidden": "the ban on {arrow}",
    "required": "the required arrow {arrow}",
    "start": "the starting arrow {arrow}",
    "named": "the arrow {arrow} of “{detail}”",
}


class ArrowChoice(NamedTuple):
    """One choice about one arrow.

    `role` is "prior", "belief", "forbidden", "required", "start" (of the search) or "named". `detail` is a belief's
    probability, or the label of the named network.
    """

    role: str
    arrow: Arrow
    detail: Any = None

    def __str__(self) -> str:
        return _ROLES[self.role].format(arrow=words.arrow(self.arrow), detail=self.detail)


class TypedParameters(NamedTuple):
    """A node's own distribution in the prior network, with the levels and transforms of its family at the time."""

    name: str
    distribution: Table | Regression
    encoding: Encoding

    def __str__(self) -> str:
        return f"your parameters for {self.name}"


@dataclass(frozen=True)
class Aside:
    """What an analysis remembers without using it.

    `tiers` are the time tiers with the absent variables still in their places; empty if none of theirs is absent.
    """

    arrows: tuple[ArrowChoice, ...] = ()
    tiers: Tiers = ()
    parameters: tuple[TypedParameters, ...] = ()
    question: Question | None = None

    def in_words(self, variables: tuple[str, ...]) -> list[str]:
        """A phrase for each choice, given the variables in use."""
        absent = [f"the tier of {name}" for tier in self.tiers for name in tier if name not in variables]
        asked = [f"the question of {self.question}"] if self.question else []
        return [*absent, *map(str, self.arrows), *map(str, self.parameters), *asked]
