from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

import cgapp
from cgapp.formats import html_report


def parsed(analysis, **options):
    return BeautifulSoup(html_report(analysis, **options), "html.parser")


def test_the_report_tells_the_papers_result(paper):
    page = parsed(paper)
    sections = {section.h2.text: " ".join(section.text.split()) for section in page("section")}
    assert list(sections) == ["Data", "Prior", "Constraints", "Networks", "Sensitivity", "To repeat it"]
    assert "5 to 21, median 8.5" in sections["Data"]
    assert "drug → sex and sex → drug" in sections["Constraints"]
    assert [caption.text for caption in page.select(".few figcaption")][:3] == [
        "1 · odds 1",
        "2 · odds 0.68",
        "3 · odds 0.12",
    ]
    assert "sex → w2" in sections["Sensitivity"]


def test_names_stay_text_and_nothing_is_fetched_or_run(awkward):
    data, arrows = awkward
    rules = cgapp.Constraints(required=arrows, tiers=[["</script>"], ["$x$"]], max_parents=2)
    analysis = cgapp.Analysis(data, cgapp.Prior(network=arrows[:2], beliefs={arrows[0]: 0.5}), rules)
    page = parsed(analysis, sweep=cgapp.sensitivity(data, analysis.prior, rules, iss=[1, 10]))
    assert page.h1.text == "<u>t</u>"
    assert [node.text for node in page.select(".best .node text")] == list(data.variables)
    assert "<i> (" in page.text
    assert not page(["script", "u", "a", "iframe"])
    assert "x" not in [bold.text for bold in page("b")]
    assert all(tag.get("src", tag.get("href", "data:")).startswith("data:") for tag in page(True))
    assert "&lt;b&gt;x&lt;/b&gt;" in b64decode(page.img["src"].split(",")[1]).decode()


def test_a_required_arrow_is_not_passed_off_as_a_finding(paper):
    analysis = replace(paper, rules=replace(paper.rules, required=[("sex", "w1")]))
    page = parsed(analysis, sweep=cgapp.sensitivity(analysis.data, analysis.prior, analysis.rules, iss=[12]))
    opening = " ".join(page.header.text.split())
    assert "of which the rules require 1." in opening and "padlock" in opening
    assert "sex → w1Required by your rules. Without the rule the link would have probability 0.0" in opening
    assert "sex → w1 (required)" in page.text and "drug → w1 (required)" not in page.text


def test_a_control_character_leaves_the_page_and_its_charts_valid(cases):
    text = html_report(cgapp.Analysis(cgapp.load(cases / "control-character.csv")))
    images = BeautifulSoup(text, "html.parser")("img")
    charts = [ElementTree.fromstring(b64decode(image["src"].split(",")[1])) for image in images]
    assert len(charts) == 4 and "\x01" not in text
    assert any(label.startswith("a ") for label in charts[0].itertext())


def test_a_pair_that_cannot_be_examined_is_named(paper):
    analysis = replace(paper, rules=cgapp.Constraints(tiers=[["w1"], ["drug"]]))
    sweep = cgapp.sensitivity(analysis.data, analysis.prior, analysis.rules, iss=[12])
    assert "Cannot be examined: w1 with drug." in parsed(analysis, sweep=sweep).text


def test_a_cancelled_report_is_not_passed_off_as_complete(paper):
    def stop_late(fraction, stage):
        if fraction > 0.5:
            raise cgapp.Cancelled

    with pytest.raises(cgapp.Cancelled):
        html_report(paper, progress=stop_late)
