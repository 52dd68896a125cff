"""What must be possible to read: odd and long names, explanations, small screens, and the dark theme."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import choose, click_arrow, drag_arrow, fill, go, open_tab, pick, settle, upload
from tests.browser.graphs import drawn_arrows, drawn_nodes

GRAPH = "network_graph"
THINGS = ["price", "staff", "parking"]
QUESTIONS = [f"How satisfied were you with the hotel's {thing} during your last visit to us?" for thing in THINGS]


def open_table(page, folder, columns):
    pd.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    upload(page, folder / "table.csv")


def cut_off(texts):
    """Those of the elements that reach past the side of the screen, or of anything that hides its overflow."""
    script = """texts => texts.filter(text => {
        const box = text.getBoundingClientRect();
        for (let outer = text.parentElement; outer; outer = outer.parentElement) {
            const frame = outer.getBoundingClientRect(), hides = getComputedStyle(outer).overflowX !== 'visible';
            if (hides && (box.left < frame.left - 1 || box.right > frame.right + 1)) return true;
        }
        return box.right > innerWidth;
    }).map(text => text.textContent)"""
    texts.first.wait_for()
    return texts.evaluate_all(script)


def test_javascripts_own_words_and_long_names_are_drawn_and_told_apart(app, tmp_path):
    rng, levels = np.random.default_rng(0), ["__proto__", "constructor", "toString"]
    codes, noise = rng.integers(3, size=300), rng.normal(size=(4, 300))
    columns = {"__proto__": np.array(levels)[codes], "constructor": 3 * codes + noise[0]}
    open_table(app, tmp_path, columns | dict(zip(QUESTIONS, noise[1:].cumsum(axis=0), strict=True)))
    bars = app.get_by_test_id("stVegaLiteChart").first.locator(".mark-rect.role-mark path")
    expect(bars).to_have_count(3)
    assert len({bar.bounding_box()["x"] for bar in bars.all()}) == 3

    go(app, "Constraints")
    drag_arrow(app, "rules_graph", "constructor", QUESTIONS[0])
    assert drawn_arrows(app, "rules_graph") == {("constructor", QUESTIONS[0])}
    for thing in THINGS:
        expect(app.locator(".canvas .node text", has_text=thing)).to_have_count(1)
        expect(app.get_by_test_id("stVegaLiteChart").locator("text", has_text=thing)).to_have_count(2)

    go(app, "Networks")
    assert set(drawn_nodes(app, GRAPH)) == {*columns, *QUESTIONS}
    click_arrow(app, GRAPH, "__proto__", "constructor")
    chart = app.locator(".st-key-explanation").get_by_test_id("stVegaLiteChart")
    means = chart.locator(".mark-rect.role-mark path")
    expect(means).to_have_count(3)
    assert len({round(mean.bounding_box()["y"]) for mean in means.all()}) == 3


def test_an_arrow_has_one_sentence_and_its_data_and_a_bend_is_named(app, tmp_path):
    rng = np.random.default_rng(1)
    parents = dict(zip(["dose", "age", "weight", "height", "pulse"], rng.normal(size=(5, 500)), strict=True))
    response = sum(parents.values()) + 0.4 * parents["dose"] ** 2 + 0.5 * rng.normal(size=500)
    open_table(app, tmp_path, parents | {"response": response})
    go(app, "Networks")
    explanation = app.locator(".st-key-explanation")
    for parent, curved in (("dose", True), ("age", False)):
        choose(app, "Explain an arrow", f"{parent} → response")
        sentence = explanation.locator("p").first.inner_text()
        assert ("clearly curved" in sentence) == curved and f"more of {parent}" in sentence and ". " not in sentence
        expect(explanation.locator(".mark-symbol.role-mark path")).to_have_count(500)
        expect(explanation.locator(".mark-line.role-mark path")).to_have_count(1 + curved)
        expect(explanation).to_contain_text("adjusted for")

    go(app, "Model")
    sentences = app.get_by_text("other parents held fixed")
    expect(sentences).to_have_count(1)
    app.locator(".st-key-explained_parent").get_by_text("dose").click()
    expect(sentences).to_contain_text("clearly curved")
    open_tab(app, "Checks")
    expect(app.get_by_text(re.compile("^Look for"))).to_have_count(2)
    expect(app.get_by_text("Good:")).to_have_count(0)


def test_huge_and_tiny_numbers_are_in_words(app, tmp_path):
    x, noise = np.random.default_rng(2).normal(size=(2, 600))
    open_table(app, tmp_path, {"budget": 3e10 * x, "cost": 3e10 * (x + 0.1 * noise)})
    go(app, "Networks")
    main = app.get_by_test_id("stMain")
    choose(app, "Explain an arrow", "budget")
    expect(main).to_contain_text("over a trillion times as probable")
    expect(main).to_contain_text("odds 1 in over a trillion")
    expect(main).to_contain_text("For each 10 billion more")
    assert not re.search(r"\de[-+]?\d|\d{7}", main.inner_text())
    fill(app, "Exact size", 10**10)
    expect(main.get_by_role("alert")).to_contain_text("10 billion")


def test_the_matrix_keeps_its_legend_on_a_tablet(visit, tmp_path):
    page = visit(width=768, height=1024)
    for width in (5, 14, 26, 45):
        names = [f"a long name of a measurement {number}" for number in range(width)]
        columns = dict(zip(names, np.random.default_rng(3).normal(size=(width, 60)), strict=True))
        go(page, "Data")
        open_table(page, tmp_path, columns | {"group": ["a", "b"] * 30} if width == 5 else columns)
        go(page, "Constraints")
        chart = page.get_by_test_id("stVegaLiteChart")
        assert not cut_off(chart.locator(".role-legend text"))
        last = chart.locator(".mark-rect.role-mark path").nth(width - 2)
        last.scroll_into_view_if_needed()
        expect(last).to_be_in_viewport(ratio=0.9)


def test_lesson_3_fits_a_phone(visit):
    page = visit("lessons?lesson=equivalence", width=375, height=700)
    for part in ("Ties", "Theorem 8.1"):
        pick(page, part)
        lesson = page.locator(".st-key-lesson")
        assert not cut_off(lesson.locator("img, h2, p"))
        assert min(picture.bounding_box()["width"] for picture in lesson.locator("img").all()) > 100
        assert all(number.bounding_box()["height"] < 60 for number in lesson.locator("h2").all()[1:])  # on one line


def test_white_text_on_blue_can_be_read_in_the_dark(visit):
    def luminance(colour):
        channels = np.array(re.findall(r"[\d.]+", colour)[:3], float) / 255
        return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ [
            0.2126,
            0.7152,
            0.0722,
        ]

    page = visit("constraints", dark=True)
    button = page.get_by_role("button", name="Find the networks")
    for element in (button, page.locator("[data-tag]").first, page.get_by_role("button", name="Draw arrows"), button):
        colours = element.evaluate("e => [getComputedStyle(e).color, getComputedStyle(e).backgroundColor]")
        dark, light = sorted(map(luminance, colours))
        assert (light + 0.05) / (dark + 0.05) >= 4.5
        button.hover()
        settle(page)
