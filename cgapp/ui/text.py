"""Words and numbers as the pages show them."""

import re

from cgapp.words import arrow, big, listing, number, odds
from cgapp.words import counted as count

__all__ = ["arrow", "big", "count", "listing", "number", "odds", "plain"]

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites :emoji: codes, typed arrows and addresses after escapes are undone; an invisible joiner stops it.
_REWRITTEN = re.compile(r":(?=[\w+/-]+:|//)|(?<!\S)(?:<(?=[-=])|[->~](?=[->=](?!\S)))|(?<=\w)@|\bwww(?=\.)")


def plain(value: object) -> str:
    """`value` as Markdown that shows exactly its text, on one line."""
    line = " ".join(str(value).splitlines()).strip()
    return _PUNCTUATION.sub(r"\\\1", _REWRITTEN.sub("\\g<0>\u2060", line))
