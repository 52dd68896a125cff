"""Every tab of the three pages on tables of unusual shape, without a browser."""

import pandas as pd
import pytest

import cgapp
from cgapp.choices import Analysis
from tests.ui.visit import Visit

TABS = {
    "prior": ["List of arrows", "Parameters", "Scale and options", "Prior over networks"],
    "constraints": ["What is still allowed", "List of arrows"],
    "networks": ["Gallery", "Table", "Arrow probabilities", "Bootstrap", "Search"],
}
WORDS, NUMBERS = list("abbabaab"), [0.3, 1.2, 0.8, -0.4, 1.9, 0.1, -0.7, 1.1]
CASES = {
    "only discrete": ({"x": WORDS, "y": list("ccdcdcdd")}, cgapp.Constraints()),
    "only continuous": ({"x": NUMBERS, "y": NUMBERS[::-1]}, cgapp.Constraints()),
    "one network left": ({"x": WORDS, "y": NUMBERS}, cgapp.Constraints(tiers=[["y"], ["x"]])),
}


@pytest.mark.parametrize("case", CASES)
def test_every_tab_draws(case):
    columns, rules = CASES[case]
    numeric = [name for name, cells in columns.items() if isinstance(cells[0], float)]
    visit = Visit(Analysis(cgapp.load(pd.DataFrame(columns), continuous=numeric), rules=rules))
    for page, tabs in TABS.items():
        for tab in tabs:
            visit.see(page, **{f"{page}_tab": tab})
            assert [title.value for title in visit.app.title] == [page.capitalize()]
    assert visit.space.results["probabilities"].value[0].exact
