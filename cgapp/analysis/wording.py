"""Sizes, arrows and Bayes factors in words."""

import math
from collections.abc import Iterable

from cgapp.graph import Arrow, spelled
from cgapp.words import number

# Bounds on a Bayes factor for the usual words of strength.
_STRENGTHS = ((150, "very strong"), (20, "strong"), (3, "moderate"))


def rounded(size: float, digits: int = 3) -> float:
    """`size` to so many significant digits."""
    return float(f"{size:.{digits}g}")


def size_text(size: float, digits: int = 3) -> str:
    """An imaginary sample size as people write it: 0.5, 12, 2,000."""
    return number(size, digits)


def arrows_text(arrows: Iterable[Arrow]) -> str:
    """A network on one line."""
    return spelled(arrows) or "no arrows"


def strength(log_factor: float) -> str:
    """How much a Bayes factor says, whichever side it favours."""
    return next((word for bound, word in _STRENGTHS if abs(log_factor) >= math.log(bound)), "weak")
