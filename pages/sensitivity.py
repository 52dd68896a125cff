"""How much of the answer is the prior."""

from cgapp.ui import shell

shell.page("Sensitivity", "How much of the answer comes from the data, and how much from the prior?")

from cgapp.ui.sensitivity import show_sensitivity  # noqa: E402 - the title appears while the engine loads

show_sensitivity()
