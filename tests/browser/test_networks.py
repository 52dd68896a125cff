import numpy as np
import pandas as pd
from playwright.sync_api import expect

import cgapp
from cgapp.data import examples
from tests.browser.driving import (
    choose,
    click_arrow,
    drag_arrow,
    drawn_arrows,
    fill,
    go,
    listed_odds,
    open_tab,
    pick,
    press,
    settle,
    upload,
)

GRAPH = "network_graph"
NAMES = ["<b>x</b>", "</script>", "<a href=x>", "a.b[0]", "$x$", "*y*", "a|b:c", "größe", "体重"]


def test_from_an_upload_of_the_rats_to_tables_3_and_5(app, tmp_path):
    rats = examples.rats()
    rats.assign(drug=rats["drug"].str[1].astype(int)).to_csv(tmp_path / "rats.csv", index=False)
    upload(app, tmp_path / "rats.csv")
    for kind in ("Continuous", "Discrete"):
        app.get_by_label("Type of drug").get_by_text(kind, exact=True).click()
        settle(app)

    go(app, "Prior")
    expect(app.get_by_label("Exact size")).to_have_value(
        f"{cgapp.with_sizes(cgapp.load(rats)).iss:g}"
    )  # not the example's 12
    fill(app, "Exact size", 12)
    open_tab(app, "Scale and options")
    pick(app, "Bøttcher")
    open_tab(app, "Prior over networks")
    pick(app, "Uniform")
    go(app, "Constraints")
    pick(app, "Forbid both ways")
    drag_arrow(app, "rules_graph", "sex", "drug")
    choose(app, "Tier 1 (earliest)", "w1")
    choose(app, "Tier 2", "w2")
    go(app, "Networks")
    assert listed_odds(app)[:3] == ["1", "0.68", "0.12"]
    assert drawn_arrows(app, GRAPH) == {("drug", "w1"), ("w1", "w2")}
    expect(app.get_by_text("This ranking is proven")).to_be_visible()

    go(app, "Prior")
    drag_arrow(app, "prior_graph", "drug", "w1")
    drag_arrow(app, "prior_graph", "w1", "w2")
    go(app, "Networks")
    assert listed_odds(app) == ["1", "0.59", "0.38", "0.34", "0.17", "0.097", "0.064", "0.056"]


def test_explaining_naming_and_adopting_a_network(visit):
    page = visit("networks")
    click_arrow(page, GRAPH, "w1", "w2")
    rats = examples.rats()
    slope = np.polyfit(rats["w1"], rats["w2"], 1)[0] * 24 / (24 + 6)  # each of 6 cells adds ν − 1 = 1 flat row
    expect(page.locator(".st-key-explanation")).to_contain_text(f"w2 is {slope:.3f} higher")

    page.locator(".st-key-card_2").get_by_role("button", name="Enlarge").click()
    expect(page.get_by_text("odds of 0.68 against the best. Adds sex → w2.")).to_be_visible()
    press(page, "Name")
    fill(page, "Name for this network", "With sex")
    page.keyboard.press("Escape")

    page.locator(".st-key-card_1").get_by_role("button", name="Use as prior").click()
    settle(page)
    assert listed_odds(page)[:3] == ["1", "0.59", "0.38"]  # Table 5
    choose(page, "Network shown", "With sex")
    expect(page.get_by_text("Adds sex → w2; drops drug → w2.").first).to_be_visible()

    open_tab(page, "Search")
    pick(page, "Greedy")
    expect(page.get_by_text("This ranking is not proven")).to_be_visible()
    expect(page.get_by_test_id("stVegaLiteChart").last).to_contain_text("Log posterior behind the best")


def test_the_consensus_follows_its_threshold(visit):
    page = visit("networks")
    open_tab(page, "Arrow probabilities")
    sure = {("drug", "w1"), ("w1", "w2")}
    assert drawn_arrows(page, "probabilities_graph") == sure
    for _ in range(2):  # to about 0.3
        page.locator(".st-key-probabilities_threshold").get_by_role("slider").press("PageDown")
    settle(page)
    assert drawn_arrows(page, "probabilities_graph") == sure | {("sex", "w2")}


def test_the_simulated_example_is_compared_with_its_true_network_and_one_variable_can_be_studied(app):
    press(app, "Simulated")
    go(app, "Networks")
    best = drawn_arrows(app, GRAPH)
    app.locator(f".st-key-{GRAPH}").get_by_label("Focus on one variable").select_option("c5")
    assert set() < drawn_arrows(app, GRAPH) == {arrow for arrow in best if "c5" in arrow}
    app.locator(f".st-key-{GRAPH}").get_by_label("Focus on one variable").select_option(index=0)
    parent, child = min(best)
    choose(app, "Explain an arrow", f"{parent} → {child}")
    assert drawn_arrows(app, GRAPH) == {arrow for arrow in best if child in arrow}
    app.locator(f".st-key-{GRAPH}").get_by_label("Focus on one variable").select_option(index=0)
    press(app, "Compare with the true network")
    assert drawn_arrows(app, GRAPH) >= set(examples.simulated_arrows())


def test_names_stay_text(app, tmp_path):
    chain = np.random.default_rng(0).normal(size=(200, len(NAMES))).cumsum(axis=1)
    pd.DataFrame(chain, columns=NAMES).to_csv(tmp_path / "names.csv", index=False)
    upload(app, tmp_path / "names.csv")
    go(app, "Prior")
    drag_arrow(app, "prior_graph", "<b>x</b>", "$x$")
    drag_arrow(app, "prior_graph", "<b>x</b>", "*y*")
    expect(app.get_by_text("The prior for $x$ and *y* is fitted")).to_be_visible()
    drag_arrow(app, "prior_graph", "$x$", "<b>x</b>")
    expect(app.locator(".st-key-prior_graph").get_by_role("alert")).to_contain_text("<b>x</b> → $x$")
    press(app, "Clear arrows")
    go(app, "Networks")
    assert {name for arrow in drawn_arrows(app, GRAPH) for name in arrow} == set(NAMES)
    open_tab(app, "Arrow probabilities")
    chart = app.get_by_test_id("stVegaLiteChart")
    for name in NAMES:
        expect(chart.get_by_text(name, exact=True)).to_have_count(2)
    chart.locator(".mark-rect.role-mark path").first.hover(force=True)
    expect(app.locator("#vg-tooltip-element")).to_have_text("<b>x</b> – </script>: 1.000")
