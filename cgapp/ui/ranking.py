"""The visitor's ranked networks, which several pages use."""

from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from cgapp.choices import Analysis, Settings
from cgapp.errors import InputError
from cgapp.graph import Arrows, class_key
from cgapp.progress import Cancelled
from cgapp.ui import jobs, shell, state
from cgapp.ui.scheduler import Job

if TYPE_CHECKING:
    from cgapp.search import Ranking

_ASKED = "search_asked"


def ranking(stale: str = jobs.STALE) -> "jobs.Outcome[Ranking] | None":
    """The latest ranking. Starts the search if need be, and draws its progress, or that it is `stale`."""
    analysis, earlier = state.current(), jobs.finished("ranking")

    def search(job: Job) -> "Ranking":
        job(0.0, "Preparing the search")
        if len(analysis.data.variables) < 2:
            raise InputError("A network needs at least two variables. Use another column on the Data page.")
        found = analysis.learn(progress=job)
        return at_least_as_good(analysis, found, earlier.value) if found.cancelled and earlier else found

    asked = shell.came_by_link("networks") | state.memory().pop(_ASKED, False)
    outcome = jobs.result("ranking", _inputs(), search, button="Search again", asked=asked, stale=stale)
    if outcome:
        state.settle_positions(outcome.value.networks[0].arrows)
    return outcome


def search_again() -> None:
    """From a callback: repeat the search at once, even if it is a slow one."""
    state.memory()[_ASKED] = True


def at_least_as_good(analysis: Analysis, stopped: "Ranking", earlier: "Ranking") -> "Ranking":
    """What a search had when it was `stopped`, together with what an `earlier` one on the same table found.

    If the prior or the rules have changed since, the earlier best network is made to keep the rules and scored anew.
    """
    if (earlier.prior, earlier.rules) != (stopped.prior, stopped.rules):
        earlier = first_step(replace(analysis, prior=stopped.prior), earlier.networks[0].arrows)
    if earlier.optimal:
        return replace(earlier, networks=earlier.networks[: analysis.settings.top])
    classes = {class_key(network.arrows): network for network in (*stopped.networks, *earlier.networks)}
    best = max(network.log_score + network.log_prior for network in classes.values())
    networks = [replace(each, log_odds=each.log_score + each.log_prior - best) for each in classes.values()]
    networks.sort(key=lambda network: -network.log_odds)
    return replace(stopped, networks=tuple(networks[: analysis.settings.top]))


def first_step(analysis: Analysis, start: Arrows = ()) -> "Ranking":
    """A search that stops where it starts. It scores that one network, or refuses what a whole search would."""

    def stop(fraction: float, stage: str) -> NoReturn:
        raise Cancelled

    return replace(analysis, settings=Settings("greedy", top=1, start=start)).learn(progress=stop)


def latest_ranking() -> "Ranking | None":
    """The ranking for the current choices, if it has been found. Starts and draws nothing."""
    outcome = jobs.finished("ranking", _inputs())
    return outcome.value if outcome and outcome.fresh else None


def _inputs() -> tuple:
    analysis = state.current()
    return analysis.prior, analysis.rules, analysis.settings
