"""The rows that can answer a question, and the completed tables that a regression on them needs."""

from collections.abc import Set

import numpy as np

from cgapp.data import Dataset
from cgapp.effects.design import Design
from cgapp.effects.question import Question
from cgapp.errors import InputError
from cgapp.graph import Arrows
from cgapp.progress import Progress, portion
from cgapp.search import completions
from cgapp.search.gaps.completing import completed

_NEGLIGIBLE_SHARE, _MOST_HEEDED = 0.02, 6


class Designs:
    """Gaps are filled in first, and the rows that lack the exposure or the outcome are then left out.

    A drawn exposure or outcome would only repeat the network that it was drawn from, and shrink a weak effect.

    Attributes:
        kept: A mask of the table's rows that are used.
        first: The design of one completion, which is enough for choosing what to adjust for.
        copies: How many completions there are.
    """

    def __init__(self, data: Dataset, question: Question, progress: Progress) -> None:
        self._data, self._question, self._progress = data, question, portion(progress, 0, 0)
        names = data.discrete + data.continuous
        gaps = {} if data.gaps is None else dict(zip(names, data.gaps, strict=True))
        self.kept = np.ones(data.rows, bool)
        for name in (question.exposure, question.outcome):
            if name in gaps:
                self.kept &= ~gaps[name]
            if name in data.levels and (gap := data.encoding.factors[name].gap_level) is not None:
                self.kept &= data.codes[data.discrete.index(name)] != data.levels[name].index(gap)
        if not self.kept.any():
            raise InputError(f"No row has both {question.exposure} and {question.outcome}. Choose other variables.")
        self._missing = {name: np.average(gaps[name][self.kept], weights=data.row_weights[self.kept]) for name in gaps}
        self._made: dict[Dataset, Design] = {}
        tables = completions(data, progress=self._progress)
        self.first, self.copies = self._design(tables[0]), len(tables)

    def with_gaps(self, names: Set[str]) -> tuple[str, ...]:
        """Those that have gaps in the rows used, the emptiest first."""
        return tuple(sorted(sorted(filter(self._missing.get, names)), key=self._missing.__getitem__, reverse=True))

    def arrows_for(self, adjusted_for: Set[str]) -> Arrows:
        """The arrows that the completions must heed. Values drawn without them would leave confounding behind."""
        ends = self._question.exposure, self._question.outcome
        names = [name for name in self.with_gaps(adjusted_for) if self._missing[name] > _NEGLIGIBLE_SHARE]
        return (ends, *((name, end) for name in names[:_MOST_HEEDED] for end in ends)) if names else ()

    def completed(self, arrows: Arrows) -> list[Design]:
        """One for each completion of a table that has gaps."""
        return [self._design(each) for each in completed(self._data, arrows, self._progress).each]

    def _design(self, table: Dataset) -> Design:
        if table not in self._made:  # a completion splits a counted row that has gaps
            kept = self.kept if table.rows == self._data.rows else np.isin(table.used, self._data.used[self.kept])
            self._made[table] = Design(table, self._question, kept)
        return self._made[table]
