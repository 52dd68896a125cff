"""Which links hold over a range of imaginary sample sizes, and which depend on the prior."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import pandas as pd

from cgapp.words import counted, listing, size_text, spelled


class Verdict(StrEnum):
    """What a sweep makes of one pair of variables, in the order in which they are listed."""

    HOLDS = "holds"
    DEPENDS = "depends on the prior"
    UNDECIDED = "undecided"
    REQUIRED = "required"
    UNEXAMINABLE = "cannot be examined"
    NO_EVIDENCE = "no evidence"
    FORBIDDEN = "forbidden"


class LinkCourse(NamedTuple):
    """The course of one link's support over the plausible sizes.

    Attributes:
        weakest, strongest: The sizes at which it is `lowest` and `highest`.
        at_first: Whether the link is supported at the smallest plausible size.
        inside: The plausible sizes at which that flips.
        nearest: Of all the sizes at which it flips, the nearest to the user's own; None if there is none.
    """

    lowest: float
    highest: float
    weakest: float
    strongest: float
    at_first: bool
    inside: Sequence[float]
    nearest: float | None


_MEANINGS = {
    Verdict.NO_EVIDENCE: "Less probable than not at every plausible size. A weak link may still be there.",
    Verdict.UNDECIDED: "Close to a coin toss at every plausible size: the data do not settle it.",
    Verdict.UNEXAMINABLE: "The constraints leave it no direction in Bøttcher’s model, so nothing is known about it. "
    "Use the default model to see.",
    Verdict.REQUIRED: "Your constraints require it.",
    Verdict.FORBIDDEN: "Your constraints forbid it.",
}


def explanation(verdict: Verdict, course: LinkCourse, *, probabilities: bool) -> str:
    """Why a link has its verdict. Without `probabilities`, its support is whether the best network has it."""
    supported = "More probable than not" if probabilities else "In the best network"
    if verdict == Verdict.DEPENDS:
        faint = f"; its probability never passes {course.highest:.2f}" if course.highest < 0.7 else ""
        return f"{_flips(course.inside, supported, at_first=course.at_first)}{faint}."
    words = _MEANINGS.get(verdict) or f"{supported} at every plausible size."
    if verdict == Verdict.HOLDS and course.lowest < 0.9:
        words += f" Weakest at size {size_text(course.weakest)}, with probability {course.lowest:.2f}."
    if verdict == Verdict.NO_EVIDENCE and course.highest > 0.4:
        words += f" Close to a coin toss at size {size_text(course.strongest)}."
    if verdict != Verdict.UNDECIDED and course.nearest is not None:
        words += f" It flips at about {size_text(course.nearest, 2)}, outside those sizes."
    return words


def briefly(verdict: str, flips: Sequence[float]) -> str:
    """A verdict for the margin of a chart."""
    if verdict != Verdict.DEPENDS:
        return verdict
    return f"flips at {size_text(flips[0], 2)}" if len(flips) == 1 else f"flips {len(flips)} times"


def sentences(
    sizes: Sequence[float],
    plausible: Sequence[float],
    verdicts: pd.DataFrame,
    changes: pd.DataFrame,
    *,
    own: float,
    steady: tuple[float, float],
    ratio: float,
) -> list[str]:
    """A whole sweep, the headline first. `verdicts` and `changes` are the tables of a `Sweep`.

    Args:
        steady: The stretch around the size `own` in which no link flips.
        ratio: The measurements' size over that of the categories.
    """
    headline, *details = _summary(plausible, verdicts)
    low, high = steady
    if low <= own <= high and steady != (sizes[0], sizes[-1]):
        details.insert(0, _steadiness(own, low, high, sum(low <= size <= high for size in sizes)))
    if sizes[0] <= own <= sizes[-1] and not plausible[0] <= own <= plausible[-1]:
        details.insert(0, f"Your own size, {size_text(own)}, is not among them: the data speak against it.")
    details += _changes(changes[changes.iss.between(plausible[0], plausible[-1])])
    if ratio != 1:
        details.append(f"Sizes are those of the categories; the measurements' are {size_text(ratio)} times these.")
    return [headline, *details]


def omissions(finished: int, planned: int, skipped: Sequence[float], scale: str, *, cancelled: bool) -> list[str]:
    """The sizes that a sweep was asked for and lacks."""
    notes = [f"Stopped after {finished} of {planned} sizes."] * cancelled
    if skipped:
        sizes = f"{counted(len(skipped), 'size')} up to {size_text(skipped[-1])}"
        notes.append(f"Skipped {sizes}, too small for the {scale} scale.")
    return notes


def misses(sizes: int) -> list[str]:
    """That at so many sizes, if any, the best network found is beaten by another of the sweep."""
    return [f"At {counted(sizes, 'size')} the search missed a better network that it found at another."] * (sizes > 0)


def _flips(flips: Sequence[float], supported: str, *, at_first: bool) -> str:
    sizes = [size_text(size, 2) for size in flips]
    if len(sizes) == 1:
        return f"{supported} only {'below' if at_first else 'above'} a size of about {sizes[0]}"
    if len(sizes) == 2:
        return f"{supported} {'except' if at_first else 'only'} between sizes of about {sizes[0]} and {sizes[1]}"
    return f"Comes and goes, at sizes of about {listing(sizes)}"


def _summary(sizes: Sequence[float], verdicts: pd.DataFrame) -> list[str]:
    """The verdicts over these plausible sizes in a few sentences, the headline first."""
    kinds = Verdict.HOLDS, Verdict.DEPENDS, Verdict.UNDECIDED, Verdict.UNEXAMINABLE
    groups = {kind: verdicts[verdicts.verdict == kind] for kind in kinds}
    holds, depends, undecided, hidden = (group.link.tolist() for group in groups.values())
    if len(sizes) == 1:
        sentences = [f"One size, {size_text(sizes[0])}, cannot show what depends on the prior."]
    else:
        held = f"{counted(len(holds), 'link')} {'holds' if len(holds) == 1 else 'hold'}" if holds else "no link holds"
        swayed = f"{len(depends) or 'none'} {'depend' if len(depends) > 1 else 'depends'}"
        sentences = [
            f"Over the plausible imaginary sample sizes, {size_text(sizes[0])} to {size_text(sizes[-1])}, "
            f"{held} throughout and {swayed} on the prior."
        ]
        if holds:
            sentences.append(f"Holding throughout: {listing(holds, 3)}.")
        first = groups[Verdict.DEPENDS].head(4 if len(depends) <= 4 else 3)
        sentences += [f"{row.link}: {row.explanation[0].lower()}{row.explanation[1:]}" for row in first.itertuples()]
        if rest := depends[len(first) :]:
            sentences.append(f"Also depending on the prior: {listing(rest, 2)}.")
    if undecided:
        sentences.append(f"Undecided throughout: {listing(undecided)}.")
    if hidden:
        sentences.append(f"Cannot be examined under these constraints, so possibly related: {listing(hidden)}.")
    return sentences


def _steadiness(iss: float, low: float, high: float, points: int) -> str:
    """How far the size may move from `iss`, given that no link flips at the `points` from `low` to `high`."""
    around, stretch = f"Around size {size_text(iss)} the answer is", f"from {size_text(low, 2)} to {size_text(high, 2)}"
    if points < 2:
        return f"{around} not steady: links flip before the next size tried."
    if high > 3 * low:
        return f"{around} steady: no link flips {stretch}."
    return f"{around} not steady: it stays the same only {stretch}."


def _changes(changes: pd.DataFrame) -> list[str]:
    """Where the best network changes, with what it gains and loses if that is soon said."""
    if changes.empty:
        return []
    sizes = [size_text(size, 2) for size in changes.iss]
    if len(changes) > 3 or max(map(len, changes.added + changes.removed)) > 2:
        return [f"The best network changes at {'a size' if len(sizes) == 1 else 'sizes'} of about {listing(sizes, 8)}."]
    steps = []
    for size, added, removed in zip(sizes, changes.added, changes.removed, strict=True):
        differences = [f"{verb} {spelled(arrows)}" for verb, arrows in (("gains", added), ("loses", removed)) if arrows]
        steps.append(f"{' and '.join(differences)} at about {size}")
    return [f"As the size grows, the best network {', then '.join(steps)}."]
