from xml.etree import ElementTree

import altair as alt
import pandas as pd

from cgapp.drawing.chart_text import legible
from cgapp.formats import chart_svg


def drawn(levels):
    """The bars of a chart with one for each level, and the labels of its axis and legend."""
    bars = alt.Chart(pd.DataFrame({"level": levels, "rows": 1})).mark_bar()
    chart = bars.encode(y=alt.Y("level:N", scale={"domain": levels}), x="sum(rows):Q", color="level:N")
    marks = {group.get("class"): group for group in ElementTree.fromstring(chart_svg(legible(chart.to_dict()))).iter()}
    texts = [text.text.strip("\u2060") for text in marks["marks"].iterfind(".//{*}text")]
    return marks["mark-rect role-mark marks"], [text for text in texts if not text[0].isdigit() and text != "level"]


def test_any_text_is_a_level():
    levels = ["__proto__", "constructor", "toString", "plain"]
    bars, labels = drawn(levels)
    assert len({(bar.get("d"), bar.get("fill")) for bar in bars}) == 4
    assert all(labels.count(level) == 2 for level in levels)


def test_long_labels_that_begin_alike_are_told_apart():
    things = ['"price"', "staff\\", "größe"]
    _, labels = drawn([f"How satisfied were you with the hotel's {thing} during your last visit?" for thing in things])
    assert all(sum(thing in label for label in labels) == 2 for thing in things)
