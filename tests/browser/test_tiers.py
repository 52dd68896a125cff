"""Tiers as bands, required arrows, and what the Constraints page says and where."""

import re
from base64 import b64decode

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import cgapp
from cgapp.analysis import required_evidence
from tests.browser.driving import choose, click_arrow, drag_arrow, fill, go, open_tab, pick, press, settle, upload
from tests.browser.graphs import arrow_kinds, band_box, drawn_nodes, drawn_tiers, node_point

GRAPH = "rules_graph"


def drop(page, key, name, band):
    """Drag a variable to the middle of a band or, for None, to the top left corner of the graph."""
    page.mouse.move(*node_point(page, key, name))
    box = band_box(page, key, band) if band else page.locator(f".st-key-{key} .canvas").bounding_box()
    share = 0.5 if band else 0.05
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + share * box["height"], steps=5)
    page.mouse.up()
    settle(page)


def listed_tiers(page):
    boxes = page.locator("[class*=st-key-tier_] [data-testid=stMultiSelect]").all()
    return [names for box in boxes if (names := {tag.strip() for tag in box.locator("[data-tag]").all_inner_texts()})]


def card(page):
    return b64decode(page.locator(".st-key-card_1 img").get_attribute("src").split(",")[1]).decode()


def test_variables_are_dragged_between_bands_which_every_drawing_shows(visit):
    page = visit("constraints")
    press(page, "Drag into tiers")
    steps = [
        ("drug", "Earlier tier", [{"drug"}, {"w1"}, {"w2"}]),
        ("sex", "Tier 1", [{"drug", "sex"}, {"w1"}, {"w2"}]),
        ("w1", "Tier 3", [{"drug", "sex"}, {"w1", "w2"}]),
        ("sex", None, [{"drug"}, {"w1", "w2"}]),
        ("w2", "Later tier", [{"drug"}, {"w1"}, {"w2"}]),
    ]
    for name, band, tiers in steps:
        drop(page, GRAPH, name, band)
        assert drawn_tiers(page, GRAPH) == listed_tiers(page) == tiers
    press(page, "Undo")
    assert drawn_tiers(page, GRAPH) == steps[-2][2]
    drop(page, GRAPH, "w2", "Later tier")

    for title, key in (("Prior", "prior_graph"), ("Model", "model_graph"), ("Networks", "network_graph")):
        go(page, title)
        assert drawn_tiers(page, key) == tiers
    assert re.findall(r"Tier \d", card(page)) == ["Tier 1", "Tier 2", "Tier 3"]
    before = drawn_nodes(page, "network_graph")
    drop(page, "network_graph", "w2", "Tier 1")  # only the Constraints page changes a rule
    expect(page.locator(".st-key-network_graph").get_by_role("alert")).to_contain_text("w2 is not in tier 1")
    assert drawn_nodes(page, "network_graph") == before


def test_everything_else_shows_all_its_names_and_refusals_are_in_sight(visit, tmp_path):
    names = [f"measure_{number}" for number in range(32)]
    pd.DataFrame(np.random.default_rng(0).normal(size=(60, 32)), columns=names).to_csv(
        tmp_path / "wide.csv", index=False
    )
    page = visit(width=1280, height=800)
    upload(page, tmp_path / "wide.csv")
    go(page, "Constraints")
    pick(page, "Require")
    drag_arrow(page, GRAPH, "measure_1", "measure_0")
    drag_arrow(page, GRAPH, "measure_0", "measure_1")
    expect(page.get_by_text("form a cycle")).to_be_in_viewport(ratio=1)
    fill(page, "Parent limit", 0)
    expect(page.get_by_text("but the parent limit is 0")).to_be_in_viewport(ratio=1)
    choose(page, "Tier 1 (earliest)", "measure_0")
    page.locator(".st-key-tier_1_rest button").click()
    expect(page.get_by_text("from a later tier to an earlier one")).to_be_in_viewport(ratio=1)

    press(page, "Clear arrows")
    page.locator(".st-key-tier_1_rest button").click()
    settle(page)
    assert drawn_tiers(page, GRAPH) == listed_tiers(page) == [set(names[:1]), set(names[1:])]
    page.set_viewport_size({"width": 1280, "height": 1200})
    for tag in page.locator(".st-key-tier_1 [data-tag]").all():
        expect(tag).to_be_in_viewport(ratio=0.99)  # which a box that scrolls would hide


def test_a_required_arrow_is_no_finding_and_an_overruled_belief_gets_a_note(visit, rats):
    page, arrow = visit("prior"), ("sex", "w1")
    open_tab(page, "Prior over networks")
    choose(page, "From", "w2")
    choose(page, "To", "w1")
    press(page, "Set belief")
    note = page.get_by_text("The belief in w2 → w1 has no effect: that arrow leads to an earlier tier.")
    expect(note).to_be_visible()
    go(page, "Constraints")
    expect(note).to_be_visible()
    pick(page, "Require")
    drag_arrow(page, GRAPH, *arrow)

    go(page, "Networks")
    kinds = arrow_kinds(page, "network_graph")
    assert kinds == {arrow: "required", ("drug", "w1"): "plain", ("w1", "w2"): "plain"}
    assert "sex → w1 (required)" in card(page)
    rules = cgapp.Constraints([("drug", "sex"), ("sex", "drug")], [arrow], [["w1"], ["w2"]])
    evidence = required_evidence(rats, kinds, cgapp.Prior(iss=12, scale="bottcher", arrow_odds=1), rules)[arrow]
    assert evidence.probability < 0.2
    expect(page.get_by_text(evidence.verdict)).to_be_visible()
    click_arrow(page, "network_graph", *arrow)
    expect(page.locator(".st-key-explanation")).to_contain_text(evidence.verdict)

    open_tab(page, "Arrow probabilities")
    assert arrow_kinds(page, "probabilities_graph")[arrow] == "required"
    drawn = page.locator(".st-key-probabilities_graph .canvas [data-kind=required]")
    expect(drawn).to_have_text(f"({evidence.probability:.2f})")
    expect(page.get_by_label("Heat map of each pair").get_by_text("R", exact=True)).to_have_count(2)
    open_tab(page, "Bootstrap")
    fill(page, "Resamples", 10)
    press(page, "Run the bootstrap")
    expect(page.get_by_text(re.compile(r"Without the rule, the link’s share of .* would be 0\."))).to_be_visible()
    go(page, "Model")
    assert arrow_kinds(page, "model_graph")[arrow] == "required"
