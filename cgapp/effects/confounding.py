"""How strong a confounder that is not in the table would have to be."""

import math


def e_value(ratio: float) -> float:
    """The least risk ratio, with both the exposure and the outcome, that explains `ratio` away.

    This is the E-value of VanderWeele and Ding.

    >>> round(e_value(3.9), 2)
    7.26
    """
    ratio = max(ratio, 1 / ratio)
    return ratio + math.sqrt(ratio * (ratio - 1))


def robustness_value(bias: float, bias_unit: float) -> float:
    """The least partial R², with both the exposure and the outcome, that gives this `bias`.

    This is the robustness value of Cinelli and Hazlett: it solves R²/√(1 − R²) = bias / `bias_unit`.
    """
    if bias == 0:
        return 0.0
    return 2 / (1 + math.hypot(1, 2 * bias_unit / bias))
