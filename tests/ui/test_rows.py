"""The pages on tables whose rows are counts or visits, without a browser."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import cgapp
from cgapp.choices import Analysis
from cgapp.ui import visitor
from cgapp.ui.history import History, Step
from tests.data.panels import growth, tallied

TABS = {"data": ["Columns", "Preview", "Rows", "Missing values"], "model": ["Parameters", "Predict", "Checks"]}


@pytest.mark.parametrize(
    ("table", "choices"), [(tallied(0), {"counts": "n"}), (growth().drop(index=3), {"time": "age", "pairs": True})]
)
def test_the_tabs_that_show_rows_draw(table, choices):
    space = visitor.workspaces().create("test session id")  # as AppTest calls its session
    space.hold(History.starting(Step(Analysis(cgapp.load(table, **choices)))))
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
