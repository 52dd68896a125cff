"""Long work on a page: its progress, its Cancel button, and whether its result still matches the choices."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import streamlit as st

from cgapp.ui import compiling, refusals, shell, state, text
from cgapp.ui.scheduler import Job, Scheduler
from cgapp.ui.visitor import workspace

T = TypeVar("T")

_SCHEDULER = Scheduler()
_PATIENCE = 0.15  # seconds that a page waits for a new job before it draws a progress bar instead
_QUICK = 2.0  # work that took less is repeated without asking
STALE = "What is shown below no longer matches your choices."


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What a job gave. It is `fresh` if its `inputs` are the current ones."""

    value: T
    fresh: bool
    inputs: tuple
    seconds: float


def result(
    name: str,
    inputs: tuple,
    work: Callable[[Job], T],
    *,
    button: str = "Run",
    auto: bool | Literal["always"] = True,
    preview: Callable[[Any], None] | None = None,
    asked: bool = False,
    stale: str = STALE,
) -> Outcome[T] | None:
    """The visitor's latest result called `name`, or None. Draws the state of the work where it is called.

    `inputs` holds all that the result depends on besides the table. `work` runs in the background and makes no
    Streamlit call; it receives its progress callback, whose `publish` passes partial results to `preview`. With `auto`
    it starts unasked the first time, and after a change if it is quick; otherwise `button` starts it, or `asked`,
    which is a press of another button for it. `stale` says what is out of date while it waits.
    """
    space = workspace()
    job, last = space.jobs.get(name), _last(name)
    if job is not None and job.inputs != inputs:
        job.cancel()
        del space.jobs[name]
        job = None
    if job is None and last is not None and last.inputs == inputs:
        job = space.jobs[name] = last
    was_quick = last is None or (last.seconds < _QUICK and not last.cut_short)
    unasked = auto and (auto == "always" or was_quick or _is_small())
    # The button has no callback, because Streamlit would keep it, and the table with it, long after the click.
    if (job is None and unasked) or (asked and (job is None or job.cancelled)) or st.session_state.get(f"start_{name}"):
        job = _start(name, inputs, work)
    if job is not None:
        job.done.wait(job.created + _PATIENCE - time.monotonic())
    running = job is not None and not job.done.is_set()
    outcome = finished(name, inputs)
    stale = stale if outcome and not outcome.fresh else ""

    with st.empty():  # one slot whatever it holds, so that the rest of the page keeps its place
        if running:
            with st.container(key=f"status_{name}"):
                _watch(name, stale, preview)
        elif job is None or job.error or job.cut_short:
            _offer(name, job, outcome, button, stale)
    return None if running and preview else outcome


def value(name: str, inputs: tuple, work: Callable[[Job], T]) -> T | None:
    """`result` for a detail that is usually quick: always worked out anew, and None until it is up to date."""
    last = _last(name)
    if last is not None and last.inputs != inputs:
        workspace().results.pop(name, None)
        workspace().jobs.pop(name, None)
    outcome = result(name, inputs, work, button="Try again", auto="always")
    return outcome.value if outcome else None


def finished(name: str, inputs: tuple | None = None) -> Outcome | None:
    """The latest result called `name`, without starting or drawing anything. It is fresh if made from `inputs`."""
    job = _last(name)
    return Outcome(job.value, inputs is None or job.inputs == inputs, job.inputs, job.seconds) if job else None


def _last(name: str) -> Job | None:
    space = workspace()
    job = space.jobs.get(name)
    if job is not None and job.done.is_set() and job.value is not None:
        space.results[name] = job
    return space.results.get(name)


def _is_small() -> bool:
    data = state.current().data
    return len(data.variables) <= 10 and data.rows <= 20_000


def _start(name: str, inputs: tuple, work: Callable[[Job], Any]) -> Job:
    space = workspace()
    jobs = space.jobs  # a new table replaces this dictionary, so a job on the old one can never be taken for its own
    if name in jobs:
        jobs[name].cancel()
    job = jobs[name] = _SCHEDULER.start(space.token, inputs, work, heavy=not _is_small())
    return job


def _offer(name: str, job: Job | None, outcome: Outcome | None, button: str, stale: str) -> None:
    """Say why there is no complete, matching result, beside the button that gets one."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"status_{name}"):
        if job is not None and job.error:
            st.error(f"{text.plain(job.error)} {stale}", icon=":material/error:")
        elif stale:
            st.warning(stale, icon=":material/history:")
        elif job is not None:
            st.info("Stopped early. This is what was found by then." if outcome else "Stopped.", icon=":material/stop:")
        st.button(button, key=f"start_{name}", type="primary", icon=":material/play_arrow:")


@st.fragment(run_every=0.4)
def _watch(name: str, stale: str, preview: Callable[[Any], None] | None) -> None:
    job = workspace().jobs.get(name)
    if job is None or job.done.is_set():
        refusals.keep_for_next_run()
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", key=f"running_{name}"):
        stage = "Stopping" if job.cancelled else text.plain(job.stage)
        note = f" · {stale}" if stale and not preview else ""
        seconds = time.monotonic() - job.created
        if seconds > 2 and not compiling.search_ready.is_set():
            note += " · cgapp is compiling its engine, which it does only once"
        st.progress(job.fraction, f"{stage} · {seconds:.0f} s{note}")
        st.button("Cancel", key=f"cancel_{name}", icon=":material/stop:", on_click=job.cancel, disabled=job.cancelled)
    partial = job.partial
    if preview and partial is not None:
        with shell.guard():
            preview(partial)
