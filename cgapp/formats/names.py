"""Names of variables and files on their way to and from programs that accept fewer characters."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import count
from pathlib import PurePath
from unicodedata import normalize

from cgapp.data import Dataset
from cgapp.words import printable


def aliases(names: Iterable[str], clean: Callable[[str], str], key: Callable[[str], str] = str) -> dict[str, str]:
    """A stand-in for every name, no two with the same `key`. A name that `clean` leaves alone has the first claim."""
    chosen, taken = dict.fromkeys(names, ""), set()
    for name in sorted(chosen, key=lambda name: clean(name) != name):
        candidates = (clean(name) + (f"_{copy}" if copy > 1 else "") for copy in count(1))
        chosen[name] = next(candidate for candidate in candidates if key(candidate) not in taken)
        taken.add(key(chosen[name]))
    return chosen


def one_line(text: str) -> str:
    """`printable`, and without tabs or line breaks."""
    return re.sub(r"\s", " ", printable(text))


def identifiers(names: Iterable[str], keywords: Collection[str]) -> dict[str, str]:
    """Aliases that are C identifiers, none of a language's `keywords`, and distinct in any case, as pgmpy needs."""

    def identifier(name: str) -> str:
        word = re.sub(r"\W", "_", normalize("NFKD", name).encode("ascii", "ignore").decode())
        return word if word[:1].isalpha() and word not in keywords else f"v_{word}"

    return aliases(names, identifier, str.lower)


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
