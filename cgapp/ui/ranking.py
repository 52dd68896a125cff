"""The visitor's ranked networks, which several pages use."""

from typing import TYPE_CHECKING

from cgapp.ui import jobs, state
from cgapp.ui.scheduler import Job

if TYPE_CHECKING:
    from cgapp.search import Ranking


def ranking() -> "jobs.Outcome[Ranking] | None":
    """The latest ranking. Starts the search if need be, and draws its progress."""
    analysis = state.current()

    def search(job: Job) -> "Ranking":
        job(0.0, "Preparing the search")
        return analysis.learn(progress=job)

    outcome = jobs.result("ranking", _inputs(), search, button="Search again")
    if outcome:
        state.settle_positions(outcome.value.networks[0].arrows)
    return outcome


def latest_ranking() -> "Ranking | None":
    """The ranking for the current choices, if it has been found. Starts and draws nothing."""
    outcome = jobs.finished("ranking", _inputs())
    return outcome.value if outcome and outcome.fresh else None


def _inputs() -> tuple:
    analysis = state.current()
    return analysis.prior, analysis.rules, analysis.settings
