"""Sizes, arrows and Bayes factors in words."""

import math
from collections.abc import Iterable, Sequence

from cgapp.graph import Arrow

# Bounds on a Bayes factor for the usual words of strength.
_STRENGTHS = ((150, "very strong"), (20, "strong"), (3, "moderate"))


def rounded(size: float, digits: int = 3) -> float:
    """`size` to so many significant digits."""
    return float(f"{size:.{digits}g}")


def size_text(size: float, digits: int = 3) -> str:
    """An imaginary sample size as people write it: 0.5, 12, 2,000."""
    return f"{rounded(size, digits):,.12g}"


def arrow_text(arrow: Arrow) -> str:
    """An arrow as `parent → child`."""
    return " → ".join(arrow)


def arrows_text(arrows: Iterable[Arrow]) -> str:
    """A network on one line."""
    return ", ".join(map(arrow_text, arrows)) or "no arrows"


def listed(words: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, ending in `and 4 more` past `most`."""
    shown = [*words[:most], f"{len(words) - most} more"] if len(words) > most else list(words)
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def factor_text(log_factor: float) -> str:
    """A Bayes factor, given as its natural logarithm because it may be far beyond a float."""
    power = log_factor / math.log(10)
    if -4 < power < 6:
        return size_text(10**power, 3 if 0 < power < 0.3 else 2)
    return "10" + str(round(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def strength(log_factor: float) -> str:
    """How much a Bayes factor says, whichever side it favours."""
    return next((word for bound, word in _STRENGTHS if abs(log_factor) >= math.log(bound)), "weak")
