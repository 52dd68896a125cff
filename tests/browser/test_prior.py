from playwright.sync_api import expect

import cgapp
from cgapp.prior import Regression
from tests.browser.driving import (
    choose,
    click_arrow,
    drag_arrow,
    drawn_arrows,
    fill,
    go,
    listed_odds,
    node_point,
    open_tab,
    pick,
    press,
    settle,
)
from tests.browser.graphs import drawn_nodes

GRAPH = "prior_graph"


def expect_score(page, value):
    expect(page.get_by_test_id("stMetricValue")).to_have_text(f"{value:.2f}".replace("-", "−"))


def test_drawing_refusing_removing_and_undoing(visit):
    page = visit("prior")
    drag_arrow(page, GRAPH, "drug", "w1")
    drag_arrow(page, GRAPH, "w1", "w2")
    drawn = {("drug", "w1"), ("w1", "w2")}
    expect_score(page, -150.283)  # Table 5
    expect(page.get_by_text("The data are being used twice")).to_be_visible()

    for parent, child, reason in [("w2", "w1", "form a cycle"), ("w2", "sex", "cannot be a parent of a discrete")]:
        drag_arrow(page, GRAPH, parent, child)
        expect(page.locator(f".st-key-{GRAPH}").get_by_role("alert")).to_contain_text(reason)
        assert drawn_arrows(page, GRAPH) == drawn

    click_arrow(page, GRAPH, "w1", "w2")
    assert drawn_arrows(page, GRAPH) == {("drug", "w1")}
    press(page, "Clear arrows")
    assert drawn_arrows(page, GRAPH) == set()
    press(page, "Undo")
    press(page, "Undo")
    assert drawn_arrows(page, GRAPH) == drawn

    choose(page, "From", "sex")
    choose(page, "To", "w2")
    press(page, "Add arrow")
    assert drawn_arrows(page, GRAPH) == drawn | {("sex", "w2")}
    page.get_by_label("Arrows of the prior network").and_(page.locator("input")).press("Backspace")
    settle(page)
    assert drawn_arrows(page, GRAPH) == {("drug", "w1"), ("sex", "w2")}


def test_a_moved_variable_keeps_its_place_in_other_drawings(visit):
    def place(key):
        return drawn_nodes(page, key)["sex"]

    page = visit("prior")
    press(page, "Move variables")
    before, (x, y) = place(GRAPH), node_point(page, GRAPH, "sex")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 120, y + 40, steps=8)
    page.mouse.up()
    settle(page)
    moved = place(GRAPH)
    assert moved[0] < before[0] - 40
    go(page, "Networks")
    node_point(page, "network_graph", "sex")
    assert place("network_graph") == moved


def test_the_size_stays_valid_and_edited_numbers_and_beliefs_count(visit, rats):
    page = visit("prior")
    fill(page, "Exact size", 6)
    expect(page.get_by_text("must be above 6")).to_be_visible()
    expect(page.get_by_label("Exact size")).to_have_value("12")
    open_tab(page, "Scale and options")
    pick(page, "Heckerman")
    expect(page.get_by_label("Exact size")).to_have_value("24")
    press(page, "Undo")

    open_tab(page, "Parameters")
    choose(page, "Variable", "w1")
    page.get_by_test_id("stDataFrame").dblclick(position={"x": 60, "y": 50})
    page.locator("#portal textarea").fill("20")
    page.keyboard.press("Enter")
    settle(page)
    press(page, "Use these numbers")
    edited = Regression((), (), [20], [[]], [rats.frame["w1"].var(ddof=0)])
    expect_score(page, cgapp.score(rats, [], cgapp.Prior(iss=12, scale="bottcher", parameters={"w1": edited})))
    press(page, "Return to the default")

    open_tab(page, "Prior over networks")
    choose(page, "From", "sex")
    choose(page, "To", "w2")
    press(page, "Set belief")
    go(page, "Networks")
    assert listed_odds(page)[:2] == ["1", f"{1 / (0.6803 * 9):.2f}"]  # Table 3's runner-up, at prior odds of 9
