"""The marginal likelihood of a family. `protocol.LocalScore` says what a search may ask."""

from cgapp.data import Dataset
from cgapp.prior import Prior
from cgapp.scoring.protocol import LocalScore
from cgapp.scoring.scorer import ConditionalGaussianScore


def local_score(data: Dataset, prior: Prior) -> LocalScore:
    """The score of a table that is `aligned` with a prior whose sizes are numbers. The DAG prior has no part in it."""
    return ConditionalGaussianScore(data, prior)
