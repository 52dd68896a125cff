"""The marginal likelihood of a family. `protocol.LocalScore` says what a search may ask."""

import numpy as np

from cgapp.data import Dataset
from cgapp.prior import Prior
from cgapp.scoring.protocol import LocalScore
from cgapp.scoring.scorer import FamilyScore


def local_score(data: Dataset, prior: Prior, allowed: np.ndarray | None = None) -> LocalScore:
    """The score of a table that is `aligned` with a prior whose sizes are numbers. The DAG prior has no part in it.

    `allowed` is [parent, child]. It changes no score, but only the logits that it allows are among the `neighbours`.
    """
    return FamilyScore(data, prior, allowed)
