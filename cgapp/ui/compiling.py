"""Compiling the kernels in the background, once, while the visitor looks at the first page."""

import threading

_ONCE = threading.Lock()
search_ready = threading.Event()


def start() -> None:
    """Begin, unless some visitor already has."""
    if _ONCE.acquire(blocking=False):
        threading.Thread(target=_compile, name="cgapp-compile", daemon=True).start()


def _compile() -> None:
    try:
        from cgapp import search

        search.warm_up()
    finally:
        search_ready.set()
    from cgapp import model

    model.warm_up()
