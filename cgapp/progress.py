"""How long work reports where it is, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and a few words on the stage. It stops the work by raising `Cancelled`."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def silent(fraction: float, stage: str) -> None:
    """The progress callback that does nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a step that takes the work from `start` to `end`."""
    return lambda fraction, stage: progress(start + (end - start) * min(fraction, 1.0), stage)
