"""How a node is labelled, and how much room it takes. Lengths are in pixels."""

from collections.abc import Iterable
from functools import lru_cache
from unicodedata import east_asian_width

from cgapp.words import shortened

Positions = dict[str, tuple[float, float]]
"""The centres of nodes, with y downwards."""

FONT_SIZE = 15
NODE_HEIGHT = 36
COLUMN_GAP = 64
ROW_PITCH = 68
_LONGEST_LABEL = 32


def node_labels(names: Iterable[str]) -> dict[str, str]:
    """The names as drawn: very long ones are cut, but never to the same text."""
    return shortened(names, _LONGEST_LABEL)


@lru_cache(4096)
def node_width(name: str) -> float:
    """A generous estimate for a sans-serif font, wherever a long name may be cut."""

    def ems(letter: str) -> float:
        if east_asian_width(letter) in "WF" or letter in "MWmw@%…":
            return 1.0
        return 0.34 if letter in "iljtfrI.,:;|'[]() " else 0.72 if letter.isupper() else 0.6

    length = sum(map(ems, name))
    if len(name) > _LONGEST_LABEL:
        length = length * _LONGEST_LABEL / len(name) + ems("…")
    return max(58.0, 26 + FONT_SIZE * length)
