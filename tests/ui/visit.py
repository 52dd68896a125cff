"""A visitor who opens the app's pages without a browser."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

from cgapp.ui import visitor
from cgapp.ui.history import History, Step


class Visit:
    def __init__(self, analysis):
        self.space = visitor.workspaces().create("test session id")  # as AppTest calls its session
        self.space.hold(History.starting(Step(analysis)))
        self.app = AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=120)
        self.app.session_state["visitor_token"] = self.space.token
        self.app.run()

    @property
    def analysis(self):
        return self.space.history.now.analysis

    def see(self, page=None, **memory):
        """All text on the page, once its work is done."""
        app = self.app.switch_page(f"pages/{page}.py") if page else self.app
        self.space.memory.update(memory)
        finished = None
        while finished != list(self.space.jobs.values()):  # until a run finds all its jobs done, and starts none
            finished = list(self.space.jobs.values())
            assert all(job.done.wait(120) for job in finished)
            app.run()
        assert [failure.value for failure in (*app.error, *app.exception)] == []
        return " ".join(each.value for each in (*app.markdown, *app.caption, *app.warning)).replace("\\", "")

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.see()
