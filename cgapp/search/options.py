"""The options that all searches share."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from cgapp.checks import check_whole
from cgapp.errors import InputError


def check_options(method: str, methods: Sequence[str], seed: int, effort: float) -> None:
    """Refuse a method that is not among `methods`, or a seed or an effort that makes no sense."""
    if method not in methods:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(methods)}.")
    check_whole(seed, "The seed", 0)
    if not isinstance(effort, Real) or not 0 < effort < np.inf:
        raise InputError(f"The effort is {effort!r}. Give a positive number; 1 is the default.")
