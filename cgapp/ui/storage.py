"""Analyses on disk, so that they outlast a restart and a closed tab.

Each browser has a folder, named by a hash of its secret token, and each analysis is a saved file in it. Nothing here
lists analyses except by that token: a server on loopback may stand behind a proxy, with many people in front.
"""

import hashlib
import io
import json
import logging
import os
import tempfile
import threading
import time
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from cgapp.errors import InputError
from cgapp.formats.saved import SUFFIX
from cgapp.ui.history import Step

MOST_PER_BROWSER = 20
_FOLDERS = "[0-9a-f]" * 64  # whatever else the folder holds is not ours to delete
_BYTES_PER_SECOND, _SHORTEST_WAIT, _LONGEST_WAIT = 20e6, 0.5, 10.0
_PRUNE_SECONDS = 600.0


def configured_folder() -> Path | None:
    """CGAPP_STORE, or by default a folder among the user's application data. None if it is "off"."""
    chosen = os.environ.get("CGAPP_STORE", "")
    if chosen.lower() == "off":
        return None
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("cgapp", appauthor=False) / "analyses"


class Stored(NamedTuple):
    """What is known of a stored analysis without opening it. `changed` is in seconds since 1970."""

    name: str
    changed: float
    table: str
    sheet: str | None
    rows: int
    variables: int
    example: str
    untouched: bool


class _Write(NamedTuple):
    step: Step
    about: Stored
    due: float
    failed: Callable[[str], None]


class Storage:
    """Keeps analyses in `folder` for `seconds` after their last change, and within `most_bytes` in all."""

    def __init__(self, folder: Path, seconds: float, most_bytes: int) -> None:
        self._folder, self._seconds, self._most_bytes = folder, seconds, most_bytes
        self._waiting: dict[Path, _Write] = {}
        self._changed = threading.Condition()  # guards `_waiting`
        self._writing = threading.Lock()
        self._prune_at = 0.0

    def keep(self, browser: str, name: str, step: Step, failed: Callable[[str], None]) -> None:
        """Have the step's analysis written soon, in place of the one of that name. `failed` learns why it was not."""
        data, path = step.analysis.data, self._path(browser, name)
        table = data.name, data.choices.get("sheet"), data.rows, len(data.variables)
        about = Stored(name, time.time(), *table, step.example, step.untouched)
        with self._changed:
            earlier = self._waiting.get(path)
            self._waiting[path] = _Write(step, about, earlier.due if earlier else _due(step), failed)
            self._changed.notify()

    def recent(self, browser: str) -> list[Stored]:
        """That browser's analyses, the latest first."""
        folder = self._path(browser, "_").parent
        with self._changed:
            found = {path: write.about for path, write in self._waiting.items() if path.parent == folder}
        for path in set(folder.glob(f"*{SUFFIX}")) - set(found):
            with suppress(OSError, ValueError, TypeError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
                found[path] = Stored(path.stem, path.stat().st_mtime, **json.loads(archive.comment))
        fresh = (about for about in found.values() if time.time() - about.changed <= self._seconds)
        return sorted(fresh, key=lambda about: -about.changed)

    def open(self, browser: str, name: str) -> Step:
        """One of that browser's analyses. An `InputError` if it is gone or damaged."""
        from cgapp.formats import open_analysis

        about = next((about for about in self.recent(browser) if about.name == name), None)
        if about is None:
            raise InputError("That analysis is no longer on the server. If you saved it, upload the file.")
        path = self._path(browser, name)
        waiting = self._waiting.get(path)
        analysis = waiting.step.analysis if waiting else open_analysis(path)
        return Step(analysis, example=about.example, untouched=about.untouched)

    def forget(self, browser: str, name: str) -> None:
        """Delete it."""
        path = self._path(browser, name)
        with self._writing:
            with self._changed:
                self._waiting.pop(path, None)
            path.unlink(missing_ok=True)

    def flush(self, until: float = float("inf")) -> None:
        """Write all that waits, or all that is due by a time of `time.monotonic`. Then keep to the bounds."""
        for path in list(self._waiting):
            with self._writing:
                write = self._waiting.get(path)
                if write is None or write.due > until:
                    continue
                if not path.exists():
                    self._prune_at = 0.0
                self._attempt(path, write)
                with self._changed:
                    if (latest := self._waiting.pop(path)) is not write:  # it changed again meanwhile
                        self._waiting[path] = latest._replace(due=_due(latest.step))
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + _PRUNE_SECONDS
            with self._writing, suppress(OSError):  # another server may be pruning the same folder
                self._prune()

    def keep_writing(self) -> None:
        """Write for ever; the body of a background thread."""
        while True:
            self.flush(time.monotonic())
            with self._changed:
                wake = min([self._prune_at, *(write.due for write in self._waiting.values())])
                self._changed.wait(wake - time.monotonic())

    def _path(self, browser: str, name: str) -> Path:
        return self._folder / hashlib.sha256(browser.encode()).hexdigest() / f"{name}{SUFFIX}"

    def _attempt(self, path: Path, write: _Write) -> None:
        try:
            self._write(path, write)
        except (InputError, OSError) as error:
            write.failed(getattr(error, "strerror", None) or str(error))
        except Exception:  # one analysis must not end the storing of all
            logging.getLogger(__name__).exception("An analysis could not be stored")
            write.failed("The server's log has the details")

    def _write(self, path: Path, write: _Write) -> None:
        from cgapp.formats import save_analysis

        content = io.BytesIO(save_analysis(write.step.analysis, choose_sizes=False))
        with zipfile.ZipFile(content, "a") as archive:
            about = {key: value for key, value in write.about._asdict().items() if key not in ("name", "changed")}
            archive.comment = json.dumps(about).encode()
        if content.getbuffer().nbytes > self._most_bytes:
            raise InputError("It is larger than CGAPP_DISK_MB allows")
        for folder in (self._folder, path.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(".part", dir=path.parent)  # which only this user can read
        try:
            with open(descriptor, "wb") as file:
                file.write(content.getbuffer())
            os.utime(partial, (write.about.changed,) * 2)
            os.replace(partial, path)
        finally:
            Path(partial).unlink(missing_ok=True)

    def _prune(self) -> None:
        """Delete what is too old, and the oldest beyond a browser's number or the size of all."""
        files = {path: path.stat() for path in self._folder.glob(f"{_FOLDERS}/*")}
        counts, size = Counter[Path](), 0
        for path, stat in sorted(files.items(), key=lambda item: -item[1].st_mtime):
            too_old = time.time() - stat.st_mtime > self._seconds
            if too_old or counts[path.parent] >= MOST_PER_BROWSER or size + stat.st_size > self._most_bytes:
                path.unlink()
            else:
                counts[path.parent] += 1
                size += stat.st_size
        for folder in set(self._folder.glob(_FOLDERS)) - set(counts):
            folder.rmdir()


def _due(step: Step) -> float:
    """Once the page has been drawn. A large table waits longer, so as not to be written anew after every click."""
    return time.monotonic() + min(_SHORTEST_WAIT + step.table_bytes / _BYTES_PER_SECOND, _LONGEST_WAIT)
