"""Random parameters for drawing gaps, so that completions differ by as much as the rows leave open."""

import numpy as np

from cgapp.local import AdditiveRegression, ProbabilityTable, Regressions
from cgapp.local.predictive import MEAN, REGRESSORS, VARIANCE
from cgapp.local.tables import LOG_PROBABILITIES

_POOLED_ROWS = 2.0
"""Each configuration's variance borrows so many rows from the family's pooled one. Without them a thin configuration
would draw its own gaps exactly onto its line, and the score would take that for a link."""


def drawn_records(
    family: ProbabilityTable | Regressions | AdditiveRegression, random: np.random.Generator
) -> np.ndarray:
    """The family's `records`, with a draw from the posterior in place of its plug-in parameters."""
    records, listed = family.records.copy(), len(family.rows)
    if isinstance(family, ProbabilityTable):
        alpha = family.posterior.alpha
        # Log gamma variates, in a way that does not underflow for a small α.
        logs = np.log(random.gamma(alpha + 1)) + np.log1p(-random.random(alpha.shape)) / np.maximum(alpha, 0.1)
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        records[:listed, LOG_PROBABILITIES : LOG_PROBABILITIES + alpha.shape[1]] = logs
        return records
    belief, columns = family.posterior, family.posterior.slopes.shape[1]
    free = np.maximum(family.rows - columns - 1, 0)
    pooled = belief.phi[free > 0].sum() / free.sum() if free.any() else family.spread[-1] ** 2
    variances = (belief.phi + _POOLED_ROWS * pooled) / random.chisquare(free + _POOLED_ROWS + 2)
    records[:listed, VARIANCE] = variances
    records[:listed, MEAN] += np.sqrt(variances / np.maximum(belief.nu, 1)) * random.standard_normal(listed)
    noise = np.einsum("qij,qi->qj", belief.whitener, random.standard_normal((listed, columns)))
    # Where a configuration's rows do not fix its slopes, the prior's tails would give absurd values.
    records[:listed, REGRESSORS + columns : REGRESSORS + 2 * columns] += (
        np.sqrt(variances * (free > 0))[:, None] * noise
    )
    return records
