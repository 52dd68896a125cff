"""How kernels are compiled. They divide by zero as numpy does, without a check."""

from typing import Any

from numba import njit

_ALWAYS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = {"no_cpython_wrapper": True}

kernel = njit(nogil=True, cache=True, **_ALWAYS)
"""For a function that Python calls. It releases the GIL."""

brief_kernel = njit(cache=True, **_ALWAYS)
"""For one that takes microseconds. It keeps the GIL, because handing it to another thread would take longer."""

inner_kernel = njit(**_ALWAYS, **_INNER)
"""For one that only kernels call. It has no way in from Python, which would take a good part of the compile time."""
