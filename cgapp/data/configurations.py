"""From a row's levels to the number of its configuration."""

from collections.abc import Iterable

import numpy as np


def configuration_numbers(columns: Iterable[np.ndarray], levels: Iterable[int], rows: int) -> np.ndarray:
    """Each row's place among all combinations of some variables' levels, the last variable changing fastest.

    >>> configuration_numbers([np.array([0, 1, 1]), np.array([2, 0, 2])], [2, 3], 3).tolist()
    [2, 3, 5]
    """
    pairs = list(zip(columns, levels, strict=True))
    numbers = pairs[0][0].astype(np.int64) if pairs else np.zeros(rows, np.int64)
    for column, count in pairs[1:]:
        numbers *= count
        numbers += column
    return numbers
