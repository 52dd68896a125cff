"""The sizes that are chosen from the table, on the pages."""

import re

from playwright.sync_api import expect

import cgapp
from cgapp.words import number
from tests.answers.trials import planted
from tests.browser.driving import choose, fill, go, open_tab, pick, press, upload


def test_sizes_move_together_and_apart_and_go_back_to_the_tables(app, tmp_path):
    planted(300, 0).to_csv(tmp_path / "trial.csv", index=False)
    iss, nu, _ = cgapp.with_sizes(cgapp.load(tmp_path / "trial.csv")).sizes

    def shows(origin, categories, measurements):
        sizes = f"{number(categories)} rows for the categories and {number(measurements)} for the measurements"
        expect(app.get_by_text(f"{origin}: the prior counts as {sizes}")).to_be_visible()

    upload(app, tmp_path / "trial.csv")
    go(app, "Prior")
    shows("Chosen from your table", iss, nu)
    open_tab(app, "Why these sizes?")
    expect(app.get_by_text(f"measurements: {number(nu)}")).to_be_visible()
    fill(app, "Exact size", 2 * iss)
    shows("Your own choice", 2 * iss, 2 * nu)
    pick(app, "Move the two apart")
    fill(app, "Its exact size", 3)
    shows("Your own choice", 2 * iss, 3)
    press(app, "One size for both")
    expect(app.get_by_label("Its exact size")).to_have_value(f"{2 * iss:g}")
    press(app, "Choose from the table")
    shows("Chosen from your table", iss, nu)

    go(app, "Sensitivity")
    expect(
        app.get_by_text(re.compile("Over the plausible .* 4 links hold throughout and none depends"))
    ).to_be_visible()
    expect(app.get_by_role("button", name=f"{number(iss)} is your size")).to_be_disabled()
    open_tab(app, "Other priors")
    pick(app, "Transforms")
    expect(app.get_by_text("No transforms").first).to_be_visible()

    go(app, "Model")
    open_tab(app, "What if")
    choose(app, "Show only", "visits")
    expect(app.get_by_text(re.compile(r"90% between 0 and \d+$"))).to_be_visible()
