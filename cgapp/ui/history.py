"""What a visitor has done, step by step, so that any change can be taken back."""

import copy
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cgapp.choices import Analysis

MOST_STEPS, MOST_LEFT = 200, 10


def new_key() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True, eq=False)
class Step:
    """An analysis as it stood after one change.

    Attributes:
        label: The change, such as "leaving out age".
        warning: What the change could not keep, in Markdown.
        key: The same for all steps of one analysis. Another table starts another.
        file: The key of the uploaded file, while the table can be read from it another way.
        example: The label of the example that the table came from, if any.
        untouched: Whether this is an example just as it opens, and so holds none of the visitor's work.
        table_bytes: The memory of the table as read, which `History` fills in.
    """

    analysis: "Analysis"
    label: str = ""
    warning: str = ""
    key: str = field(default_factory=new_key)
    file: str = ""
    example: str = ""
    untouched: bool = False
    table_bytes: int = 0


@dataclass(frozen=True)
class History:
    """The step that is open, those that Undo and Redo lead to (nearest first), and the other analyses as they were
    `left` (latest first), which outlast the steps.
    """

    now: Step
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()
    left: tuple[Step, ...] = ()

    @classmethod
    def starting(cls, step: Step) -> "History":
        return cls(_measured(step))

    @property
    def steps(self) -> tuple[Step, ...]:
        """All that it holds."""
        return self.now, *self.past, *self.future, *self.left

    @property
    def analyses(self) -> tuple[Step, ...]:
        """The latest step of each analysis, the open one first."""
        return self.now, *self.left

    def then(self, step: Step) -> "History":
        """With one more step, after which there is nothing to redo."""
        same_table = step.analysis.data.table is self.now.analysis.data.table
        same_table = same_table and step.analysis.data.layout.counts == self.now.analysis.data.layout.counts
        step = replace(step, table_bytes=self.now.table_bytes) if same_table else _measured(step)
        return self._moved(step, (self.now, *self.past)[:MOST_STEPS], ())

    def undone(self) -> "History":
        return self._moved(self.past[0], self.past[1:], (self.now, *self.future)) if self.past else self

    def redone(self) -> "History":
        return self._moved(self.future[0], (self.now, *self.past), self.future[1:]) if self.future else self

    def _moved(self, now: Step, past: tuple[Step, ...], future: tuple[Step, ...]) -> "History":
        left = tuple(step for step in self.analyses if step.key != now.key)[:MOST_LEFT]
        moved, closed = History(now, past, future, left), self.now.analysis.data
        if closed is now.analysis.data:
            return moved
        # Statistics and scores are cached for as long as their Dataset lives. A copy has its rows and none of that.
        light = copy.copy(closed)
        return moved._each(lambda step: _with(step, data=light) if step.analysis.data is closed else step)

    def placed(self, positions: Mapping[str, tuple[float, float]]) -> "History":
        """With these places for the variables, as no step of its own, and so one that Undo and Redo leave alone.

        They go to every step of the open analysis that has no places, or has the same ones in the same tiers.
        """
        now = self.now.analysis

        def place(step: Step) -> Step:
            own = step.analysis
            is_alike = not own.positions or (own.positions, own.rules.tiers) == (now.positions, now.rules.tiers)
            return _with(step, positions=positions) if step.key == self.now.key and is_alike else step

        return self._each(place)

    def without(self, key: str) -> "History":
        """With no step of that analysis, which must not be the open one."""
        return History(self.now, *(tuple(step for step in part if step.key != key) for part in self._parts))

    def shortened(self) -> "History":
        """With one step less, the least likely to be wanted. The last change can be undone for longest."""
        if len(self.past) > 1:
            return replace(self, past=self.past[:-1])
        if self.left:
            return replace(self, left=self.left[:-1])
        return replace(self, future=self.future[:-1]) if self.future else replace(self, past=())

    @property
    def held_bytes(self) -> int:
        """Roughly the memory of all its tables: as read, encoded, completed, and the working copies of the open one."""
        sizes = {}
        for step in self.steps:
            data = step.analysis.data
            sizes[id(data.table)] = step.table_bytes
            sizes[id(data.used)] = data.nbytes * (1 + 2 * data.completion_count)
        data = self.now.analysis.data
        return sum(sizes.values()) + 8 * data.rows * len(data.variables)

    @property
    def spare_bytes(self) -> int:
        """The part of `held_bytes` that the open analysis could do without."""
        return self.held_bytes - History(self.now).held_bytes

    @property
    def _parts(self) -> tuple[tuple[Step, ...], ...]:
        return self.past, self.future, self.left

    def _each(self, change: Callable[[Step], Step]) -> "History":
        return History(change(self.now), *(tuple(map(change, part)) for part in self._parts))


def _with(step: Step, **changes: Any) -> Step:
    return replace(step, analysis=replace(step.analysis, **changes))


def _measured(step: Step) -> Step:
    data = step.analysis.data
    size = sum(int(table.memory_usage(deep=True).sum()) for table in (data.table, data.source) if table is not None)
    if data.layout.counts:  # its columns were judged on the repeated rows, and the decisions keep those
        size += 2 * sum(getattr(decision.cells, "nbytes", 0) for decision in data.decisions.values())
    return replace(step, table_bytes=size)
