"""What the server holds for one browser tab."""

import pickle
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from cgapp.ui.history import History
from cgapp.ui.scheduler import Job
from cgapp.ui.spill import Spilled


def _new_token() -> str:
    return secrets.token_urlsafe(32)


@dataclass(eq=False)
class Workspace:
    """One browser tab's history, page choices, jobs and results. Only its secret token leads to it.

    `browser` is the secret that all tabs of its browser share, and that leads to the stored analyses.
    """

    session: str
    token: str = field(default_factory=_new_token)
    browser: str = field(default_factory=_new_token)
    history: History | None = None
    files: dict[str, Spilled] = field(default_factory=dict)  # by `Step.file`
    # These three go by `Step.key`, so that they return with their analysis.
    memories: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    further_tables: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    stored_as: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)  # in Markdown, shown until they are dismissed
    wants_offer: bool = True  # of the browser's recent analyses
    derived: dict[str, Any] = field(default_factory=dict)  # like memory, but void once the columns change
    jobs: dict[str, Job] = field(default_factory=dict)  # the latest of each name, in whatever state
    results: dict[str, Job] = field(default_factory=dict)  # the latest of each name that gave a value
    seen: float = field(default_factory=time.monotonic)
    parked: Spilled | None = None

    @property
    def key(self) -> str:
        """That of the open analysis."""
        return self.history.now.key if self.history else ""

    @property
    def memory(self) -> dict[str, Any]:
        """Small things that pages remember about the open analysis."""
        return self.memories[self.key]

    @property
    def uploads(self) -> dict[str, Any]:
        """Tables uploaded beside the open analysis, which no job could bring back."""
        return self.further_tables[self.key]

    @property
    def disk_bytes(self) -> int:
        return sum(spilled.size for spilled in (*self.files.values(), self.parked) if spilled)

    def warn(self, notice: str) -> None:
        if notice and notice not in self.notices:
            self.notices.append(notice)

    def dismiss(self, notice: str) -> None:
        self.notices = [other for other in self.notices if other != notice]

    def hold(self, history: History) -> None:
        """Take `history`, and let go of whatever belongs to none of its steps."""
        if self.history and history.now.analysis.data is not self.history.now.analysis.data:
            self.drop_results()
        self.history = history
        files, keys = {step.file for step in history.steps}, {step.key for step in history.steps}
        self.files = {key: file for key, file in self.files.items() if key in files}
        for by_key in (self.memories, self.further_tables, self.stored_as):
            for key in set(by_key) - keys:
                del by_key[key]

    def copy(self, session: str) -> "Workspace":
        """The same history and results for another tab, which will store its analyses under names of its own."""
        other = Workspace(session, browser=self.browser, history=self.history, files=dict(self.files))
        other.memories.update({key: dict(memory) for key, memory in self.memories.items()})
        other.further_tables.update({key: dict(tables) for key, tables in self.further_tables.items()})
        other.derived, other.results = dict(self.derived), dict(self.results)
        return other

    def stop_jobs(self) -> None:
        """Cancel and forget unfinished work, so that it starts afresh when next asked for."""
        for name, job in list(self.jobs.items()):
            if not job.done.is_set():
                job.cancel()
                self.jobs.pop(name, None)

    def drop_results(self) -> None:
        """Stop all work and forget what it gave."""
        self.stop_jobs()
        self.jobs, self.results, self.derived = {}, {}, {}

    def park(self) -> None:
        """Move the tables from memory to disk."""
        parked = Spilled()
        pickle.dump((self.history, self.further_tables), parked, pickle.HIGHEST_PROTOCOL)
        self.parked, self.history, self.further_tables = parked, None, defaultdict(dict)
        self.drop_results()

    def unpark(self) -> None:
        """Bring the tables back into memory."""
        if self.parked is not None:
            self.history, self.further_tables = pickle.loads(self.parked.read())
            self.parked = None
