"""All visitors' workspaces: who may have one, how they share the memory, and how long they last."""

import contextlib
import ctypes
import gc
import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from cgapp.errors import InputError
from cgapp.ui import text
from cgapp.ui.history import History, Step, new_key
from cgapp.ui.storage import Storage, Stored
from cgapp.ui.workspace import Workspace

_KEEP_SECONDS = float(os.environ.get("CGAPP_KEEP_HOURS", "720")) * 3600


@dataclass(frozen=True)
class Limits:
    """Seconds after a visitor leaves, and sizes for all visitors together."""

    stop_jobs_after: float = 20
    park_after: float = 120
    forget_after: float = min(12 * 3600, _KEEP_SECONDS)
    keep_stored_for: float = _KEEP_SECONDS
    memory_bytes: int = int(os.environ.get("CGAPP_MEMORY_MB", "4096")) << 20
    disk_bytes: int = int(os.environ.get("CGAPP_DISK_MB", "8192")) << 20
    absent_visitors: int = 200
    undo_share: float = 1 / 8  # of the memory, for the tables that one visitor's older steps hold


class Workspaces:
    """All visitors' workspaces. `is_connected` tells whether a session still has a browser."""

    def __init__(
        self,
        is_connected: Callable[[str], bool],
        release: Callable[[str], None],
        limits: Limits,
        storage: Storage | None = None,
    ) -> None:
        self._is_connected, self._release, self._limits, self.storage = is_connected, release, limits, storage
        self._spaces: dict[str, Workspace] = {}
        self._lock = threading.RLock()

    def create(self, session: str) -> Workspace:
        """An empty workspace."""
        return self._add(Workspace(session))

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
                space = self._add(space.copy(session))
            elif space.session != session:
                self._release(space.session)
            space.session, space.seen = session, time.monotonic()
            if space.history and not space.history.now.untouched and space.key not in space.stored_as:
                self._store(space, space.history.now)
            return space

    def move(self, space: Workspace, history: History) -> None:
        """Make `history` that of `space`, and store its open analysis. Refused if the server has no room for it."""
        if space.history and history.now.analysis.data is space.history.now.analysis.data:
            space.hold(history)
        else:
            with self._lock:
                space.hold(self._fitted(space, history))
        if history.past or not history.now.untouched or space.key in space.stored_as:  # else they have only looked
            self._store(space, history.now)

    def recent(self, space: Workspace) -> list[Stored]:
        """The stored analyses of that tab's browser that hold any work, the latest first."""
        return [about for about in self.storage.recent(space.browser) if not about.untouched] if self.storage else []

    def reopened(self, space: Workspace, name: str) -> Step:
        """The step that opens a stored analysis. While another tab has it open, this one works on a copy."""
        for step in space.history.analyses if space.history else ():
            if space.stored_as.get(step.key) == name:
                return step
        if self.storage is None:
            raise InputError("The server has forgotten that analysis. If you saved it, upload the file.")
        step = self.storage.open(space.browser, name)
        with self._lock:
            holders = self._holders(space, name)
            if not any(self._is_connected(other.session) for other in holders):
                for other in (*holders, space):
                    other.stored_as = {key: own for key, own in other.stored_as.items() if own != name}
                space.stored_as[step.key] = name
        return step

    def forget_stored(self, space: Workspace, name: str) -> None:
        """Delete a stored analysis that is not the open one, with its steps here and in tabs that were closed."""
        if self.storage:
            self.storage.forget(space.browser, name)
        with self._lock:
            for other in self._holders(space, name):
                if not self._is_connected(other.session):
                    self._forget(other)
        for key in [key for key, own in space.stored_as.items() if own == name]:
            if space.history:
                space.hold(space.history.without(key))

    def tidy(self, now: float) -> bool:
        """Stop, park and forget what absent visitors have left, oldest first. True if that freed memory."""
        limits, freed, absent, disk = self._limits, False, 0, 0
        for space in sorted(self._spaces.copy().values(), key=lambda space: -space.seen):
            with self._lock:
                if self._is_connected(space.session):
                    space.seen = now
                    continue
                away, absent = now - space.seen, absent + 1
                if away > limits.stop_jobs_after:
                    space.stop_jobs()
                if away > limits.park_after:
                    disk += space.disk_bytes + (space.history.held_bytes if space.history else 0)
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

    def _add(self, space: Workspace) -> Workspace:
        with self._lock:
            self._spaces[space.token] = space
        return space

    def _holders(self, space: Workspace, name: str) -> list[Workspace]:
        return [other for other in self._spaces.values() if other is not space and name in other.stored_as.values()]

    def _store(self, space: Workspace, step: Step) -> None:
        def failed(reason: str) -> None:
            space.warn(
                f"**The server could not store your analysis.** {text.plain(reason.rstrip('.'))}. "
                "It would not survive a restart, so save it on the Export page."
            )

        name = space.stored_as.setdefault(step.key, new_key())
        if self.storage:
            self.storage.keep(space.browser, name, step, failed)

    def _fitted(self, space: Workspace, history: History) -> History:
        """`history`, once there is room for it: absent visitors are parked first, and then the oldest steps go."""
        limit = self._limits.memory_bytes
        while history.spare_bytes > limit * self._limits.undo_share and len(history.past) > 1:
            history = history.shortened()
        held = {other: other.history for other in self._spaces.values() if other.history} | {space: history}

        def excess() -> int:
            return sum(each.held_bytes for each in held.values()) - limit

        for other in sorted(held, key=lambda other: other.seen):
            if other is not space and not self._is_connected(other.session) and excess() > 0:
                other.park()
                del held[other]
        if excess() > sum(each.spare_bytes for each in held.values()):
            raise InputError(
                "The server has no room for this table just now. Try again later or with fewer rows, "
                "or start cgapp with a larger CGAPP_MEMORY_MB."
            )
        while excess() > 0:
            fullest = max(held, key=lambda other: held[other].spare_bytes)
            held[fullest] = held[fullest].shortened()
            fullest.warn("The server is short of memory, so Undo no longer reaches as far back.")
            if fullest is not space:
                fullest.hold(held[fullest])
        return held[space]

    def _forget(self, space: Workspace) -> None:
        self._spaces.pop(space.token, None)
        self._release(space.session)
        space.drop_results()
        space.history, space.files, space.parked = None, {}, None


def _return_memory() -> None:
    import pyarrow  # text columns live in its pool; by now pandas has loaded it

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    with contextlib.suppress(AttributeError, OSError, TypeError):  # only glibc has it, and only glibc needs it
        ctypes.CDLL(None).malloc_trim(0)
