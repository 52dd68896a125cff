"""Everything that a user has chosen, as one value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cgapp.checks import check_fields
from cgapp.choices.aside import Aside
from cgapp.effects import Question
from cgapp.graph import Arrows, Constraints, as_arrows
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, silent

if TYPE_CHECKING:
    from cgapp.data import Dataset
    from cgapp.search import Ranking


@dataclass(frozen=True)
class Settings:
    """How to search. The fields are the keyword arguments of `cgapp.learn`."""

    method: str = "auto"
    top: int = 20
    seed: int = 0
    restarts: int | None = None
    start: Arrows | None = None
    effort: float = 1.0

    def __post_init__(self) -> None:
        check_fields(self)
        if self.start is not None:
            object.__setattr__(self, "start", as_arrows(self.start))


@dataclass(frozen=True)
class Analysis:
    """A table with its prior, constraints and search settings: all that a saved file holds.

    `positions` are the places that the user gave to nodes, in pixels with y downwards; `named` are the networks
    that the user has kept under a label; `aside` are the choices that do not apply just now. Change one with
    `carry_over`. Under a frozen prior, `data` is the table in that prior's encoding. Without `rules`, the tiers
    are the table's own. `question` is the effect that the user asks about, if any.
    """

    data: Dataset
    prior: Prior = field(default_factory=Prior)
    rules: Constraints = None  # type: ignore[assignment]
    settings: Settings = field(default_factory=Settings)
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    named: Mapping[str, Arrows] = field(default_factory=dict)
    aside: Aside = field(default_factory=Aside)
    question: Question | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior", Prior() if self.prior is None else self.prior)
        object.__setattr__(self, "rules", self._first_rules() if self.rules is None else self.rules)
        check_fields(self)
        object.__setattr__(self, "data", aligned(self.data, self.prior))

    def _first_rules(self) -> Constraints:
        return Constraints(tiers=getattr(self.data, "tiers", ()))  # `check_fields` refuses what is no table

    def learn(self, *, progress: Progress = silent) -> Ranking:
        """The ranking that these choices give."""
        from cgapp.search import learn

        return learn(self.data, self.prior, self.rules, **vars(self.settings), progress=progress)
