"""Names of variables and files on their way to and from programs that accept fewer characters."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePath
from unicodedata import normalize

from cgapp.data import Dataset

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def aliases(names: Iterable[str], clean: Callable[[str], str]) -> dict[str, str]:
    """A distinct stand-in for every name. A name that `clean` leaves alone stands for itself."""
    names = list(names)
    chosen = {name: name for name in names if clean(name) == name}
    taken = set(chosen)
    for name in names:
        if name not in chosen:
            candidates = (clean(name) + (f"_{copy}" if copy > 1 else "") for copy in range(1, len(names) + 2))
            chosen[name] = next(candidate for candidate in candidates if candidate not in taken)
            taken.add(chosen[name])
    return {name: chosen[name] for name in names}


def printable(text: str) -> str:
    """`text` with a space for each control character that XML and HTML cannot hold."""
    return _UNPRINTABLE.sub(" ", text)


def one_line(text: str) -> str:
    """`printable`, and without tabs or line breaks."""
    return re.sub(r"\s", " ", printable(text))


def identifiers(names: Iterable[str], keywords: Collection[str]) -> dict[str, str]:
    """Aliases that are identifiers of C, and none of a language's `keywords`."""

    def identifier(name: str) -> str:
        word = re.sub(r"\W", "_", normalize("NFKD", name).encode("ascii", "ignore").decode())
        return word if word[:1].isalpha() and word not in keywords else f"v_{word}"

    return aliases(names, identifier)


def skeleton(name: str) -> str:
    """What is left of a name whatever was done to its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold())


def file_stem(data: Dataset) -> str:
    """A name for files made from this table that every file system accepts."""
    return _file_word(PurePath(data.name).stem, "_") or "analysis"


def network_file_name(data: Dataset, label: str, suffix: str) -> str:
    """The file for the network of that label, such as "rats-rank-2.svg" for "Rank 2"."""
    return f"{file_stem(data)}-{_file_word(label.lower(), '-') or 'network'}{suffix}"


def _file_word(text: str, joint: str) -> str:
    """At most 100 bytes, since two of them and an ending must fit into a file name's 255."""
    return re.sub(r"[^\w-]+", joint, text).strip("_-")[:80].encode()[:100].decode(errors="ignore")
