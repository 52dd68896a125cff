"""Missing values: which become a level, which stay gaps, which cost a column its place, and which cost rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cgapp.data.cells import GAP_LEVEL, MAX_LEVELS, listed
from cgapp.data.choices import Choices
from cgapp.data.variables.kinds import Decision, binned
from cgapp.data.variables.not_applicable import not_applicable
from cgapp.data.variables.rules import Factor
from cgapp.errors import InputError
from cgapp.words import counted

_MOST_DROPPED = 0.05
"""The share of the rows that is dropped for its gaps by default. Those that remain are scored exactly."""
_EMPTIEST, _EMPTIEST_WHEN_DROPPING = 0.9, 0.5


def settle_gaps(decisions: dict[str, Decision], choices: Choices, rows: int) -> tuple[dict[str, Decision], np.ndarray]:
    """The decisions once gaps are dealt with, and the places of the rows to use."""
    reasons = not_applicable(decisions.values(), choices.ignore)
    decisions = {name: _on_its_own(each, choices, rows, reasons.get(name)) for name, each in decisions.items()}
    decisions = _with_kept_gaps(decisions, choices, rows)
    while True:
        holes = open_gaps(decisions.values())
        missing = gaps_per_row(holes.values(), rows)
        if (kept := kept_gaps(decisions.values())) and len(kept) == sum(bool(d.rule) for d in decisions.values()):
            missing += gaps_per_row(kept.values(), rows) == len(kept)  # a row with no value at all
        used = np.flatnonzero(missing == 0) if holes or kept else np.arange(rows)
        if len(used) < rows / 2 and (relief := _relief(decisions, holes, missing, choices)):
            decisions |= relief
            continue
        if len(used) == 0:
            raise InputError(
                f"No row is complete: each has a gap in {listed(holes)}. Leave out some of these columns, "
                "or make their gaps a level."
            )
        if empty := [name for name, hole in kept.items() if choices.insists_on(name) and hole[used].all()]:
            raise InputError(
                f"The rows in use have no value in {listed(empty)}: all that have one are dropped for a gap in "
                f"{listed(holes)}. Keep those rows, or leave a column out."
            )
        rows_used = None if len(used) == rows else used
        constant = {
            name: decision.left_out("It has one value only" + (" in the rows used." if holes else "."))
            for name, decision in decisions.items()
            if decision.rule and not choices.insists_on(name) and _is_constant(decision, rows_used)
        }
        decisions |= constant
        if not constant.keys() & holes.keys():
            dropped = np.flatnonzero(missing) if rows_used is not None else used[:0]
            return {name: _trimmed(decision, dropped) for name, decision in decisions.items()}, used


def open_gaps(decisions: Iterable[Decision]) -> dict[str, np.ndarray]:
    """For each used column whose gaps cost rows, where they are."""
    holes = {d.name: d.open_gaps() for d in decisions if d.rule and d.gaps and not d.keeps_gaps}
    return {name: hole for name, hole in holes.items() if hole.any()}


def kept_gaps(decisions: Iterable[Decision]) -> dict[str, np.ndarray]:
    """For each used column whose gaps stay in the rows used, where they are."""
    return {d.name: d.open_gaps() for d in decisions if d.rule and d.keeps_gaps}


def row_costs(decisions: Iterable[Decision]) -> dict[str, tuple[int, int]]:
    """For each column whose gaps cost rows: how many rows have a gap there, and how many have no other gap."""
    holes = open_gaps(decisions)
    alone = sum(hole.astype(np.int16) for hole in holes.values()) == 1
    return {name: (int(np.count_nonzero(hole)), int(np.count_nonzero(hole & alone))) for name, hole in holes.items()}


def gaps_per_row(holes: Iterable[np.ndarray], rows: int) -> np.ndarray:
    total = np.zeros(rows, np.int16)
    for hole in holes:
        total += hole
    return total


def _with_kept_gaps(decisions: dict[str, Decision], choices: Choices, rows: int) -> dict[str, Decision]:
    holes = open_gaps(decisions.values())
    free = [hole for name, hole in holes.items() if name not in choices.gaps]
    left = gaps_per_row((hole for name, hole in holes.items() if choices.gaps.get(name) == "drop"), rows) == 0
    is_dear = bool(free) and np.count_nonzero(gaps_per_row(free, rows)[left]) > _MOST_DROPPED * left.sum()
    usual = choices.incomplete or ("keep" if is_dear else "drop")
    kept = (name for name in holes if choices.gaps.get(name, usual) == "keep")
    return decisions | {name: replace(decisions[name], keeps_gaps=True) for name in kept}


def _on_its_own(decision: Decision, choices: Choices, rows: int, not_applicable: str | None) -> Decision:
    if decision.rule is None or not decision.gaps:
        if decision.kind == "discrete" and len(decision.counts) == 1 and not choices.insists_on(decision.name):
            return decision.left_out("It has one value only.")
        return decision
    chosen = choices.gaps.get(decision.name)
    if decision.kind == "continuous":
        if chosen == "level":
            if decision.name in choices.continuous:
                raise InputError(f"Gaps in “{decision.name}” can be a level only if it is binned. Bin it.")
            return _with_gap_level(binned(decision, 3, choices))
    elif chosen == "level":
        return _with_gap_level(decision)
    elif chosen is None and not_applicable:
        return _with_gap_level(decision, f" A gap seems to mean “does not apply”: {not_applicable}.")
    if choices.insists_on(decision.name):
        return decision
    is_dropping = choices.incomplete == "drop"
    # When rows are dropped, an empty category becomes a level by `_relief`.
    most = _EMPTIEST if not is_dropping else _EMPTIEST_WHEN_DROPPING if decision.kind == "continuous" else 1
    if decision.gaps > most * rows:
        return decision.left_out(f"Mostly empty: {decision.gaps / rows:.0%} of its cells are missing.")
    if decision.kind == "discrete" and len(decision.counts) == 1:
        return decision.left_out("It has one value only.")
    return decision


def _with_gap_level(decision: Decision, why: str = "") -> Decision:
    factor = decision.rule
    assert isinstance(factor, Factor)
    levels = tuple(dict.fromkeys((*factor.levels, GAP_LEVEL)))
    if len(levels) > MAX_LEVELS:
        return decision
    cells = np.where(decision.cells < 0, levels.index(GAP_LEVEL), decision.cells)
    return replace(
        decision,
        rule=replace(factor, levels=levels, gap_level=GAP_LEVEL),
        cells=cells,
        counts=np.bincount(cells, minlength=len(levels)),
        reason=f"{decision.reason} {counted(decision.gaps, 'gap')} became the level {GAP_LEVEL}.{why}",
    )


def _relief(
    decisions: dict[str, Decision], holes: dict[str, np.ndarray], missing: np.ndarray, choices: Choices
) -> dict[str, Decision]:
    """One step towards keeping half the rows: all discrete gaps become levels, or else the emptiest column goes."""
    free = [decisions[name] for name in holes if name not in choices.gaps]
    levelled = {d.name: _with_gap_level(d) for d in free if d.kind == "discrete" and len(d.counts) < MAX_LEVELS}
    candidates = [d for d in free if not choices.insists_on(d.name)]
    if levelled or not candidates or sum(d.rule is not None for d in decisions.values()) == 1:
        return levelled
    emptiest = min(candidates, key=lambda d: (-d.gaps, d.name))
    share = np.count_nonzero(missing == 0) / len(missing)
    reason = f"With its {counted(emptiest.gaps, 'gap')}, only {share:.0%} of the rows would be complete."
    return {emptiest.name: emptiest.left_out(reason)}


def _is_constant(decision: Decision, used: np.ndarray | None) -> bool:
    if used is None:
        return decision.kind == "discrete" and bool(np.count_nonzero(decision.counts) < 2)
    if decision.keeps_gaps and not len(used := used[~decision.open_gaps()[used]]):
        return True
    first = decision.cells[used[0]]
    return bool((decision.cells[used[:64]] == first).all() and (decision.cells[used] == first).all())


def _trimmed(decision: Decision, dropped: np.ndarray) -> Decision:
    """Without the levels that only dropped rows have. Bins stay, because their cuts number them."""
    factor = decision.rule
    if not len(dropped) or not isinstance(factor, Factor) or factor.cuts:
        return decision
    seen = decision.counts > np.bincount(decision.cells[dropped] + 1, minlength=len(factor.levels) + 1)[1:]
    if seen.all():
        return decision
    levels = tuple(level for level, flag in zip(factor.levels, seen, strict=True) if flag)
    unseen = tuple(level for level in factor.levels if level not in levels)
    factor = replace(factor, levels=levels, unseen=unseen, gap_level=GAP_LEVEL if GAP_LEVEL in levels else None)
    cells = np.append(np.where(seen, np.cumsum(seen) - 1, 0), -1).astype(np.int16).take(decision.cells)
    return replace(decision, rule=factor, cells=cells, counts=decision.counts[seen])
