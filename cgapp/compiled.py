"""How kernels are compiled, and kept on disk so that none is ever stale. They divide by zero as numpy does.

numba notices a change only in a kernel's own file, yet it builds in the kernels and constants that the file imports. So
each module's kernels are kept in a folder named for a hash of all that goes into them.
"""

import hashlib
import inspect
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

_ALWAYS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_KEEP_SECONDS = 30 * 86_400
_SETTING = threading.Lock()


def _compiler(**options: Any) -> Callable[[F], F]:
    def compile_lazily(function: F) -> F:
        # Without an entry from Python, a kernel is stored as part of those that call it.
        folder = None if options.get("no_cpython_wrapper") else _folder(function.__module__)
        with _SETTING:  # numba reads its folder when it wraps a function; other users of numba keep theirs
            usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
            try:
                return cast(F, numba.njit(cache=bool(folder), **_ALWAYS, **options)(function))
            finally:
                numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]

    return compile_lazily


kernel = _compiler(nogil=True)
"""For a function that Python calls. It releases the GIL."""

brief_kernel = _compiler()
"""For one that takes microseconds. It keeps the GIL, because handing it to another thread would take longer."""

inner_kernel = _compiler(no_cpython_wrapper=True)
"""For one that only kernels call. It has no way in from Python, which would take a good part of the compile time."""

summing_step = _compiler(no_cpython_wrapper=True, _nrt=False, fastmath={"reassoc", "contract"})
"""For an inner one whose sums may be taken in any order, which lets the processor add several terms at once."""

plain_kernel = _compiler(nogil=True, _nrt=False)
"""For one that allocates nothing. Without reference counts, threads that share its arrays do not fight over them."""

plain_step = _compiler(no_cpython_wrapper=True, forceinline=True, _nrt=False)
"""For a small step of a `plain_kernel`."""


@cache
def _fingerprint(name: str) -> str:
    """A hash of a module's source, and of the kernels, named tuples and numbers that it has imported."""
    module = sys.modules[name]
    parts = [inspect.getsource(module), inspect.getsource(sys.modules[__name__])]
    for label, value in sorted(vars(module).items()):
        home = getattr(value, "__module__", None) or name
        compiled_in = type(value).__module__.startswith("numba") or hasattr(value, "_fields")
        if compiled_in and home != name and home.partition(".")[0] == name.partition(".")[0]:
            parts.append(_fingerprint(home))
        elif isinstance(value, int | float):
            parts.append(f"{label} = {value!r}")
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


@cache
def _folder(module: str) -> Path | None:
    """Where a module's kernels are kept, or None if nothing can be written. Folders of old sources are removed."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("cgapp", appauthor=False)) / "cgapp-kernels"
    folder = root / f"{module}-{_fingerprint(module)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)  # it is in use
        for other in root.glob(f"{module}-*"):
            if time.time() - other.stat().st_mtime > _KEEP_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    except OSError:
        return None
    return folder
