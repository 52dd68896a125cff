"""Short lessons for a class."""

from cgapp.ui import shell

shell.page("Lessons", summary=False)

from cgapp.ui.lessons import show_lessons  # noqa: E402 - the title appears while the engine loads

show_lessons()
