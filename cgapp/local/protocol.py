"""All that a fitted network needs of each variable."""

from typing import Protocol

import numpy as np
import pandas as pd

from cgapp.local.logit import LogOdds
from cgapp.local.ways_back import WaysBack
from cgapp.prior import Regression, Table


class LocalDistribution(Protocol):
    """One variable's posterior given its parents.

    Rows come in the engine's order of variables: `codes` as int16 [discrete, row], and `values` on the model's scale as
    [continuous, row]. The methods work on the stretch of them from row `start`, so that threads can share them.
    """

    def add_log_density(self, codes: np.ndarray, values: np.ndarray, start: int, total: np.ndarray) -> None:
        """Add to each entry of `total` the posterior predictive log density of that row's child given its parents."""

    def draw(self, codes: np.ndarray, values: np.ndarray, start: int, rows: int, random: np.random.Generator) -> None:
        """Fill in the child of so many rows from their parents, with plug-in parameters."""

    def summary(self, level: float, units: WaysBack, positions: np.ndarray | None = None) -> pd.DataFrame:
        """A line for each parameter, with its credible interval after and before the data."""

    def curves(self, units: WaysBack, position: int, term: int, points: int = 200) -> pd.DataFrame:
        """The prior and posterior density of one parameter, as the columns value, prior and posterior."""

    def plug_in(self) -> Table | Regression | LogOdds:
        """The estimates; but for a logit's, in the form that a prior network takes."""
