"""The pages on tables whose rows are counts or visits, without a browser."""

import pytest

import cgapp
from cgapp.choices import Analysis
from tests.data.panels import growth, tallied
from tests.ui.visit import Visit

TABS = {"data": ["Columns", "Preview", "Rows", "Missing values"], "model": ["Parameters", "Predict", "Checks"]}


@pytest.mark.parametrize(
    ("table", "choices"), [(tallied(0), {"counts": "n"}), (growth().drop(index=3), {"time": "age", "pairs": True})]
)
def test_the_tabs_that_show_rows_draw(table, choices):
    visit = Visit(Analysis(cgapp.load(table, **choices)))
    for page, tabs in TABS.items():
        for tab in tabs:
            visit.see(page, **{f"{page}_tab": tab})
            assert [title.value for title in visit.app.title] == [page.capitalize()]
