from playwright.sync_api import expect

from tests.browser.driving import choose, click_arrow, drag_arrow, drawn_arrows, fill, go, open_tab, pick, press

GRAPH = "rules_graph"


def test_rules_are_counted_kept_and_refused_when_they_conflict(visit):
    page = visit("constraints")
    remaining = page.get_by_test_id("stMetricValue")
    expect(remaining).to_have_text("32")
    expect(page.get_by_text("Without constraints there are 144.")).to_be_visible()
    expect(page.get_by_test_id("stVegaLiteChart")).to_contain_text("backwards in time")

    pick(page, "Require")
    drag_arrow(page, GRAPH, "w2", "w1")
    expect(page.locator(f".st-key-{GRAPH}").get_by_role("alert")).to_contain_text("w2 → w1: required, but from a later")
    drag_arrow(page, GRAPH, "sex", "w1")
    expect(remaining).to_have_text("16")
    click_arrow(page, GRAPH, "sex", "drug")
    expect(remaining).to_have_text("32")
    fill(page, "Parent limit", 1)
    expect(remaining).to_have_text("8")
    go(page, "Networks")
    assert ("sex", "w1") in drawn_arrows(page, "network_graph")


def test_a_pair_that_cannot_be_examined_is_named_before_and_beside_the_result(visit):
    page = visit("constraints")
    choose(page, "Tier 2", "drug")
    named = page.get_by_text("1 pair cannot be examined: w1 with drug")
    expect(named).to_be_visible()
    press(page, "Find the networks")
    expect(page.get_by_role("heading", name="Networks", level=1)).to_be_visible()
    expect(named).to_be_visible()
    open_tab(page, "Arrow probabilities")
    expect(page.get_by_test_id("stVegaLiteChart").get_by_text("?", exact=True)).to_have_count(2)

    press(page, "Use the default model")
    expect(named).to_have_count(0)
    assert ("w1", "drug") in drawn_arrows(page, "network_graph")
    press(page, "Undo choosing the default model")
    press(page, "Bin w1")
    expect(named).to_have_count(0)
    expect(page.get_by_text("This scale needs an imaginary sample size above")).to_be_visible()  # there are more cells
    assert {"drug", "w1"} in map(set, drawn_arrows(page, "network_graph"))
