import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cgapp
from cgapp.data import examples
from tests.browser.driving import choose, click_arrow, drawn_arrows, fill, go, open_tab, pick, press, settle, upload

CHAIN = [("drug", "w1"), ("w1", "w2")]
PAPER = cgapp.Prior(iss=12, scale="bottcher", arrow_odds=1)


@pytest.fixture
def page(visit):
    return visit("model")


def shows(page, words):
    expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()


def charts(page, count):
    """A chart that Vega-Lite refuses leaves its frame behind, so look for marks."""
    drawn = page.get_by_test_id("stVegaLiteChart").filter(has=page.locator(".role-mark > *"), visible=True)
    expect(drawn).to_have_count(count)
    return drawn


def download(page, name):
    with page.expect_download() as pending:
        page.get_by_role("button", name=name).filter(visible=True).first.click()
    return pd.read_csv(pending.value.path())


def test_parameters_arrows_and_added_rows(page, rats, tmp_path):
    model = cgapp.fit(rats, CHAIN, PAPER)
    expect(charts(page, 2).last).to_contain_text("D3 (8 rows)")
    click_arrow(page, "model_graph", "w1", "w2")
    shows(page, cgapp.describe_arrow(model, "w1", "w2").sentence)
    expect(charts(page, 2).last).to_contain_text("w2: slope of w1")

    more = examples.rats().head(6).assign(w2=20)
    more.to_csv(tmp_path / "more.csv", index=False)
    press(page, "Add rows")
    upload(page, tmp_path / "more.csv", within="model_added")
    page.reload()
    shows(page, "24 rows and 6 more from more.csv")
    shows(page, cgapp.describe_arrow(model.update(more), "w1", "w2").sentence)
    press(page, "Remove the added rows")
    shows(page, cgapp.describe_arrow(model, "w1", "w2").sentence)


def test_the_solid_curve_is_the_posterior(page):
    choose(page, "Variable", "w2")
    lines = charts(page, 2).last.locator(".mark-line.role-mark path")
    solid, dashed = (lines.and_(page.locator(f"[aria-label*={name}]")) for name in ("Posterior", "Prior"))
    assert solid.bounding_box()["y"] < dashed.bounding_box()["y"]  # more rows, a higher peak


def test_added_rows_outlast_a_change_of_columns_and_are_saved_once_appended(page, tmp_path):
    examples.rats().head(6).assign(w2=20).to_csv(tmp_path / "more.csv", index=False)
    press(page, "Add rows")
    upload(page, tmp_path / "more.csv", within="model_added")
    page.keyboard.press("Escape")
    go(page, "Data")
    pick(page, "Left out")
    go(page, "Export")
    expect(page.get_by_role("button", name="Save the analysis")).to_have_count(0)
    press(page, "Append to the table")
    with page.expect_download() as pending:
        press(page, "Save the analysis")
    saved = cgapp.open_analysis(pending.value.path())
    assert saved.data.frame.w2.tolist() == [*examples.rats().w2, *[20] * 6]
    assert (saved.data.variables, saved.prior) == (("drug", "w1", "w2"), PAPER)
    go(page, "Model")
    shows(page, "Fitted to 30 rows,")


def test_observing_differs_from_intervening(page, rats):
    open_tab(page, "What if")
    choose(page, "Variables to set", "w1")
    fill(page, "w1", 15)
    seen = cgapp.fit(rats, CHAIN, PAPER).what_if({"w1": 15})
    shows(page, f"D3, {seen['drug'].probabilities['D3']:.0%} (was 33%)")
    shows(page, f"Mean {seen['w2'].mean:.1f}")
    charts(page, 3)
    pick(page, "Intervene")
    shows(page, "drug · unchanged")
    shows(page, "An intervention assumes")
    expect(page.get_by_text("An equivalent network")).to_have_count(0)


def test_predicting_filling_and_simulating(page, rats, tmp_path):
    new = pd.DataFrame({"drug": ["D1", "D3", None], "w1": [None, 12, 6]})
    new.to_csv(tmp_path / "new.csv", index=False)
    new.assign(drug="placebo").to_csv(tmp_path / "bad.csv", index=False)
    model = cgapp.fit(rats, CHAIN, PAPER)
    open_tab(page, "Predict")
    charts(page, 1)
    upload(page, tmp_path / "bad.csv", within="model_new_rows")
    shows(page, "“placebo” (3 rows), a level that the model has not met")
    upload(page, tmp_path / "new.csv", within="model_new_rows")
    choose(page, "Column to predict", "w2")
    charts(page, 1)
    np.testing.assert_allclose(download(page, "Download CSV").iloc[:, 2:6], model.predict(new, "w2"))
    pick(page, "Fill in all gaps")
    shows(page, "8 gaps in 3 rows")
    np.testing.assert_allclose(download(page, "Download CSV").w1, model.fill_in(new).w1)

    open_tab(page, "Simulate")
    fill(page, "Rows", 250)
    np.testing.assert_allclose(download(page, "Download 250 rows").w2, model.sample(250).w2)
    pick(page, "Average networks")
    shows(page, "Weights, best first: 51%, 35%, 6%")  # the first six odds of Bøttcher’s Table 3, normalised


def test_checks(page):
    open_tab(page, "Checks")
    charts(page, 2)
    choose(page, "Variable", "drug")
    charts(page, 1)
    pick(page, "Simulated against real")
    shows(page, "match the real ones in every variable")
    charts(page, 1)
    choose(page, "Against", "drug")
    charts(page, 2)
    pick(page, "Cross-validation")
    shows(page, "Best at predicting rows that it had not seen")
    expect(charts(page, 1)).to_contain_text("Network 5")


def test_odd_names_an_unseen_group_and_a_reversible_arrow(app, tmp_path):
    random = np.random.default_rng(0)
    a, b = np.array([(0, 0), (0, 1), (1, 0)] * 100).T
    x = 3 * a - 4 * b + random.normal(size=300) * (0.5 + a)  # unequal spreads, so that each group has its own
    frame = pd.DataFrame({"<b>x</b>": np.array(["$x$", "*y*"])[a], "a.b[0]": np.array(["a|b:c", "体重"])[b], "rows": x})
    frame.to_csv(tmp_path / "odd.csv", index=False)
    upload(app, tmp_path / "odd.csv")
    go(app, "Model")
    shows(app, "1 of the 4 groups has no rows, and rests on the prior alone")
    expect(charts(app, 2).last).to_contain_text("*y*, 体重 (prior only)")
    shows(app, "where <b>x</b> is “*y*” than where it is “$x$”, with a.b[0] held fixed")
    open_tab(app, "What if")
    for name, level in (("<b>x</b>", "*y*"), ("a.b[0]", "体重")):
        choose(app, "Variables to set", name)
        app.get_by_test_id("stSelectbox").filter(has_text=name).locator("input").click()  # not its tag in the list
        app.get_by_role("option", name=level).click()
        settle(app)
    shows(app, "<b>x</b> is *y* and a.b[0] is 体重")
    shows(app, "Rests on the prior alone")
    pick(app, "Intervene")
    shows(app, "An equivalent network would answer differently")


def test_a_large_network_is_drawn_around_the_chosen_variable(app):
    press(app, "Simulated")
    go(app, "Model")
    choose(app, "Variable", "c5")
    near = drawn_arrows(app, "model_graph")
    assert near and all("c5" in arrow for arrow in near)
    app.get_by_label("Focus on one variable").select_option("c7")
    shows(app, "All parameters of c7")
    assert all("c7" in arrow for arrow in drawn_arrows(app, "model_graph"))
