"""Words and numbers as the pages show them."""

import re
from decimal import Decimal

from cgapp.words import arrow, listing, odds
from cgapp.words import counted as count

__all__ = ["arrow", "big", "count", "listing", "odds", "plain"]

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites :emoji: codes, typed arrows and addresses after escapes are undone; an invisible joiner stops it.
_REWRITTEN = re.compile(r":(?=[\w+/-]+:|//)|(?<!\S)(?:<(?=[-=])|[->~](?=[->=](?!\S)))|(?<=\w)@|\bwww(?=\.)")
_TIMES_TEN = "\u00a0×\u00a010"  # unbreakable


def plain(value: object) -> str:
    """`value` as Markdown that shows exactly its text, on one line."""
    line = " ".join(str(value).splitlines()).strip()
    return _PUNCTUATION.sub(r"\\\1", _REWRITTEN.sub("\\g<0>\u2060", line))


def big(number: int) -> str:
    """A whole number of any size: in full up to a million million, then as a power of ten."""
    if number < 10**12:
        return f"{number:,}"
    digits, exponent = f"{Decimal(number):.1e}".split("e+")
    return f"{digits}{_TIMES_TEN}{exponent.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
