import math

import pytest
from markdown_it import MarkdownIt

from cgapp.ui import text


@pytest.mark.parametrize(
    "name", ["<b>x</b>", "</script>", "a.b[0]", "$x$", "*y*", "a|b:c", "体重", "# 1. `a`", "![a](b)", "&amp;", "a\\"]
)
def test_markdown_gives_the_text_back(name):
    (inline,) = [token for token in MarkdownIt().parse(text.plain(name)) if token.type == "inline"]
    assert [(token.type, token.content) for token in inline.children] == [("text", name)]


@pytest.mark.parametrize(
    ("odds", "shown"),
    [
        (1, "1"),
        (0.6803, "0.68"),
        (0.1, "0.10"),
        (0.002005, "0.0020"),
        (9.96e-9, "1 in 100 million"),
        (12.3, "12"),
        (4321, "4,300"),
    ],
)
def test_odds_have_two_digits(odds, shown):
    assert text.odds(math.log(odds)) == shown


def test_numbers_beyond_floats_are_still_shown():
    assert text.odds(-5000 * math.log(10) + math.log(3)) == "1 in over a trillion"
    assert text.odds(380 * math.log(10)) == "over a trillion"
    assert text.big(25 * 10**6000).split() == ["2.5", "×", "10⁶⁰⁰¹"]


def test_a_long_listing_is_counted():
    assert [text.listing("abcd"[:size], 2) for size in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 more",
    ]
