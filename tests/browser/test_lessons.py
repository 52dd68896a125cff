from urllib.parse import parse_qsl, urlsplit
from zipfile import ZipFile

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import fill, go, pick, press, settle


def takeaway(page):
    return expect(page.locator(".st-key-lesson_takeaway"))


def cells(page, row):
    found = page.get_by_role("row").filter(has_text=row).first
    found.wait_for()
    return found.get_by_role("cell").all_inner_texts()


def slide(page, place, key):
    page.get_by_role("slider").nth(place).press(key)
    page.wait_for_timeout(250)  # a slider waits for more keys before it reports
    settle(page)


def option(page, key, label):
    page.locator(f".st-key-lesson_{key}").get_by_text(label, exact=True).click()
    settle(page)


def settings(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def test_the_rats_from_local_masters_to_the_tables(visit):
    page = visit("lessons?lesson=rats&step=4")
    assert cells(page, "ν = 12")[1] == "ν = 12, μ = 9.75, Φ = 102.6"
    for step, words in (("1", "Four male"), ("2", "used twice"), ("3", "12 rats"), ("5", "odds of 0.68")):
        option(page, "rats_step", step)
        takeaway(page).to_contain_text(words)
    option(page, "rats_step", "6")
    for table, words, odds in (("2", "144 DAGs in 88 classes", "0.30"), ("5", "32 DAGs", "0.59")):
        option(page, "rats_table", table)
        takeaway(page).to_contain_text(words)
        expect(page.get_by_text(odds, exact=True)).to_be_visible()
    assert settings(page) == {"lesson": "rats", "step": "6", "table": "5"}


def test_one_row_at_a_time_equals_all_at_once(visit):
    page = visit("lessons?lesson=updating&rows=23&size=12")
    slide(page, 0, "ArrowRight")
    takeaway(page).to_contain_text("24 real against 12 imaginary")
    assert cells(page, "One row at a time")[1:] == cells(page, "All rows at once")[1:]
    assert cells(page, "One row at a time")[1:4] == ["12", "12", "12"]


def test_equivalent_networks_tie(visit):
    page = visit("lessons?lesson=equivalence")
    for part in ("Ties", "Theorem 8.1"):
        pick(page, part)
        numbers = page.get_by_role("heading", level=2).all_inner_texts()[1:]
        assert numbers[0] == numbers[1] == numbers[2] != numbers[3]
    pick(page, "collider")
    pick(page, "Ties")
    takeaway(page).to_contain_text("The collider wins alone")
    pick(page, "Counting")
    takeaway(page).to_contain_text("543")
    takeaway(page).to_contain_text("144")


def test_skew_and_a_large_size_give_an_arrow(visit):
    page = visit("lessons?lesson=skew&skew=90&size=1")
    takeaway(page).to_contain_text("The empty network wins")
    slide(page, 1, "End")
    takeaway(page).to_contain_text("The arrow wins")
    assert cells(page, "Real rows")[1:] == ["324", "36", "36", "4", "1.00"]
    slide(page, 0, "Home")
    takeaway(page).to_contain_text("The empty network wins")


def test_skew_and_dependence_set_the_optimal_size(visit):
    page = visit("lessons?lesson=optimum")

    def exact(row):
        return float(cells(page, row)[1])

    usual = exact("2,000 rows")
    assert [exact("Four times the rows"), exact("Twice the variables")] == pytest.approx([usual, usual], rel=0.1)
    for slider in (0, 1):
        press(page, "Reset")
        slide(page, slider, "End")
        assert exact("2,000 rows") < usual / 5


def test_more_rows_recover_the_network(visit):
    page = visit("lessons?lesson=recovery&rows=10&sample=2")
    takeaway(page).not_to_contain_text("6 of 6")
    slide(page, 0, "End")
    takeaway(page).to_contain_text("6 of 6 true links are found, and no false one. This is the true network")


def test_links_reset_and_the_visitors_own_analysis(visit, server):
    page = visit("prior")
    fill(page, "Exact size", 77)
    page.goto(f"{server}/lessons?lesson=skew&skew=<b>&size=5000")
    takeaway(page).to_contain_text("The arrow wins")
    assert cells(page, "Imaginary rows")[1] == "1,250"
    assert cells(page, "Real rows")[1] == "324"  # a setting that makes no sense falls back to the default
    press(page, "Reset")
    assert settings(page) == {"lesson": "skew"}
    assert cells(page, "Imaginary rows")[1] == "50"
    pick(page, "1 · The rats")
    expect(page.get_by_text("12 imaginary rats")).to_be_visible()
    go(page, "Prior")
    expect(page.get_by_label("Exact size")).to_have_value("77")


def test_the_tables_and_networks_on_the_screen_are_downloaded(visit):
    page = visit("lessons?lesson=rats&step=4")
    with page.expect_download() as pending:
        press(page, "Download all")
    with ZipFile(pending.value.path()) as archive:
        assert archive.read("The family of w2.png").startswith(b"\x89PNG")
        assert pd.read_csv(archive.open("The family of w2.csv")).to_numpy().tolist() == [["sex", "w2"], ["w1", "w2"]]
        masters = pd.read_csv(archive.open("Imaginary rats by sex.csv"))
    assert masters["Scatter Φ"].tolist() == ["51.3, 0; 0, 22.9"] * 2


def test_the_words_fit_the_picture_at_the_ends_of_the_controls(visit, server):
    page = visit("lessons?lesson=rats&step=2&table=6")
    takeaway(page).to_contain_text("worth 2,000 rats, hard enough to decide the ranking")
    cases = {
        "rats&step=2&table=5": ("worth 12 rats, gently", "decide"),
        "skew&skew=60&size=100000": ("nearly a tie", " to 1"),
        "optimum&skew=0&dependence=0": ("no size is too large", "The optimal size is"),
        "optimum&skew=0&dependence=10": ("chance in a small sample counts too", "Skew and dependence set it"),
        "optimum&skew=90&dependence=20": ("little room to fall", "Skew and dependence set it"),
        "optimum": ("Skew and dependence set it", "little room"),
        "recovery&rows=2560": ("2,560 rows are not yet enough", "few rows"),
    }
    for address, (said, unsaid) in cases.items():
        page.goto(f"{server}/lessons?lesson={address}")
        takeaway(page).to_contain_text(said)
        takeaway(page).not_to_contain_text(unsaid)
        if address == "optimum&skew=0&dependence=0":  # the orange dots are at the top, as the words say
            dots = page.get_by_test_id("stVegaLiteChart").locator(".mark-symbol.role-mark path")
            top = page.get_by_text("3,000 or more").bounding_box()["y"]
            assert [dot.bounding_box()["y"] for dot in dots.all()] == pytest.approx([top] * 4, abs=15)
