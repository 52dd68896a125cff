"""A result stays what it was, and a page says only what happened."""

import urllib.request

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import cgapp
from cgapp.data import examples
from cgapp.prior import log_dag_prior
from tests.browser.driving import (
    box_value,
    choose,
    download,
    drawn_arrows,
    fill,
    go,
    listed_odds,
    open_tab,
    press,
    settle,
    shows,
    upload,
)


def open_saved(page, tmp_path, analysis):
    cgapp.save_analysis(analysis, tmp_path / "analysis.cgapp")
    upload(page, tmp_path / "analysis.cgapp")


def test_a_chosen_network_and_a_chosen_pair_stay_the_same_when_the_ranking_changes(visit):
    page = visit("networks")
    page.locator(".st-key-card_2").get_by_role("button", name="Enlarge").click()
    settle(page)
    press(page, "Download")
    assert download(page, "SVG picture").suggested_filename == "Rats-network-2.svg"
    page.keyboard.press("Escape")
    go(page, "Sensitivity")
    open_tab(page, "Compare networks")
    choose(page, "Second network", "Network 3")
    choose(page, "First network", "Network 2")
    pair = download(page, "Download CSV").path()

    go(page, "Networks")
    fill(page, "Exact size", 2000)
    assert box_value(page, "Network shown").input_value() != "Network 2"
    assert drawn_arrows(page, "network_graph") >= {("drug", "w1"), ("w1", "w2"), ("sex", "w2")}
    open_tab(page, "Search")
    fill(page, "Networks to list", 1)
    expect(box_value(page, "Network shown")).to_have_value("Network 2 (earlier)")
    go(page, "Sensitivity")
    families = ["node", "first_parents", "second_parents"]
    now, then = (pd.read_csv(file)[families] for file in (download(page, "Download CSV").path(), pair))
    pd.testing.assert_frame_equal(*(each.sort_values("node", ignore_index=True) for each in (now, then)))


def test_a_double_click_adopts_one_network_and_one_that_the_search_refuses_is_not_adopted(visit, tmp_path):
    page = visit("networks")
    page.locator(".st-key-card_3").get_by_role("button", name="Use as prior").hover()
    for clicks in (1, 2):  # as on a quick server, the page has changed before the second click
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        settle(page)
    press(page, "Undo")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()

    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.choice(list("abcdefghijklmnopqrstuvwxy"), 400) for name in "abcd"})
    dense = tuple((name, "y") for name in "abcd")  # 25⁴ configurations
    data = cgapp.load(table.assign(y=random.normal(size=400)))
    go(page, "Data")
    open_saved(page, tmp_path, cgapp.Analysis(data, cgapp.Prior(iss=4), named={"dense": dense}))
    go(page, "Networks")
    choose(page, "Network shown", "dense")
    press(page, "Use as prior")
    expect(page.get_by_text("That network cannot be the prior network")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Undo opening analysis.cgapp")).to_be_visible()


def test_a_cancelled_search_keeps_what_was_found_and_find_the_networks_searches(app, tmp_path):
    data = cgapp.load(examples.simulate(25, 35, 1000, seed=1)[0])
    open_saved(app, tmp_path, cgapp.Analysis(data, cgapp.Prior(iss=4), settings=cgapp.Settings("order", effort=0.1)))
    press(app, "Find the networks")
    best, odds = drawn_arrows(app, "network_graph"), listed_odds(app)
    open_tab(app, "Search")
    box = app.get_by_label("Restarts", exact=True)
    box.fill("1000000")
    box.press("Enter")
    again, cancel = app.get_by_role("button", name="Search again"), app.get_by_role("button", name="Cancel")
    expect(again.or_(cancel)).to_be_visible()
    if again.count():
        again.click()
    cancel.click()
    shows(app, "Stopped early")
    open_tab(app, "Gallery")
    prior = cgapp.Prior(iss=4)
    now, then = (
        cgapp.score(data, each, prior) + log_dag_prior(data, each, prior)
        for each in (drawn_arrows(app, "network_graph"), best)
    )
    assert now >= then - 1e-6 and len(listed_odds(app)) == len(odds)

    go(app, "Prior")
    app.get_by_label("Exact size").fill("-1")
    press(app, "Find the networks")
    expect(app.get_by_role("heading", name="Prior", level=1)).to_be_visible()
    shows(app, "imaginary sample size must be above")
    fill(app, "Exact size", 8)
    press(app, "Find the networks", jobs=False)
    cancel.click()  # so it was searching, and not waiting for Search again
    shows(app, "Stopped early")


def test_the_export_page_names_what_is_stale_and_a_download_outlasts_other_visitors(visit):
    page, other = visit("export"), visit()
    press(page, "Build the report")
    go(page, "Prior")
    fill(page, "Exact size", 30)
    go(page, "Export")
    shows(page, "The last report was built before your latest change")
    expect(page.get_by_text("no longer matches your choices")).to_have_count(0)

    first, second = (download(page, "Save the analysis") for _ in range(2))
    assert first.url != second.url
    for title in ("Prior", "Constraints", "Data"):
        go(other, title)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(first.url) as answer:
        assert cgapp.open_analysis(answer.read()).prior.iss == 30
    choose(page, "Network", "Network 3")
    assert download(page, "SVG").suggested_filename == "Rats-network-3.svg"


def test_a_refusal_is_in_view_wherever_its_place_is(visit):
    page = visit("constraints", width=1280, height=500)
    fill(page, "Parent limit", 0)
    open_tab(page, "List of arrows")
    choose(page, "From", "sex")
    choose(page, "To", "w1")
    button = page.get_by_role("button", name="Require", exact=True).last
    button.evaluate("e => e.scrollIntoView({block: 'end'})")  # so that the message's own place is below the window
    button.click()
    refusal = page.get_by_test_id("stAlert").filter(has_text="the parent limit is 0")
    expect(refusal).to_be_in_viewport(ratio=1)
    settle(page)
    expect(refusal).to_be_in_viewport(ratio=1)
