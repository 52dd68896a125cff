"""Lists and numbers in words, for the library's verdicts and the pages alike. Nothing here is escaped."""

import math
from collections.abc import Iterable


def arrow(pair: tuple[str, str]) -> str:
    """A parent and its child."""
    return f"{pair[0]} → {pair[1]}"


def counted(number: int, noun: str) -> str:
    """For example "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[str], most: int = 5) -> str:
    """The items as a phrase, with those past the first `most` only counted."""
    shown = list(items)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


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
