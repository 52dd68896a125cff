"""How kernels are compiled. They release the GIL, and divide by zero as numpy does, without a check."""

from typing import Any

from numba import njit

_ALWAYS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = {"no_cpython_wrapper": True}

kernel = njit(nogil=True, cache=True, **_ALWAYS)
"""For a function that Python calls."""

inner_kernel = njit(**_ALWAYS, **_INNER)
"""For one that only kernels call. It has no way in from Python, which would take a good part of the compile time."""
