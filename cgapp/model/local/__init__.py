"""The distribution of one variable given its parents. `protocol.LocalDistribution` says what a model may ask of one."""

from collections.abc import Sequence

from cgapp.data import Dataset
from cgapp.model.local.protocol import LocalDistribution
from cgapp.model.local.regressions import Regressions
from cgapp.model.local.tables import ProbabilityTable
from cgapp.prior import Prior

__all__ = ["LocalDistribution", "ProbabilityTable", "Regressions", "fit_local"]


def fit_local(data: Dataset, prior: Prior, child: str, parents: Sequence[str]) -> ProbabilityTable | Regressions:
    """The posterior of one family, from a table that is `aligned` with a prior whose sizes are numbers."""
    form = ProbabilityTable if child in data.levels else Regressions
    return form.fitted(data, prior, child, parents)
