import itertools

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import choose, expand, go, open_tab, pick, press, settle, upload


def chart_texts(page):
    """All the words in the charts that are on view."""
    charts = page.get_by_test_id("stVegaLiteChart").filter(visible=True)
    for chart in charts.all():
        chart.locator("svg text").first.wait_for(state="attached")
    return charts.locator("svg text").all_text_contents()


def downloaded(page, label):
    page.get_by_role("button", name="Download").filter(visible=True).first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name=label).filter(visible=True).click()
    page.keyboard.press("Escape")
    return download.value.path()


def test_the_sweep_of_the_rats_and_choosing_a_point(visit):
    page = visit("sensitivity")
    expect(page.get_by_text("6.3 to 37.2, 2 links hold throughout and none depends on the prior")).to_be_visible()
    expect(page.get_by_text("gains sex → w2 at about 27")).to_be_visible()
    expect(page.get_by_text("no link flips from 6.3 to 71")).to_be_visible()
    words = {"drug → w1", "holds", "no evidence", "Odds against the best", "Arrows", "Relative log evidence"}
    assert words <= set(chart_texts(page))
    links = pd.read_csv(downloaded(page, "CSV table")).set_index(["iss", "link"])
    assert round(links.probability[12, "sex → w2"], 6) == 0.384466
    assert downloaded(page, "PNG picture").read_bytes().startswith(b"\x89PNG")

    point = page.locator(".st-key-sensitivity_point")
    expect(point).to_contain_text("Network A is best at size 12, with 2 arrows")
    cells = page.locator(".st-key-sensitivity_heatmap .mark-rect.role-mark path[aria-label*='Link:']")
    cells.last.click(position={"x": 3, "y": 3})
    expect(point).to_contain_text("Network C is best at size 1,300, with 4 arrows")
    expect(point).to_contain_text("Adds drug → w2 and sex → w2")
    press(page, "Use size 1,300")
    expect(page.get_by_text("Your own size, 1,300, is not among them")).to_be_visible()

    expand(page, "Options of the sweep")
    choose(page, "Largest size", "20")
    expect(page.get_by_text("6.3 to 20, 2 links hold throughout and none depends")).to_be_visible()
    page.reload()
    page.get_by_text("6.3 to 20, 2 links").wait_for()
    page.get_by_role("slider").first.press("ArrowLeft")  # a run during which the options are out of sight
    settle(page)
    expand(page, "Options of the sweep")
    choose(page, "Search at each size", "Thorough")
    expect(page.get_by_text("6.3 to 20, 2 links hold throughout")).to_be_visible()
    expect(page.get_by_role("switch", name="Compute arrow probabilities")).to_be_checked()
    go(page, "Prior")
    expect(page.get_by_label("Exact size")).to_have_value("1300")


def test_the_other_questions_on_the_rats(visit):
    page = visit("sensitivity")
    open_tab(page, "Other priors")
    assert {"0.38", "0.69", "0.53"} <= set(chart_texts(page))  # from Tables 3, 5 and 4
    for words in ("0.68", "0.59", "Uses the data twice"):
        expect(page.get_by_text(words, exact=True).first).to_be_visible()
    pick(page, "Scale")
    expect(page.get_by_text("Skipped. The heckerman scale needs")).to_be_visible()

    open_tab(page, "Why this arrow?")
    choose(page, "One variable", "drug")
    choose(page, "The other", "w1")
    expect(page.get_by_text("the data speak for drug → w1 by a Bayes factor of 6,300")).to_be_visible()
    assert {"drug → w1 against no arrow", "D3"} <= set(chart_texts(page))

    open_tab(page, "Compare networks")
    choose(page, "Second network", "Empty network")
    expect(page.get_by_text("favour the first network by a Bayes factor of 3.4 million")).to_be_visible()
    assert {"w1", "w2", "+8.75", "+6.27"} <= set(chart_texts(page))

    open_tab(page, "Optimal size")
    press(page, "Use size 9.14")
    expect(page.get_by_role("button", name="9.14 is your size")).to_be_disabled()
    page.reload()
    settle(page)
    expect(page.get_by_text("most probable at an imaginary sample size of 9.14")).to_be_visible()


def test_skew_and_odd_names_in_an_uploaded_table(app, tmp_path):
    cells = np.array(list(itertools.product(["*y*", "</script>"], ["$x$", "体重"]))).repeat([324, 36, 36, 4], axis=0)
    pd.DataFrame(cells, columns=["<b>x</b>", "a.b[0]"]).to_csv(tmp_path / "skewed.csv", index=False)
    upload(app, tmp_path / "skewed.csv")
    go(app, "Sensitivity")
    assert "<b>x</b> – a.b[0]" in chart_texts(app)
    expect(app.get_by_text("no link flips from 0.25 to 37")).to_be_visible()
    app.get_by_role("slider").press("End")
    expect(app.get_by_text("Owed to skewed margins")).to_contain_text("a.b[0]")
    press(app, "Use size 400")

    open_tab(app, "Why this arrow?")
    assert {"<b>x</b>", "a.b[0]", "*y*", "</script>", "$x$", "体重", "324", "Steck's approximation"} <= set(
        chart_texts(app)
    )
    expect(app.get_by_test_id("stMetric").filter(has_text="N·U − d_F")).to_contain_text("162.8")
    expect(app.get_by_text("Favoured only because of skewed margins")).to_contain_text("<b>x</b>")


def test_evidence_without_a_maximum_offers_no_size(app, tmp_path):
    even = pd.DataFrame([*itertools.product("ab", "cd")] * 20, columns=["first", "second"])
    even.to_csv(tmp_path / "even.csv", index=False)
    upload(app, tmp_path / "even.csv")
    go(app, "Sensitivity")
    open_tab(app, "Optimal size")
    expect(app.get_by_text("The evidence has no finite maximum")).to_be_visible()
    expect(app.get_by_role("button", name="Use size")).to_have_count(0)
