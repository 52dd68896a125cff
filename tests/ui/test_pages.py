"""Every tab of the three pages on tables of unusual shape, without a browser."""

from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import cgapp
from cgapp.choices import Analysis
from cgapp.ui import visitor
from cgapp.ui.history import History, Step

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
    space = visitor.workspaces().create("test session id")  # as AppTest calls its session
    space.hold(History.starting(Step(Analysis(cgapp.load(pd.DataFrame(columns), continuous=numeric), rules=rules))))
    app = AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=120)
    app.session_state["visitor_token"] = space.token
    app.run()
    for page, tabs in TABS.items():
        app.switch_page(f"pages/{page}.py")
        for tab in tabs:
            space.memory[f"{page}_tab"] = tab
            app.run()
            while running := [job for job in space.jobs.values() if not job.done.is_set()]:
                assert all(job.done.wait(120) for job in running)
                app.run()
            assert [title.value for title in app.title] == [page.capitalize()]
            assert [failure.value for failure in (*app.error, *app.exception)] == []
    assert space.results["probabilities"].value[0].exact
