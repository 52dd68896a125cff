"""The size of one arrow in an additive regression or a logit, whose coefficients are not independent."""

from typing import NamedTuple

import numpy as np
from scipy import special

from cgapp.local import AdditiveRegression, Logit
from cgapp.local.conjugate import tails
from cgapp.model.checks import some_rows
from cgapp.model.contrasts import Contrast, Pair
from cgapp.statistics.standard import standard_table

MOST_ROWS = 10_000


class RiskChange(NamedTuple):
    """How the average risk of the level `outcome` changes between two settings of a parent.

    `ends` are the estimate and its interval; so is `odds_ratio`, which only a child with two levels has.
    """

    first: int
    second: int
    outcome: int
    ends: tuple[float, float, float]
    odds_ratio: tuple[float, float, float] | None


def clearest_shift(family: AdditiveRegression, parent: str, level: float, pair: Pair | None = None) -> Contrast:
    """The two levels that differ most once uncertainty is taken off, or `pair`. `reach` is half the interval."""
    belief, own = family.posterior, family.places(parent)
    shifts = np.append(0, belief.slopes[0, own])
    whitened = np.column_stack([np.zeros(belief.slopes.shape[1]), belief.whitener[0][:, own]])
    products = whitened.T @ whitened * (belief.phi / belief.degrees)
    scales = np.sqrt((products.diagonal()[:, None] + products.diagonal() - 2 * products).clip(0))
    sizes, reaches = shifts - shifts[:, None], belief.half_width(scales[None], level)[0]
    clarity = np.where(np.triu(np.ones(sizes.shape, bool), 1), np.abs(sizes) - 2 * reaches, -np.inf)
    first, second = pair or divmod(int(clarity.argmax()), len(shifts))
    middle = belief.mu[0, -1] - shifts[1:] @ belief.mu[0, own] + (shifts[first] + shifts[second]) / 2
    return Contrast(first, second, float(sizes[first, second]), float(reaches[first, second]), float(middle), False)


def clearest_risk(
    family: Logit, parent: str, level: float, step: float, at: tuple[int, ...] | None = None
) -> RiskChange:
    """The clearest change in a level's risk, with the other parents as they are in each row.

    A discrete parent is set to each of its levels. A measurement goes from half a `step` below each row's own value to
    half a step above, and its odds ratio is that at its mean. `at` fixes both settings and the outcome.
    """
    data = some_rows(family.data, MOST_ROWS)
    design, own = family.design(*standard_table(data).encoded_rows(np.arange(data.rows))), family.places(parent)
    if parent in data.levels:
        settings = typical = list(np.eye(len(data.levels[parent]))[:, 1:, None])
    else:
        curve, values = data.encoding.transforms[parent], design[own].copy()
        settings, typical = (
            [curve.forward(curve.inverse(x) + half) for half in (-step / 2, step / 2)]
            for x in (values, values.mean(axis=1, keepdims=True))
        )
    found = []
    for setting in settings:
        design[own] = setting
        found.append(family.average_risks(design, data.weights))
    risks, gradients = (np.array(part) for part in zip(*found, strict=True))
    (means, covariance), z = family.posterior, special.ndtri(tails(level)[1]) * np.array([0, -1, 1])
    products = np.einsum("akd,bkd->abk", gradients @ covariance, gradients)
    variances = np.einsum("aak->ak", products)
    sizes, sds = risks - risks[:, None], np.sqrt((variances + variances[:, None] - 2 * products).clip(0))
    clarity = np.where(np.triu(np.ones((len(risks),) * 2, bool), 1)[..., None], np.abs(sizes) - 2 * sds, -np.inf)
    if len(means) == 1:  # of two levels, each mirrors the other
        clarity[..., 0] = -np.inf
    first, second, outcome = at = at or tuple(map(int, np.unravel_index(clarity.argmax(), clarity.shape)))
    change = np.zeros(means.shape[1])
    change[1:][own] = (typical[second] - typical[first])[:, 0]
    ratio = np.exp(means[0] @ change + z * np.sqrt(change @ covariance @ change)) if len(means) == 1 else None
    ends = tuple((sizes[at] + z * sds[at]).clip(-1, 1).tolist())
    return RiskChange(first, second, outcome, ends, None if ratio is None else tuple(ratio.tolist()))
