"""Bytes that wait on disk instead of in memory, and go when the process does.

All visitors share one temporary SQLite database. It has no name by which to open it, and it takes one file
descriptor however many visitors have come and gone.
"""

import itertools
import sqlite3
import threading
import weakref
from pickle import PickleBuffer

_CHUNK = 1 << 22
_OWNERS = itertools.count()
_LOCK = threading.RLock()  # the garbage collector may delete rows on a thread that already holds it
_DATABASE = sqlite3.connect("", isolation_level=None, check_same_thread=False)
_DATABASE.executescript(
    """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE chunks (owner INTEGER, place INTEGER, content BLOB);
    CREATE INDEX by_owner ON chunks (owner, place);
    """
)


class Spilled:
    """Content that is written like a file and read back whole. It is deleted with this object."""

    def __init__(self, content: bytes = b"") -> None:
        self._owner, self._chunks, self.size = next(_OWNERS), 0, 0
        weakref.finalize(self, _run, "DELETE FROM chunks WHERE owner = ?", self._owner).atexit = False
        self.write(content)

    def write(self, content: bytes) -> None:
        """Append. A full disk is an `sqlite3.Error`."""
        view = PickleBuffer(content).raw()  # flat bytes, also of the arrays that pickle writes
        for start in range(0, len(view), _CHUNK):
            _run("INSERT INTO chunks VALUES (?, ?, ?)", self._owner, self._chunks, view[start : start + _CHUNK])
            self._chunks += 1
        self.size += len(view)

    def read(self) -> bytes:
        query = "SELECT content FROM chunks WHERE owner = ? AND place = ?"
        return b"".join(_run(query, self._owner, place)[0][0] for place in range(self._chunks))


def _run(statement: str, *values: object) -> list[tuple]:
    with _LOCK:
        return _DATABASE.execute(statement, values).fetchall()
