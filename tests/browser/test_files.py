"""What the Data page says about an untidy file, and what the Model page does with untidy new rows."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import (
    choose,
    download,
    expand,
    fill,
    go,
    open_tab,
    pick,
    press,
    set_type,
    settle,
    shows,
    upload,
)
from tests.data.tables import clean


def untidy():
    random, table = np.random.default_rng(4), clean(120)
    return table.assign(
        weight=table.weight.mask(table.index % 20 == 3, -99).astype(str) + " kg",
        fare=random.lognormal(3, 1, 120).round(2) * 1e9,
        serial=np.arange(120) + 1,
        level=table.dose.map({1: "low", 2: "mid", 3: "high"}),
        deck=np.where(table.town == "Köln", random.choice(["A", "B"], 120), None),  # the others have none
        **pd.get_dummies(random.choice(list("abc"), 120), prefix="site", dtype=int),
    )


def card(page, name):
    return page.locator(".st-key-cards > div").filter(has=page.locator("strong").get_by_text(name, exact=True))


def test_the_review_box_names_each_change_and_takes_it_back(app, tmp_path):
    (tmp_path / "survey.csv").write_text("A survey\n" + untidy().to_csv(index=False))
    upload(app, tmp_path / "survey.csv")
    shows(app, "114 of 120 rows")
    review = app.locator(".st-key-review")
    expand(app, re.compile(r"^\d+ more$"))
    for words in (
        "“-99” (6 rows)",
        "“serial” is left out",
        "“level”, which is kept",
        "A survey",
        "unit, “kg”",
        "row 4, 24",
    ):
        expect(review).to_contain_text(words)
    open_tab(app, "Preview")
    open_tab(app, "Columns")
    press(app, "It is data")
    shows(app, "120 rows ·")
    press(app, "Keep them apart")
    expect(card(app, "site")).to_contain_text("kept apart")

    set_type(app, "level", "Left out")
    expect(card(app, "dose")).to_contain_text("which you left out")
    set_type(app, "fare", "Discrete")
    set_type(app, "fare", "Continuous")
    expect(card(app, "fare")).to_contain_text("Normalised")
    card(app, "income").get_by_text("Options").click()
    settle(app)
    fill(app, "Or cut at", "28000,32000,90000")
    expect(card(app, "income")).to_contain_text("3 bins. There is no cut at “90000”")


def test_new_rows_come_back_as_they_were_with_answers_and_flags(app, tmp_path):
    untidy().to_csv(tmp_path / "survey.csv", index=False)
    lines = ["id,zip,town,weight,income,deck", "100000000000000001,02134,Oslo,70.10 kg,30000,", ",,,,,"]
    lines += ["100000000000000003,00501,Köln,300 g,3000000,", "100000000000000004,00502,Köln,71,,"]
    (tmp_path / "new.csv").write_text("\n".join(lines))
    upload(app, tmp_path / "survey.csv")
    press(app, "Find the networks")
    go(app, "Model")
    open_tab(app, "Predict")
    upload(app, tmp_path / "new.csv", within="model_new_rows")
    choose(app, "Column to predict", "deck")
    for words in ("predicted for 4 rows", "“Oslo”", "“300 g”", "far outside the data"):
        shows(app, words)
    expect(app.get_by_text("is right in")).to_have_count(0)
    got = download(app, "Download CSV").path().read_text("utf-8-sig").splitlines()
    assert [line[: len(own) + 1] for line, own in zip(got, lines, strict=True)] == [f"{own}," for own in lines]
    assert got[1].endswith("town = Oslo: unknown level")
    pick(app, "Fill in all gaps")
    shows(app, "“300 g”")
    got = download(app, "Download CSV").path().read_text("utf-8-sig").splitlines()
    assert (len(got), got[1][: len(lines[1])], got[3][: len(lines[3])]) == (5, lines[1], lines[3])
