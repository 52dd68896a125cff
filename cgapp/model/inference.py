"""Answer one question for many rows, each by the cheapest method that is exact, and by sampling where none is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cgapp.model.conditioning import WEIGHT, Question, evaluate, find_roles
from cgapp.model.mixtures import Mixtures
from cgapp.model.network import LocalNetwork
from cgapp.model.patterns import Pattern
from cgapp.progress import Progress, silent
from cgapp.workers import parallel_map

FEW_CASES = 16
"""A row that leaves this many discrete cases open has them listed, whatever the other rows look like."""
WORTH_PLANNING = 2**11
"""Up to this many cases, over all rows with the same gaps, listing them is quicker than planning an elimination."""
BATCH_CELLS = 2**19
"""Cells in one table, or parts in the mixtures, of a batch of rows. It bounds the memory in use."""
CHUNK = 5000


@dataclass(frozen=True)
class Inference:
    """The same question, put to one network or to several.

    Attributes:
        draws: For each row that cannot be answered exactly. All such rows start from the same seed, so that a row's
            answer does not depend on its neighbours.
        shared: Where all questions are about one and the same row: a dictionary in which they share their draws.
    """

    networks: Sequence[tuple[LocalNetwork, Question]]
    draws: int
    seed: int
    shared: dict[int, dict] | None = None

    def summarise(
        self,
        codes: np.ndarray,
        values: np.ndarray,
        summary: Callable[[list[Mixtures]], np.ndarray],
        progress: Progress = silent,
    ) -> np.ndarray:
        """Stack `summary` of the networks' mixtures, batch after batch. It gives a line for each row of the batch."""
        rows, done = codes.shape[1], 0

        def report() -> None:
            progress(done / max(rows, 1), f"{done:,} of {rows:,} rows")

        def work(start: int) -> np.ndarray:
            nonlocal done
            lines = self._chunk(codes[:, start : start + CHUNK], values[:, start : start + CHUNK], summary, report)
            done += len(lines)
            return lines

        return np.concatenate(parallel_map(work, range(0, max(rows, 1), CHUNK)))

    def mixtures(self, codes: np.ndarray, values: np.ndarray) -> list[Mixtures]:
        """Each network's answer for a few rows."""
        return [
            self._infer(*asked, codes, values, *roles, lambda: None)
            for asked, roles in zip(self.networks, self._roles(codes, values), strict=True)
        ]

    def _roles(self, codes: np.ndarray, values: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return [find_roles(network.flat, question, codes, values) for network, question in self.networks]

    def _chunk(
        self,
        codes: np.ndarray,
        values: np.ndarray,
        summary: Callable[[list[Mixtures]], np.ndarray],
        report: Callable[[], None],
    ) -> np.ndarray:
        plans = self._roles(codes, values)
        most_parts = 2**16 if self.networks[0][1].target >= len(codes) else max(self.draws, WORTH_PLANNING)
        parts = np.sum([np.minimum(cases, most_parts) for _, cases in plans], axis=0)
        distinct = copies = np.arange(len(parts))
        if parts.sum() > FEW_CASES * len(plans) * len(parts):  # rows with many gaps are dear, and often alike
            cells = np.ascontiguousarray(np.vstack([codes, values]).T)
            whole_rows = cells.view(f"V{cells[0].nbytes}").ravel()
            _, distinct, copies = np.unique(whole_rows, return_index=True, return_inverse=True)
        lines = []
        for some in np.split(distinct, 1 + np.flatnonzero(np.diff(parts[distinct].cumsum() // BATCH_CELLS))):
            report()
            batch = codes.take(some, axis=1), values.take(some, axis=1)
            answers = [
                self._infer(*asked, *batch, roles[some], cases[some], report)
                for asked, (roles, cases) in zip(self.networks, plans, strict=True)
            ]
            lines.append(summary(answers))
        return np.concatenate(lines)[copies]

    def _infer(
        self,
        network: LocalNetwork,
        question: Question,
        codes: np.ndarray,
        values: np.ndarray,
        roles: np.ndarray,
        cases: np.ndarray,
        report: Callable[[], None],
    ) -> Mixtures:
        listed = cases <= FEW_CASES
        groups: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(~listed).tolist():
            groups.setdefault(roles[row].tobytes(), []).append(row)
        pieces = []
        for rows in groups.values():
            if len(rows) * cases[rows[0]] <= WORTH_PLANNING:
                listed[rows] = True
                continue
            for piece in self._alike(Pattern(network, question, roles[rows[0]]), codes, values, rows):
                pieces.append(piece)
                report()
        owners = np.repeat(np.flatnonzero(listed), cases[listed].astype(np.int64))
        if pieces:
            codes, values, roles = codes[:, listed], values[:, listed], roles[listed]
        pieces.append((owners, evaluate(network.flat, question, codes, values, roles, len(owners)), False))
        return _normalised(len(cases), pieces)

    def _alike(
        self, pattern: Pattern, codes: np.ndarray, values: np.ndarray, rows: list[int]
    ) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
        """The row of each part, the parts with unnormalised log weights, and whether they were drawn."""
        batch = max(1, BATCH_CELLS // pattern.largest) if pattern.exact else 1
        for start in range(0, len(rows), batch):
            some = rows[start : start + batch]
            if pattern.exact:
                parts = pattern.solve(codes[:, some], values[:, some])
                yield np.repeat(some, parts.shape[1]), parts.reshape(-1, parts.shape[2]), False
            else:
                shared = {} if self.shared is None else self.shared.setdefault(id(pattern.network), {})
                parts = pattern.sample(codes[:, some], values[:, some], self.draws, self.seed, shared)
                yield np.repeat(some, self.draws), parts, True


def _normalised(rows: int, pieces: list[tuple[np.ndarray, np.ndarray, bool]]) -> Mixtures:
    owners, parts = np.concatenate([piece[0] for piece in pieces]), np.concatenate([piece[1] for piece in pieces])
    drawn = np.repeat([piece[2] for piece in pieces], [len(piece[0]) for piece in pieces])
    top = np.full(rows, -np.inf)
    np.maximum.at(top, owners, parts[:, WEIGHT])
    weights = np.exp(parts[:, WEIGHT] - top[owners])
    totals = np.bincount(owners, weights, rows)
    parts[:, WEIGHT] = weights / totals[owners]
    return Mixtures(owners, parts, drawn, top + np.log(totals))
