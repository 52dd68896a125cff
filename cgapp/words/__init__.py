"""The English for results, from their numbers. Nothing here knows the engine, and nothing is escaped.

This module has the small parts: lists, numbers, arrows and long names. The others each say one kind of result.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Context, Decimal
from os.path import commonprefix

Arrow = tuple[str, str]

_LINK = re.compile("( [→–] )")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_NAMES = {2: "million", 3: "billion", 4: "trillion"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def arrow(pair: Arrow) -> str:
    """A parent and its child."""
    return f"{pair[0]} → {pair[1]}"


def spelled(arrows: Iterable[Arrow]) -> str:
    """Arrows on one line: 'a → b, b → c'."""
    return ", ".join(map(arrow, arrows))


def counted(count: int, noun: str) -> str:
    """For example "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[str], most: int = 5) -> str:
    """The items as a phrase, with those past the first `most` only counted."""
    shown = list(items)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def number(value: float, digits: int = 6) -> str:
    """A number for a sentence, to at most `digits` significant digits.

    >>> number(1250.0), number(-0.00004), number(1e10), number(2.5e31)
    ('1,250', '−0.00004', '10 billion', '2.5 × 10³¹')
    """
    if not isinstance(value, int) and not math.isfinite(value):
        return "not a number" if math.isnan(value) else f"{'−' * (value < 0)}infinity"
    size = Context(digits).normalize(abs(Decimal(value if isinstance(value, int) else float(value))))
    power, sign = size.adjusted(), "−" * bool(value < 0)
    if not -7 < power < 15:
        return f"{sign}{size.scaleb(-power):f} × 10{str(power).translate(_RAISED)}"
    thousands = power // 3
    if thousands in _NAMES and len(size.as_tuple().digits) <= 4:  # with more digits, the name would be no shorter
        return f"{sign}{size.scaleb(-3 * thousands):f} {_NAMES[thousands]}"
    return f"{sign}{size:,f}"


def size_text(size: float, digits: int = 3) -> str:
    """An imaginary sample size as people write it: 0.5, 12, 2,000."""
    return number(size, digits)


def estimate(value: float, beside: float | None = None) -> str:
    """A measured amount: three digits, or as many as it takes to show a difference the size of `beside`."""
    size = min(abs(value), abs(beside) * 10) if beside else abs(value)
    if size == 0 or not 1e-4 <= abs(value) < 1e12:
        return number(value, 3)
    decimals = min(2 - math.floor(math.log10(size)), 12)
    if decimals <= -4:
        return number(round(value, decimals), 12)
    grouping = "," if abs(value) >= 1e4 else ""  # a year has no comma
    return f"{round(value, decimals):{grouping}.{max(decimals, 0)}f}".replace("-", "−")


def big(whole: int) -> str:
    """A whole number of any size, on one line: in full below a billion, and from there to two digits."""
    return f"{whole:,}" if whole < 10**9 else number(whole, 2).replace(" ", "\u00a0")


def odds(log_odds: float) -> str:
    """Odds, or a Bayes factor, to two significant digits, from its logarithm. Past a trillion no digit matters.

    >>> [odds(math.log(each)) for each in (0.1, 4321, 2.46e7, 1e-8, 1e300)]
    ['0.10', '4,300', '25 million', '1 in 100 million', 'over a trillion']
    """
    if log_odds == -math.inf:
        return "0"
    if log_odds < -7:
        return f"1 in {odds(-log_odds)}"
    if log_odds > math.log(1e12):
        return "over a trillion"
    if abs(log_odds) < 1e-9:
        return "1"
    ratio = math.exp(log_odds)
    return f"{ratio:#.2g}" if ratio < 9.95 else number(ratio, 2)


def printable(text: str) -> str:
    """`text` with a space for each control character that XML and HTML cannot hold."""
    return _UNPRINTABLE.sub(" ", text)


def shortened(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name in at most `most` characters, with no two alike. A long name loses its middle, unless it differs there.

    Of an arrow or a link, each end is cut by itself.

    >>> list(shortened(["Rate the food at our old hotel", "Rate the beds at our old hotel", "age"], 18).values())
    ['Rate…food at our…', 'Rate…beds at our…', 'age']
    """
    head = most // 2
    cuts = {name: name if len(name) <= most else f"{name[:head]}…{name[head + 1 - most :]}" for name in names}
    if most >= 24 and (links := [parts for name in cuts if len(name) > most and len(parts := _LINK.split(name)) == 3]):
        ends = shortened((end for parts in links for end in parts[::2]), (most - 3) // 2)
        cuts |= {first + joint + second: ends[first] + joint + ends[second] for first, joint, second in links}
    for alike in _alike(cuts):
        ordered = sorted(alike)
        for place, name in enumerate(ordered):
            # In sorted order, the name that shares most of its beginning is a neighbour.
            others = ordered[max(place - 1, 0) : place] + ordered[place + 1 : place + 2]
            if len(name) > most:
                shared = max(len(commonprefix([name, other])) for other in others)  # noqa: RUF071 - these are no paths
                cuts[name] = _around(name, shared, most)
    for place, name in enumerate(sorted(name for alike in _alike(cuts) for name in alike), 1):
        cuts[name] = f"{cuts[name][: most - len(str(place)) - 4]}… ({place})"
    return cuts


def _alike(cuts: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, cut in cuts.items():
        groups[cut].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _around(name: str, place: int, most: int) -> str:
    """The beginning of `name`, and then what stands at `place`, from the start of its word if that is near."""
    head = name[: most // 4].rstrip()
    room = most - len(head) - 2
    start = max(len(head), place - room // 2)
    start = max(start, *(name.rfind(gap, start, place) + 1 for gap in " _.-"))
    return f"{head}…{name[start : start + room].rstrip()}{'…' * (start + room < len(name))}"
