"""One estimate and interval from the regressions of many networks and completed tables."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from cgapp.effects.regressions import Student


class Estimate(NamedTuple):
    """A number with its interval. All three are NaN where the rows cannot give one."""

    estimate: float
    lower: float
    upper: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def mixed(parts: Sequence[Student], weights: Sequence[float], level: float, copies: int = 1) -> Estimate:
    """The mean and the equal-tailed interval of a mixture. Each run of `copies` parts is one regression's completions.

    A mixture of m completions spreads by 1 − 1/m times the variance between them. Rubin's rule has 1 + 1/m, and as that
    variance rests on few completions, a t quantile too. The difference is added to each part.
    """
    centres, scales, free = np.array(parts, float).T
    shares, free = np.array(weights) / sum(weights), free.clip(max=1e7)
    extra_variance = 0.0
    if copies > 1:
        between = copies * shares[::copies] @ centres.reshape(-1, copies).var(axis=1, ddof=1)
        widening = (special.stdtrit(copies - 1, (1 + level) / 2) / special.ndtri((1 + level) / 2)) ** 2
        extra_variance = between * ((1 + 1 / copies) * widening - (1 - 1 / copies))
    scales = np.sqrt(scales**2 + extra_variance).clip(1e-12 * np.abs(centres).max() + 1e-300)

    def quantile(probability: float) -> float:
        own = centres + scales * special.stdtrit(free, probability)
        low, width = own.min(), np.ptp(own)

        def excess(place: float) -> float:
            return shares @ special.stdtr(free, (low + place * width - centres) / scales) - probability

        if excess(0) >= 0 or excess(1) <= 0:
            return float(low if excess(0) >= 0 else low + width)
        return float(low + width * optimize.brentq(excess, 0, 1, xtol=1e-10))

    return Estimate(float(shares @ centres), quantile((1 - level) / 2), quantile((1 + level) / 2))
