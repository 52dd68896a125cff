"""Reading and writing whole files, with a message for whatever goes wrong."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from uuid import uuid4

from cgapp.errors import InputError

Source = str | os.PathLike[str] | bytes | IO[bytes]


def content_of(source: Source, most_bytes: int) -> bytes:
    """The content of a path or file object, refused if longer than `most_bytes`."""
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))
        try:
            if path.stat().st_size > most_bytes:
                raise _too_large(most_bytes)
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot open {os.fspath(source)}: {error.strerror}. Check the path.") from error
    if not isinstance(source, bytes):
        if not hasattr(source, "read"):
            raise InputError(f"Give a path, bytes or a file object, not a {type(source).__name__}.")
        if source.seekable():
            source.seek(0)
        source = source.read(most_bytes + 1)
    if len(source) > most_bytes:
        raise _too_large(most_bytes)
    return source


def _too_large(most_bytes: int) -> InputError:
    return InputError(f"The file is over the limit of {most_bytes // 10**6:,} MB. Check that it is the right one.")


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write `content` so that a failure half way leaves any earlier file as it was."""
    with _draft(path) as (target, draft):
        if target.exists():
            shutil.copymode(target, draft.name)
        draft.write(content.encode() if isinstance(content, str) else content)
        draft.flush()
        os.fsync(draft.fileno())  # some file systems tell only now that the disk is full
        draft.close()
        os.replace(draft.name, target)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse now, leaving nothing behind, a place where `write_file` would fail."""
    with _draft(path) as (_, draft):
        draft.write(b"\0")


@contextmanager
def _draft(path: str | os.PathLike[str]) -> Iterator[tuple[Path, IO[bytes]]]:
    """The file that `path` leads to, and a new one beside it that no other thread or process has."""
    try:
        target = Path(os.path.realpath(os.path.expanduser(path)))
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {os.fspath(path)}: it is a folder or a device. Name a file.")
        if not target.parent.is_dir():
            raise InputError(f"There is no folder {Path(path).parent}. Create it, or choose another.")
        draft = target.with_name(f".{uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                yield target, file
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)}: {error.strerror}. Choose another place.") from error
