"""What predictions and what-if questions return."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from cgapp.graph import Arrows
from cgapp.local.ways_back import Inverse, WayBack
from cgapp.model.conditioning import SD, VALUE, WEIGHT
from cgapp.model.mixtures import Mixtures
from cgapp.words import forms

MOSTLY = 0.5
"""An answer is flagged as resting on the prior where the share is above this."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """Predictions of one variable, and how far each can be trusted.

    Attributes:
        table: What `predict` returns.
        prior_share: For each row, the probability that the variable's discrete parents are in a configuration that no
            fitted row has, where only the prior speaks.
        unseen_share: The same for any of the variables that the answer passes through.
        error: The standard error from sampling, of the mean or of the least certain probability; 0 where exact.
        flags: A line for each cell that could not be read or lies far outside the data: its `row` from 0, its
            `column`, the `cell` as text, and the `problem`.
    """

    table: pd.DataFrame
    prior_share: np.ndarray
    unseen_share: np.ndarray
    error: np.ndarray
    flags: pd.DataFrame

    @property
    def prior_only(self) -> np.ndarray:
        """Which rows rest on the prior."""
        return self.prior_share > MOSTLY


@dataclass(frozen=True, eq=False)
class Answer:
    """The distribution of one variable, in its own units. The attributes are as in `Forecast`."""

    prior_share: float
    unseen_share: float
    error: float

    @property
    def prior_only(self) -> bool:
        return self.prior_share > MOSTLY

    @property
    def partly_prior(self) -> bool:
        return self.unseen_share > MOSTLY

    @property
    def exact(self) -> bool:
        return self.error == 0


@dataclass(frozen=True, eq=False)
class DiscreteAnswer(Answer):
    """The probability of each level."""

    probabilities: pd.Series


@dataclass(frozen=True, eq=False)
class ContinuousAnswer(Answer):
    """The mean, the standard deviation and a central interval."""

    mean: float
    sd: float
    lower: float
    upper: float
    _mixture: Mixtures = field(repr=False)
    _way_back: WayBack = field(repr=False)

    @property
    def whole(self) -> bool:
        """Whether the variable takes whole numbers only."""
        return self._way_back.support.whole

    @property
    def smooth(self) -> bool:
        """Whether it is made of bell curves on the model's scale, and has none of the column's own heaps and gaps."""
        return isinstance(self._way_back, Inverse) and not self.whole

    def cdf(self, x: np.ndarray) -> np.ndarray:
        """The probability of a value up to each of `x`, with plug-in parameters."""
        parts = self._mixture.parts
        weights, means, sds = (np.ascontiguousarray(parts[:, column]) for column in (WEIGHT, VALUE, SD))
        return np.array([(weights * special.ndtr((y - means) / sds)).sum() for y in self._way_back.threshold(x)])

    def span(self) -> tuple[float, float]:
        """A range that holds nearly all of the distribution, for drawing it."""
        parts = self._mixture.parts
        mean = np.average(parts[:, VALUE], weights=parts[:, WEIGHT])
        sd = np.sqrt(np.average(parts[:, SD] ** 2 + (parts[:, VALUE] - mean) ** 2, weights=parts[:, WEIGHT]))
        low, high = self._way_back([mean - 3.3 * sd, mean + 3.3 * sd])
        return float(low), float(high)


@dataclass(frozen=True, eq=False)
class WhatIf(Mapping[str, DiscreteAnswer | ContinuousAnswer]):
    """An answer for each variable, by name.

    Attributes:
        reversible: Arrows at an intervened variable that point the other way in an equivalent network. That network
            states the same independences, and would answer differently.
        assumed: Arrows from a category to a measurement that the answers depend on, and that have that direction only
            because the rules do not say which of the two comes first.
    """

    answers: Mapping[str, DiscreteAnswer | ContinuousAnswer]
    reversible: Arrows
    assumed: Arrows

    @property
    def verdict(self) -> str:
        """What `assumed` and `reversible` mean for the answers, in plain words; empty if there are none."""
        return forms.of_intervention(self.assumed, self.reversible)

    def __getitem__(self, name: str) -> DiscreteAnswer | ContinuousAnswer:
        return self.answers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.answers)

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def exact(self) -> bool:
        """Whether no answer needed sampling."""
        return all(answer.exact for answer in self.values())

    def table(self) -> pd.DataFrame:
        """A line for each continuous variable, and for each level of a discrete one."""
        lines: list[dict[str, Any]] = []
        notes = ["error", "prior_only", "partly_prior"]
        for name, answer in self.items():
            shared = {"variable": name} | {key: getattr(answer, key) for key in notes}
            if isinstance(answer, DiscreteAnswer):
                lines += [shared | {"level": level, "probability": p} for level, p in answer.probabilities.items()]
            else:
                lines.append(shared | {key: getattr(answer, key) for key in ("mean", "sd", "lower", "upper")})
        columns = ["variable", "level", "probability", "mean", "sd", "lower", "upper", *notes]
        return pd.DataFrame(lines, columns=columns)
