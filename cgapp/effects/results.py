"""What `effect` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import pandas as pd

from cgapp.effects.mixing import UNKNOWN, Estimate
from cgapp.effects.order import Order
from cgapp.effects.question import Question
from cgapp.graph import Arrows
from cgapp.words import answers
from cgapp.words.answers import Asked, Cautions


class Status(StrEnum):
    """Whether a question has an answer, and if not, why."""

    ANSWERED = "answered"
    OPEN = "depends on the order"
    OUTCOME_FIRST = "the outcome comes first"
    NO_PATH = "the rules allow no path"
    INSEPARABLE = "the rows cannot tell"


@dataclass(frozen=True, eq=False)
class Effect:
    """The total effect of an exposure on an outcome: a difference of means in its own units, or of risks.

    Attributes:
        question: With its defaults filled in.
        estimate, lower, upper: NaN unless `status` is "answered". Where the answer depends on the order, the estimate
            is NaN and the interval spans those of all the orders that were tried.
        without_adjustment: The plain comparison on the same rows.
        adjustment: For each variable, the weight of the regressions that adjust for it.
        means: The outcome's average, or its risk, with all rows at the exposure's first value and at its second.
        ratio: That of the two risks; None for a measurement.
        order: What the rules say of the other variables.
        undecided: The variables whose place the rules leave open, and that would be adjusted for if they came first.
        if_before, if_after: The answers if all of those come before the exposure, and if all come after it.
        asks: Those of them whose place changes the answer, each with how far it alone can move the estimate.
        hidden_confounder: How strong one would have to be to take the estimate to zero, and to take the nearer end of
            the interval there. E-values for a risk, and otherwise robustness values.
        rows, left_out: How many rows were used, and how many of the table's were not. `extent` says the first in words.
        arrows, reversible: The best network, and those of its arrows whose direction the data do not settle.
    """

    question: Question
    status: Status
    order: Order = field(repr=False)
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    without_adjustment: Estimate = UNKNOWN
    adjustment: Mapping[str, float] = field(default_factory=dict)
    means: tuple[float, float] | None = None
    ratio: Estimate | None = None
    undecided: tuple[str, ...] = ()
    if_before: Estimate | None = None
    if_after: Estimate | None = None
    asks: Mapping[str, float] = field(default_factory=dict)
    hidden_confounder: tuple[float, float] | None = None
    cautions: Cautions = field(default=Cautions(), repr=False)
    rows: int = 0
    left_out: int = 0
    extent: str = field(default="", repr=False)
    unit: str = field(default="", repr=False)
    arrows: Arrows = field(default=(), repr=False)
    reversible: Arrows = field(default=(), repr=False)

    @property
    def unadjusted(self) -> float:
        """The estimate with nothing adjusted for."""
        return self.without_adjustment.estimate

    @property
    def adjusted_for(self) -> tuple[str, ...]:
        """The variables that most of the regressions adjust for."""
        return tuple(name for name, share in self.adjustment.items() if share > 0.5 + 1e-9)

    @property
    def is_risk(self) -> bool:
        return self.question.outcome_level is not None

    @property
    def asked(self) -> Asked:
        """The question as `words.answers` takes it."""
        question = self.question
        compare = None if question.compare is None else (question.compare[0], question.compare[1])
        return Asked(question.exposure, question.outcome, compare, question.outcome_level, question.level, self.unit)

    @property
    def sentence(self) -> str:
        """The answer, or why there is none. Names and levels are as they are, unescaped."""
        if self.status == Status.ANSWERED:
            ends = self.estimate, self.lower, self.upper
            return answers.answered(
                self.asked, ends, self.adjusted_for, self.undecided, self.extent, is_stated=self.order.is_stated
            )
        if self.status == Status.OPEN:
            assert self.if_before and self.if_after
            return answers.depends(self.asked, list(self.asks), len(self.undecided), self.if_before, self.if_after)
        if self.status == Status.INSEPARABLE:
            return answers.inseparable(self.asked, self.adjusted_for, self.cautions)
        return answers.ruled_out(self.asked, outcome_first=self.status == Status.OUTCOME_FIRST)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt this answer."""
        return tuple(answers.warnings(self.asked, self.cautions)) if self.status == Status.ANSWERED else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What else a reader of the sentence should know."""
        notes = [answers.risks(self.asked, self.means, self.ratio)] if self.means and self.ratio else []
        if self.status == Status.ANSWERED and self.if_before and self.if_after:
            notes.append(answers.either_order(self.asked, self.undecided, self.if_before, self.if_after))
        if self.status in (Status.ANSWERED, Status.OPEN):
            notes += [answers.exposure_first(self.asked)] * (self.status == Status.OPEN and not self.order.is_stated)
            notes += answers.remarks(self.asked, self.cautions, self.left_out)
        return tuple(notes)

    @property
    def robustness(self) -> str:
        """`hidden_confounder` in words; empty without an answer."""
        if self.hidden_confounder is None:
            return ""
        return answers.hidden_confounder(self.asked, *self.hidden_confounder, is_clear=self.lower * self.upper > 0)

    @property
    def assumption(self) -> str:
        """What every such answer rests on, in one line."""
        return answers.assumption(self.asked)

    @property
    def verdict(self) -> str:
        """The sentence with its warnings and notes."""
        return " ".join([self.sentence, *self.warnings, *self.notes])

    def table(self) -> pd.DataFrame:
        """The answer or the two answers, and the unadjusted comparison."""
        lines = {"Adjusted": Estimate(self.estimate, self.lower, self.upper)}
        if self.status == Status.OPEN and self.if_before and self.if_after:
            lines = {"If before": self.if_before, "If after": self.if_after}
        lines["Unadjusted"] = self.without_adjustment
        return pd.DataFrame([(label, *ends) for label, ends in lines.items()], columns=["answer", *Estimate._fields])
