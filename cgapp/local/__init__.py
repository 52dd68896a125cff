"""The distribution of one variable given its parents. `protocol.LocalDistribution` says what a model may ask of one."""

from collections.abc import Sequence

from cgapp.data import Dataset
from cgapp.local.additive import AdditiveRegression
from cgapp.local.logit import Logit, LogOdds
from cgapp.local.protocol import LocalDistribution
from cgapp.local.regressions import Regressions
from cgapp.local.tables import ProbabilityTable
from cgapp.prior import Prior
from cgapp.scoring.scorer import FamilyScore

__all__ = [
    "AdditiveRegression",
    "Local",
    "LocalDistribution",
    "LogOdds",
    "Logit",
    "ProbabilityTable",
    "Regressions",
    "additive_probability",
    "fit_local",
]

Local = ProbabilityTable | Logit | Regressions | AdditiveRegression


def fit_local(data: Dataset, prior: Prior, child: str, parents: Sequence[str]) -> Local:
    """The posterior of one family in its more probable form, from a table that is `aligned` with a sized prior."""
    factors = tuple(sorted(name for name in parents if name in data.levels))
    regressors = tuple(sorted(name for name in parents if name not in data.levels))
    family = data, prior, child, factors, regressors
    if child in data.levels and regressors:
        logit = Logit(*family)
        _ = logit.posterior  # one that is too large is refused now
        return logit
    if child in data.levels:
        return ProbabilityTable.fitted(*family)
    if factors and additive_probability(data, prior, child, parents) > 0.5:
        return AdditiveRegression(*family)
    return Regressions.fitted(*family)


def additive_probability(data: Dataset, prior: Prior, child: str, parents: Sequence[str]) -> float:
    """The posterior probability that a measurement with discrete parents has the additive form."""
    if prior.regression != "either":
        return float(prior.regression == "additive")
    score = FamilyScore(data, prior, None)
    index = score.table.index
    return score.form_probabilities(index[child], tuple(sorted(index[name] for name in parents)))["additive"]
