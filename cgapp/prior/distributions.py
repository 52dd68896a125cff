"""One node's distribution in the prior network (Bøttcher §3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cgapp.errors import InputError


def _numbers(values: Any, dimensions: int, what: str) -> np.ndarray:
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if array.ndim != dimensions or not np.isfinite(array).all():
        raise InputError(f"The prior network's {what} must be a complete table of finite numbers. Fill in every cell.")
    return array


def _nested(array: np.ndarray) -> tuple:
    return tuple(map(tuple, array.tolist()))


@dataclass(frozen=True)
class Table:
    """A discrete node's probabilities, as [configuration][level].

    Configurations run over the levels of `parents` (sorted by name), the last parent changing fastest.
    """

    parents: tuple[str, ...]
    probabilities: Any

    def __post_init__(self) -> None:
        probabilities = _numbers(self.probabilities, 2, "probabilities")
        if (probabilities <= 0).any():
            raise InputError("A prior probability is zero or less, which no data could correct. Give a small one.")
        if (wrong := np.abs(probabilities.sum(axis=1) - 1) > 1e-6).any():
            total = probabilities[wrong][0].sum()
            raise InputError(f"Prior probabilities add up to {total:.6g}. Make each row add up to 1.")
        object.__setattr__(self, "parents", tuple(self.parents))
        object.__setattr__(self, "probabilities", _nested(probabilities))

    @property
    def family(self) -> tuple[str, ...]:
        """All parents, sorted by name."""
        return tuple(sorted(self.parents))


@dataclass(frozen=True)
class Regression:
    """A continuous node's regression on its continuous parents, in each configuration of its discrete ones.

    `intercepts` and `variances` are [configuration] and `slopes` [configuration][regressor], on the model's scale
    (after a column's transform). Configurations are ordered as in `Table`.
    """

    parents: tuple[str, ...]
    regressors: tuple[str, ...]
    intercepts: Any
    slopes: Any
    variances: Any

    def __post_init__(self) -> None:
        intercepts = _numbers(self.intercepts, 1, "intercepts")
        slopes = _numbers(self.slopes, 2, "slopes")
        variances = _numbers(self.variances, 1, "variances")
        if slopes.shape != (len(intercepts), len(self.regressors)) or len(variances) != len(intercepts):
            raise InputError("Give one intercept, one variance and one slope per regressor for each configuration.")
        if (variances <= 0).any():
            raise InputError("A prior variance is zero or less. Give a positive one.")
        object.__setattr__(self, "parents", tuple(self.parents))
        object.__setattr__(self, "regressors", tuple(self.regressors))
        object.__setattr__(self, "intercepts", tuple(intercepts.tolist()))
        object.__setattr__(self, "slopes", _nested(slopes))
        object.__setattr__(self, "variances", tuple(variances.tolist()))

    @property
    def family(self) -> tuple[str, ...]:
        """All parents, sorted by name."""
        return tuple(sorted(self.parents + self.regressors))
