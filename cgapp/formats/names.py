"""Variables' names on their way to and from programs that accept fewer characters."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize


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


def skeleton(name: str) -> str:
    """What is left of a name whatever was done to its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold())
