"""The sentences on what became of a table's gaps. Each comes with its topic and its columns, as a `Note` has them."""

from collections.abc import Iterator, Mapping

import numpy as np

from cgapp.data.cells import GAP_LEVEL, listed
from cgapp.data.parsing.words import Words
from cgapp.data.variables.gaps import gaps_per_row, kept_gaps, open_gaps
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.not_applicable import marked_gaps
from cgapp.data.variables.rules import Factor
from cgapp.words import counted, listing

Sentences = Iterator[tuple[str, str, tuple[str, ...]]]


def gap_notes(decisions: Mapping[str, Decision], used: np.ndarray, lines: np.ndarray | None) -> Sentences:
    """`used` are places in the decisions' cells. Where those are repeated rows, `lines` has each one's row."""
    yield from _dropped(decisions, lines)
    yield from _kept(decisions, used, "row" if lines is None else "case")
    yield from _levels(decisions)


def _dropped(decisions: Mapping[str, Decision], lines: np.ndarray | None) -> Sentences:
    holes, kept = open_gaps(decisions.values()), kept_gaps(decisions.values())
    if len(kept) == sum(bool(each.rule) for each in decisions.values()):
        lost, why, tally = np.logical_and.reduce(list(kept.values())), "having no value in any variable", ""
    elif holes:
        lost, why, tally = np.logical_or.reduce(list(holes.values())), "a gap", f" {_tally(holes)}"
    else:
        return
    if len(dropped := np.flatnonzero(lost)):
        named = dropped if lines is None else np.unique(lines[dropped])
        places = listing([*(str(row + 1) for row in named[:5]), *["more"] * (len(named) > 5)])
        share = f"{len(lost) - len(dropped):,} of {counted(len(lost), 'row' if lines is None else 'case')} are used"
        yield f"{share}; dropped for {why}: row {places}.{tally}", "rows", tuple(holes)


def _kept(decisions: Mapping[str, Decision], used: np.ndarray, noun: str) -> Sentences:
    kept = {name: own for name, hole in kept_gaps(decisions.values()).items() if (own := hole[used]).any()}
    if not kept:
        return
    holed = np.count_nonzero(gaps_per_row(kept.values(), len(used)))
    share = f"{holed:,} of the {counted(len(used), noun)} used {'has' if holed == 1 else 'have'} a gap"
    meaning = "Results are therefore estimates, which take values as missing at random"
    yield f"{share}. {meaning}. {_tally(kept)}", "rows", tuple(kept)
    measures = [decisions[name] for name in kept if decisions[name].kind == "continuous"]
    by_marker: dict[str, list[str]] = {}
    for name, marker in marked_gaps(measures, (each for each in decisions.values() if each.rule)).items():
        by_marker.setdefault(marker, []).append(name)
    for marker, names in by_marker.items():
        text = (
            f"“{marker}” tells which rows have a gap in {listed(names)}, so the values may say little about it. If a "
            f"gap means “does not apply”, consider leaving {'that column' if len(names) == 1 else 'those'} out; if "
            f"“{marker}” only records the gaps, leave it out instead."
        )
        yield text, "marked", (*names, marker)


def _levels(decisions: Mapping[str, Decision]) -> Sentences:
    lost, levelled = [], []
    for name, decision in decisions.items():
        factor, column = decision.rule, decision.column
        if isinstance(factor, Factor):
            is_counted = factor.unseen and isinstance(column, Words)
            counts = dict(zip(column.labels, column.counts, strict=True)) if is_counted else {}  # type: ignore[union-attr]
            lost += [(-counts.get(level, 1), f"{name} = {level}") for level in factor.unseen]
            levelled += [name] * bool(factor.gap_level)
    if lost:  # then the dropped rows are not just any rows
        largest_first = listed((level for _, level in sorted(lost)), 3)
        yield f"The rows dropped for their gaps are the only ones with {largest_first}.", "rows", ()
    if levelled:
        yield f"The gaps in {listed(levelled)} became the level {GAP_LEVEL}.", "remark", tuple(levelled)


def _tally(holes: Mapping[str, np.ndarray]) -> str:
    counts = {name: np.count_nonzero(hole) for name, hole in holes.items()}
    most_first = sorted(counts, key=lambda name: -counts[name])
    return f"The gaps are {listing((f'{counts[name]:,} in “{name}”' for name in most_first), 12)}."
