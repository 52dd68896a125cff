"""Text, progress and Ctrl-C in a terminal."""

import re
import shutil
import signal
import sys
import time
from types import FrameType
from typing import TextIO

from cgapp.progress import Cancelled

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str, stream: TextIO) -> None:
    """Print `text`. A name in it cannot steer the terminal, nor fail on one that lacks its letters."""
    charset = stream.encoding or "utf-8"
    if not charset.lower().startswith("utf"):
        text = text.replace("→", "->").translate({ord("“"): '"', ord("”"): '"', ord("–"): "-"})
    print(_CONTROLS.sub("?", text).encode(charset, "replace").decode(charset), file=stream, flush=True)


class Meter:
    """A progress callback that draws on standard error, and turns Ctrl-C into `Cancelled` while it is entered.

    A second Ctrl-C stops at once.
    """

    def __init__(self, *, quiet: bool) -> None:
        self.interrupted = False
        self._quiet, self._live = quiet, sys.stderr.isatty()
        self._drawn = -float("inf")

    def __enter__(self) -> "Meter":
        self._handler = signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        signal.signal(signal.SIGINT, self._handler)
        self._draw("")

    def __call__(self, fraction: float, stage: str) -> None:
        if self.interrupted:
            raise Cancelled
        if time.monotonic() - self._drawn > (0.1 if self._live else 2.0):
            self._drawn = time.monotonic()
            bar = f"[{'#' * round(20 * fraction):<20}] " if self._live else ""
            self._draw(f"{bar}{fraction:4.0%} {_CONTROLS.sub('?', stage)}")

    def _interrupt(self, _signal: int, _frame: FrameType | None) -> None:
        self.interrupted = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def _draw(self, line: str) -> None:
        if self._quiet:
            return
        if self._live:
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]:<{width}}\r", end="", file=sys.stderr, flush=True)
        elif line:
            show(line, sys.stderr)
