"""Reading and writing whole files, with a message for whatever goes wrong."""

import os
import shutil
from pathlib import Path
from typing import IO

from cgapp.errors import InputError

Source = str | os.PathLike[str] | bytes | IO[bytes]


def content_of(source: Source, most_bytes: int) -> bytes:
    """The content of a path or file object, refused if longer than `most_bytes`."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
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
    target = Path(path).expanduser().resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)}: {error.strerror}. Choose another place.") from error
