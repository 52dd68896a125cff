import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from cgapp import Analysis, save_analysis
from cgapp.data import examples, load
from cgapp.graph import Constraints
from cgapp.prior import Prior
from tests.browser.driving import choose, drawn_arrows, fill, go, listed_odds, open_tab, press, settle, upload
from tests.browser.graphs import all_drawn_nodes
from tests.data.tables import HOSTILE, clean


def card(page, name):
    return page.locator(".st-key-cards > div").filter(has=page.locator("strong").get_by_text(name, exact=True))


def click(page, scope, label):
    scope.get_by_text(label, exact=True).click()
    settle(page)


def shows(page, words):
    expect(page.get_by_text(words).first).to_be_visible()


@pytest.mark.parametrize(("name", "summary"), [("penguins.csv", "333 of 344 rows"), ("ksl.txt", "1,083 rows")])
def test_a_real_file_goes_from_upload_to_ranked_networks(app, shared, name, summary):
    upload(app, shared / "data/real" / name)
    shows(app, summary)
    press(app, "Find the networks")
    assert len(listed_odds(app)) == 8
    assert len(drawn_arrows(app, "network_graph")) >= 7


def test_choices_change_the_table_and_a_bad_file_changes_nothing(app, tmp_path):
    table = clean(60).assign(treated=lambda t: t.dose > 1, income=lambda t: t.income.mask(t.index < 6))
    table.to_csv(tmp_path / "survey.csv", sep=";", decimal=",", index=False)
    upload(app, tmp_path / "survey.csv")
    shows(app, "60 rows · 6 with gaps · 3 discrete and 2 continuous")
    expect(card(app, "weight").locator(".vega-embed svg, .vega-embed canvas").first).to_be_visible()

    press(app, "Leave out treated")
    click(app, card(app, "weight"), "Discrete")
    expect(card(app, "weight")).to_contain_text("3 bins")
    click(app, card(app, "weight"), "Options")
    fill(app, "Or cut at", "60; 70; 80,5")
    expect(card(app, "weight")).to_contain_text("4 bins")
    press(app, "Back to the defaults")
    app.keyboard.press("Escape")
    settle(app)
    click(app, card(app, "town"), "Continuous")
    expect(card(app, "town")).to_contain_text("holds no numbers")

    open_tab(app, "Missing values")
    expect(app.get_by_text("income (6)")).to_be_visible()
    click(app, app, "Drop them")
    shows(app, "54 of 60 rows")
    shows(app, "costs 6 rows")
    click(app, app, "Make them a level")
    (tmp_path / "empty.csv").write_text("a,b\n")
    upload(app, tmp_path / "empty.csv")
    shows(app, "no rows of data")
    shows(app, "60 rows · 3 discrete and 1 continuous variables · 1 column left out")


def test_sheets_and_examples(app, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        clean().to_excel(book, sheet_name="towns", index=False)
        examples.rats().to_excel(book, sheet_name="rats", index=False)
    upload(app, tmp_path / "book.xlsx")
    shows(app, "40 rows")
    choose(app, "Sheet", "rats")
    shows(app, "24 rows")

    press(app, "Simulated")
    open_tab(app, "True network")
    assert drawn_arrows(app, "true_network") == set(examples.simulated_arrows())
    press(app, "Palmer penguins")
    shows(app, "Kristen Gorman")
    click(app, card(app, "year"), "Left out")
    press(app, "Reset")
    shows(app, "4 discrete and 4 continuous")


def test_a_saved_analysis_opens_and_a_measurement_is_binned_to_be_examined(app, tmp_path):
    rules = Constraints(tiers=[["weight"], ["dose"]])
    analysis = Analysis(load(clean(), name="Survey"), Prior(regression="separate"), rules)
    save_analysis(analysis, tmp_path / "survey.cgapp")
    upload(app, tmp_path / "survey.cgapp")
    expect(card(app, "dose")).to_contain_text("Numeric codes")
    go(app, "Constraints")
    shows(app, "1 pair cannot be examined")
    press(app, "Bin weight")
    shows(app, "3 discrete and 1 continuous")
    expect(app.get_by_text("1 pair cannot be examined")).to_have_count(0)


def test_awkward_names_stay_text_on_every_page(app, tmp_path):
    table = examples.simulate(2, 6, 450, seed=3)[0]
    table.insert(0, "levels", HOSTILE * 50)
    table["c1"] += 3 * table.c1.std() * (table.index % 9)
    table.set_axis(HOSTILE, axis=1).to_csv(tmp_path / "*odd* <b>.csv", index=False)
    upload(app, tmp_path / "*odd* <b>.csv")
    shows(app, "*odd* <b>.csv")
    assert app.locator(".st-key-cards strong").all_inner_texts() == HOSTILE
    tips = []
    for bar in card(app, HOSTILE[0]).locator(".mark-rect path").all():
        bar.hover()
        tips.append(app.locator("#vg-tooltip-element td.value").first.inner_text())
    assert sorted(tips) == sorted(HOSTILE)
    click(app, card(app, HOSTILE[0]), "Continuous")
    shows(app, f"Column “{HOSTILE[0]}” holds no numbers")

    for title in ("Prior", "Constraints", "Networks", "Sensitivity", "Model", "Export"):
        go(app, title)
        main = app.get_by_test_id("stMain")
        assert main.locator("b:text-is('x'), a[href='x'], em:text-is('y'), .katex").count() == 0, title
        assert all(sorted(names) == sorted(HOSTILE) for names in all_drawn_nodes(app)), title
        for words in [main.inner_text(), *main.locator("svg text").all_text_contents()]:
            assert not re.search(r"\\[<*$\[.|]|&lt;|&amp;|\\u[0-9a-f]{4}", words), (title, words)
