"""Words and numbers as the pages show them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites :emoji: codes, typed arrows and addresses after escapes are undone; an invisible joiner stops it.
_REWRITTEN = re.compile(r":(?=[\w+/-]+:|//)|(?<!\S)(?:<(?=[-=])|[->~](?=[->=](?!\S)))|(?<=\w)@|\bwww(?=\.)")
_TIMES_TEN = "\u00a0×\u00a010"  # unbreakable


def plain(value: object) -> str:
    """`value` as Markdown that shows exactly its text, on one line."""
    line = " ".join(str(value).splitlines()).strip()
    return _PUNCTUATION.sub(r"\\\1", _REWRITTEN.sub("\\g<0>\u2060", line))


def arrow(pair: tuple[str, str]) -> str:
    """A parent and its child, not escaped."""
    return f"{pair[0]} → {pair[1]}"


def listing(items: Iterable[str], most: int = 5) -> str:
    """The items as a phrase, with those past the first `most` only counted. Not escaped."""
    shown = list(items)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def count(number: int, noun: str) -> str:
    """A number with its noun, in the plural where needed."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def odds(log_odds: float) -> str:
    """Odds to two significant digits, from their logarithm, so that the tiniest do not show as zero."""
    if not math.isfinite(log_odds):
        return "0" if log_odds < 0 else "∞"
    if abs(log_odds) < 1e-9:
        return "1"
    if -7 < log_odds < 4.6:
        return f"{math.exp(log_odds):#.2g}".rstrip(".").replace("1.0e+02", "100")
    if 0 < log_odds < 13:
        return f"{float(f'{math.exp(log_odds):.2g}'):,.0f}"
    exponent, fraction = divmod(log_odds / math.log(10), 1)
    digits, carry = f"{10**fraction:.1e}".split("e")
    return f"{digits}e{int(exponent) + int(carry)}"


def big(number: int) -> str:
    """A whole number of any size: in full up to a million million, then as a power of ten."""
    if number < 10**12:
        return f"{number:,}"
    digits, exponent = f"{Decimal(number):.1e}".split("e+")
    return f"{digits}{_TIMES_TEN}{exponent.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
