"""Whatever a visitor changes, their other choices stay, and Undo takes it back."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import cgapp
from cgapp.data import examples
from tests.browser.driving import (
    choose,
    download,
    drag_arrow,
    drawn_arrows,
    fill,
    go,
    node_point,
    open_tab,
    pick,
    press,
    set_type,
    settle,
    shows,
    upload,
)
from tests.browser.graphs import drawn_nodes


def passengers(rows):
    random = np.random.default_rng(0)
    deck = random.choice(["upper", "middle", "lower"], rows)
    return pd.DataFrame(
        {
            "deck": deck,
            "sex": random.choice(["f", "m"], rows),
            "age": random.normal(35, 9, rows).round(1),
            "fare": random.lognormal(3 + 0.3 * (deck == "upper"), 1, rows).round(2),
            "port": random.choice(["C", "Q", "S"], rows),
        }
    )


def upload_table(page, path, table):
    table.to_csv(path, index=False)
    upload(page, path)


def saved(page):
    """The analysis as the Export page saves it. Ends on the Data page."""
    go(page, "Export")
    analysis = cgapp.open_analysis(download(page, "Save the analysis").path())
    go(page, "Data")
    return analysis


def offers(page, verb, change):
    expect(page.locator(f".st-key-{verb.lower()} button p").first).to_have_text(f"{verb} {change}".strip())


def test_choices_outlast_a_new_version_of_the_file_a_bad_file_and_a_column_left_out(app, tmp_path):
    file, longer = tmp_path / "ship.csv", passengers(350)
    upload_table(app, file, longer.head(300))
    automatic = cgapp.load(file).encoding.transforms["fare"]
    assert not automatic.is_identity
    set_type(app, "port", "Left out")
    set_type(app, "fare", "Discrete")
    set_type(app, "fare", "Continuous")
    go(app, "Prior")
    drag_arrow(app, "prior_graph", "age", "fare")
    go(app, "Constraints")
    drag_arrow(app, "rules_graph", "sex", "deck")
    choose(app, "Tier 1 (earliest)", "age")
    choose(app, "Tier 2", "fare")
    before = saved(app)
    assert before.data.encoding.transforms["fare"] == automatic
    assert before.rules == cgapp.Constraints(forbidden=[("sex", "deck")], tiers=[["age"], ["fare"]])

    upload_table(app, tmp_path / "one.csv", longer[["age"]])
    shows(app, "has only one column")
    shows(app, "300 rows · 2 discrete and 2 continuous")

    upload_table(app, file, longer.assign(height=np.random.default_rng(1).normal(170, 8, 350)))
    shows(app, "350 rows · 2 discrete and 3 continuous variables · 1 column left out")
    shows(app, "Your choices for ship.csv were carried over")
    set_type(app, "age", "Left out")
    shows(app, "Set aside for as long as it does not fit: the tier of age and the prior arrow age → fare")
    press(app, "2 set aside")
    shows(app, "These do not count now")
    app.keyboard.press("Escape")
    set_type(app, "age", "Continuous")
    shows(app, "Back in use")
    after = saved(app)
    assert (after.prior, after.rules, after.data.choices) == (before.prior, before.rules, before.data.choices)

    upload_table(app, file, longer.assign(port=np.nan).drop(columns="sex"))
    shows(app, "1 set aside")
    for change in ("opening ship.csv", "making age continuous", "leaving out age", "opening ship.csv"):
        offers(app, "Undo", change)
        press(app, "Undo")
        offers(app, "Redo", change)
    shows(app, "300 rows")
    press(app, "Reset")
    shows(app, "300 rows · 3 discrete and 2 continuous")
    offers(app, "Redo", "")


def test_a_file_that_fails_to_load_can_be_read_another_way(app, tmp_path):
    passengers(100).to_csv(tmp_path / "ship.csv", index=False, encoding="utf_16_le", sep="|")
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        passengers(200)[["age"]].to_excel(book, sheet_name="ages", index=False)
        pd.DataFrame({"note": ["Read me"]}).to_excel(book, sheet_name="cover", index=False)
    upload(app, tmp_path / "book.xlsx")
    shows(app, "only one column")
    choose(app, "Sheet", "cover")
    shows(app, "book.xlsx was not opened")
    press(app, "Give up")
    expect(app.get_by_text("was not opened")).to_have_count(0)

    upload(app, tmp_path / "ship.csv")
    shows(app, "ship.csv was not opened")
    offers(app, "Undo", "")
    choose(app, "Character set", "UTF-16 without a mark")
    shows(app, "100 rows · 3 discrete and 2 continuous")
    expect(app.get_by_text("was not opened")).to_have_count(0)


def test_what_cannot_be_kept_is_said_until_it_is_dismissed(app, tmp_path):
    upload_table(app, tmp_path / "ship.csv", passengers(100))
    set_type(app, "age", "Discrete")
    upload_table(app, tmp_path / "ship.csv", passengers(100).drop(columns="age"))
    notice = app.get_by_text("Could not be kept on opening ship.csv: the column choices for age")
    go(app, "Prior")
    app.reload()
    expect(notice).to_be_visible()
    press(app, "Dismiss")
    expect(notice).to_have_count(0)


def test_a_sheet_a_header_and_an_example_are_as_they_were_left(app, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        passengers(100).to_excel(book, sheet_name="ship", index=False)
        examples.rats().to_excel(book, sheet_name="rats", index=False)
    press(app, "Palmer penguins")
    go(app, "Prior")
    drag_arrow(app, "prior_graph", "species", "island")
    go(app, "Data")
    press(app, "Rats")
    upload(app, tmp_path / "book.xlsx")
    set_type(app, "port", "Left out")
    go(app, "Prior")
    drag_arrow(app, "prior_graph", "deck", "fare")
    go(app, "Data")
    choose(app, "Sheet", "rats")
    shows(app, "24 rows")
    offers(app, "Undo", "opening the sheet rats")
    choose(app, "Sheet", "ship")
    open_tab(app, "File")
    choose(app, "Column names", "No header")
    shows(app, "101 rows")
    choose(app, "Column names", "Automatic")
    shows(app, "100 rows · 2 discrete and 2 continuous variables · 1 column left out")
    go(app, "Prior")
    assert drawn_arrows(app, "prior_graph") == {("deck", "fare")}
    go(app, "Data")
    press(app, "Palmer penguins")
    go(app, "Prior")
    assert drawn_arrows(app, "prior_graph") == {("species", "island")}


def test_undo_and_redo_are_on_every_page_and_a_move_is_a_step_of_its_own(visit):
    page = visit("prior")
    offers(page, "Undo", "")
    drag_arrow(page, "prior_graph", "drug", "w1")
    press(page, "Move variables")
    places, (x, y) = drawn_nodes(page, "prior_graph"), node_point(page, "prior_graph", "sex")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 120, y, steps=8)
    page.mouse.up()
    offers(page, "Undo", "moving sex")
    page.locator(".st-key-undo button").hover()
    expect(page.get_by_title("Undo moving sex")).to_be_visible()
    press(page, "Undo")
    assert (drawn_nodes(page, "prior_graph"), drawn_arrows(page, "prior_graph")) == (places, {("drug", "w1")})

    fill(page, "Exact size", 30)
    for title in ("Data", "Constraints", "Networks", "Sensitivity", "Model", "Export", "Lessons"):
        go(page, title, jobs=False)
        offers(page, "Undo", "setting the imaginary sample size to 30")
        press(page, "Undo", jobs=False)
        offers(page, "Undo", "adding the prior arrow drug → w1")
        press(page, "Redo", jobs=False)
    go(page, "Prior")
    expect(page.get_by_label("Exact size")).to_have_value("30")


def type_cell(page, column, text):
    page.get_by_test_id("stDataFrame").dblclick(position={"x": 60 + 130 * column, "y": 50})
    page.locator("#portal").locator("input, textarea").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_typed_parameters_are_read_as_typed_and_wait_for_their_parents(visit):
    page = visit("prior")
    open_tab(page, "Parameters")
    choose(page, "Variable", "w1")
    type_cell(page, 0, "much")
    press(page, "Use these numbers")
    shows(page, "“much”, which is not a number")
    type_cell(page, 0, "0,8")
    type_cell(page, 1, "1e-3")
    press(page, "Use these numbers")
    offers(page, "Undo", "changing the parameters of w1")

    drag_arrow(page, "prior_graph", "sex", "w1")
    shows(page, "Set aside for as long as it does not fit: your parameters for w1")
    go(page, "Networks")
    page.locator(".st-key-card_1").get_by_role("button", name="Use as prior").click()
    settle(page)
    go(page, "Prior")
    press(page, "Clear arrows")
    shows(page, "These are your own numbers")
    typed = saved(page).prior.parameters["w1"]
    assert (typed.intercepts, typed.variances) == ((0.8,), (0.001,))


def test_a_question_stays_with_its_variable_when_another_column_is_left_out(visit):
    page = visit("model")
    open_tab(page, "What if")
    choose(page, "Variables to set", "w1")
    fill(page, "w1", 7.5)
    pick(page, "Intervene")
    go(page, "Data")
    set_type(page, "sex", "Left out")
    go(page, "Model")
    shows(page, "If you set w1 to 7.5")
