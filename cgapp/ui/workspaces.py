"""What the server keeps for each visitor, and for how long."""

import contextlib
import ctypes
import gc
import logging
import os
import pickle
import secrets
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING, Any

from cgapp.errors import InputError
from cgapp.ui.scheduler import Job

if TYPE_CHECKING:
    from cgapp.data import Dataset
    from cgapp.formats import Analysis


@dataclass(frozen=True)
class Limits:
    """Seconds after a visitor leaves, and sizes for all visitors together."""

    stop_jobs_after: float = 20
    park_after: float = 120
    forget_after: float = float(os.environ.get("CGAPP_KEEP_HOURS", "12")) * 3600
    memory_bytes: int = int(os.environ.get("CGAPP_MEMORY_MB", "4096")) << 20
    disk_bytes: int = int(os.environ.get("CGAPP_DISK_MB", "8192")) << 20
    absent_visitors: int = 200


@dataclass(eq=False)
class Workspace:
    """One browser tab's analysis, page choices, jobs and results. Only its secret token leads to it."""

    session: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32))
    analysis: "Analysis | None" = None
    memory: dict[str, Any] = field(default_factory=dict)
    derived: dict[str, Any] = field(default_factory=dict)  # like memory, but void once the columns change
    jobs: dict[str, Job] = field(default_factory=dict)  # the latest of each name, in whatever state
    results: dict[str, Job] = field(default_factory=dict)  # the latest of each name that gave a value
    uploads: dict[str, Any] = field(default_factory=dict)  # further tables, which no job could bring back
    size: int = 0  # bytes that the table takes, in memory or parked
    seen: float = field(default_factory=time.monotonic)
    parked: IO[bytes] | None = None

    def stop_jobs(self) -> None:
        """Cancel and forget unfinished work, so that it starts afresh when next asked for."""
        for name, job in list(self.jobs.items()):
            if not job.done.is_set():
                job.cancel()
                self.jobs.pop(name, None)

    def drop_results(self) -> None:
        """Stop all work and forget what it gave."""
        self.stop_jobs()
        self.jobs, self.results = {}, {}

    def park(self) -> None:
        """Move the analysis from memory to a file without a name, which only this process can read."""
        file = tempfile.TemporaryFile()  # noqa: SIM115 (open for as long as it is parked)
        pickle.dump((self.analysis, self.uploads), file, pickle.HIGHEST_PROTOCOL)
        self.size, self.parked, self.analysis, self.uploads = file.tell(), file, None, {}
        self.drop_results()

    def unpark(self) -> None:
        """Bring the analysis back into memory."""
        if self.parked is not None:
            with self.parked as file:
                file.seek(0)
                self.analysis, self.uploads = pickle.load(file)
            self.parked = None
            self.size = table_bytes(self.analysis.data) if self.analysis else 0


class Workspaces:
    """All visitors' workspaces. `is_connected` tells whether a session still has a browser."""

    def __init__(self, is_connected: Callable[[str], bool], release: Callable[[str], None], limits: Limits) -> None:
        self._is_connected, self._release, self._limits = is_connected, release, limits
        self._spaces: dict[str, Workspace] = {}
        self._lock = threading.RLock()

    def create(self, session: str) -> Workspace:
        """An empty workspace."""
        space = Workspace(session)
        with self._lock:
            self._spaces[space.token] = space
        return space

    def knows(self, token: str) -> bool:
        """Whether the token has a workspace."""
        return token in self._spaces

    def claim(self, token: str, session: str) -> Workspace | None:
        """The workspace of `token` for `session`, or None if it has expired.

        A duplicated tab inherits the token of one that is still open. It gets a copy, so neither overwrites the other.
        """
        space = self._spaces.get(token)
        if space is None or (space.session == session and space.parked is None and self._is_connected(session)):
            return space  # without the lock, which is held while an absent visitor's table is written out
        with self._lock:
            if token not in self._spaces:
                return None
            space.unpark()
            if space.session != session and self._is_connected(space.session):
                copy = self.create(session)
                copy.analysis, copy.uploads, copy.size = space.analysis, dict(space.uploads), space.size
                copy.memory, copy.derived, copy.results = dict(space.memory), dict(space.derived), dict(space.results)
                return copy
            if space.session != session:
                self._release(space.session)
            space.session, space.seen = session, time.monotonic()
            return space

    def reserve(self, space: Workspace, data: "Dataset") -> None:
        """Count `data` as the table of `space`, or refuse it if the visitors who are present leave no room."""
        size = table_bytes(data)
        with self._lock:
            others = [other for other in self._spaces.values() if other is not space and other.analysis]
            for other in sorted(others, key=lambda other: other.seen):
                if size + _in_memory(others) > self._limits.memory_bytes and not self._is_connected(other.session):
                    other.park()
            if size + _in_memory(others) > self._limits.memory_bytes:
                raise InputError(
                    "The server has no room for this table just now. Try again later or with fewer rows, "
                    "or start cgapp with a larger CGAPP_MEMORY_MB."
                )
            space.size = size

    def tidy(self, now: float) -> bool:
        """Stop, park and forget what absent visitors have left, oldest first. True if that freed memory."""
        limits, freed, absent, disk = self._limits, False, 0, 0
        for space in sorted(self._spaces.copy().values(), key=lambda space: -space.seen):
            with self._lock:
                if self._is_connected(space.session):
                    space.seen = now
                    continue
                away = now - space.seen
                absent, disk = absent + 1, disk + space.size * (away > limits.park_after)
                if away > limits.stop_jobs_after:
                    space.stop_jobs()
                if away > limits.forget_after or absent > limits.absent_visitors or disk > limits.disk_bytes:
                    self._forget(space)
                    freed = True
                elif away > limits.park_after and space.parked is None:
                    self._release(space.session)
                    space.park()
                    freed = True
        return freed

    def keep_tidy(self) -> None:
        """Tidy for ever; the body of a background thread."""
        freed = False
        while True:
            time.sleep(5)
            if freed:  # a round late, when the sessions that were released have let go too
                _return_memory()
            try:
                freed = self.tidy(time.monotonic())
            except Exception:  # a full disk must not end the tidying
                logging.getLogger(__name__).exception("An absent visitor's analysis could not be moved to disk")

    def _forget(self, space: Workspace) -> None:
        del self._spaces[space.token]
        self._release(space.session)
        space.drop_results()
        if space.parked is not None:
            space.parked.close()


def table_bytes(data: "Dataset") -> int:
    """Roughly the memory that a table takes: as read, and encoded."""
    return int(data.codes.nbytes + 2 * data.values.nbytes + 8 * data.rows * len(data.discrete))


def _in_memory(spaces: list[Workspace]) -> int:
    return sum(space.size for space in spaces if space.parked is None)


def _return_memory() -> None:
    import pyarrow  # text columns live in its pool; by now pandas has loaded it

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    with contextlib.suppress(AttributeError, OSError, TypeError):  # only glibc has it, and only glibc needs it
        ctypes.CDLL(None).malloc_trim(0)
