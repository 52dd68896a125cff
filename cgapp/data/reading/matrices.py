"""Refuses a covariance or correlation matrix, which other programs take in place of the rows."""

import math
from collections.abc import Iterable

import numpy as np

from cgapp.errors import InputError


def is_about_square(rows: int, last_row: Iterable[object]) -> bool:
    """Whether a grid has about as many rows as there are numbers in its last one, and so needs the closer look."""
    return 0 <= rows - sum(math.isfinite(_number(cell)) for cell in last_row) <= 10


def refuse_covariances(rows: Iterable[Iterable[object]]) -> None:
    """Raise if the last rows hold a symmetric matrix, or its lower triangle, that could be one of covariances."""
    lines = [numbers for row in rows if (numbers := [x for x in map(_number, row) if math.isfinite(x)])]
    size = len(lines[-1]) if lines else 0
    if not 3 <= size <= len(lines) <= size + 2:  # above the matrix may stand the sample size, and numbers as names
        return
    matrix, widths = np.zeros((size, size)), [len(line) for line in lines[-size:]]
    if widths not in ([size] * size, list(range(1, size + 1))):
        return
    for row, line in zip(matrix, lines[-size:], strict=True):
        row[: len(line)] = line
    variances = np.diag(matrix)
    is_symmetric = widths[0] == 1 or np.allclose(matrix, matrix.T, rtol=1e-6, atol=0)
    if is_symmetric and (variances > 0).all() and (np.abs(matrix) <= 1.001 * np.outer(*[variances**0.5] * 2)).all():
        raise InputError(
            "The table is a covariance or correlation matrix. cgapp needs the cases themselves, one to a row."
        )


def _number(cell: object) -> float:
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return np.nan
