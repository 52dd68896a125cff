"""Which links hold over a range of sizes and which depend on the prior, in plain words."""

import numpy as np
import pandas as pd

from cgapp.analysis.points import LinkPaths
from cgapp.analysis.sizes import crossings
from cgapp.analysis.wording import arrows_text, size_text
from cgapp.words import counted, listing

HOLDS = "holds"
DEPENDS = "depends on the prior"
UNDECIDED = "undecided"
ABSENT = "absent"
UNEXAMINABLE = "cannot be examined"

_ORDER = (HOLDS, DEPENDS, UNDECIDED, "required", UNEXAMINABLE, ABSENT, "forbidden")
_FIXED = {
    ABSENT: "Less probable than not at every size.",
    UNDECIDED: "Close to a coin toss at every size: the data do not settle it.",
    UNEXAMINABLE: "The constraints leave it no direction, so nothing is known about it. Bin the measurement to see.",
    "required": "Your constraints require it.",
    "forbidden": "Your constraints forbid it.",
}


def link_verdicts(sizes: np.ndarray, paths: LinkPaths, own: float) -> pd.DataFrame:
    """One row a pair: those that hold, then those that flip nearest to the size `own`, then the rest.

    The index is the pair's position in `paths`.
    """
    support = paths.support
    lowest, highest = support.min(axis=0), support.max(axis=0)
    verdict = np.select(
        [paths.pairs.rule != "", (lowest > 0.4) & (highest < 0.6), lowest >= 0.5, highest < 0.5],
        [paths.pairs.rule, UNDECIDED, HOLDS, ABSENT],
        DEPENDS,
    )
    flips: list[tuple[float, ...]] = [()] * len(verdict)
    remoteness = np.zeros(len(verdict))
    explanations = [_FIXED.get(word, "") for word in verdict]
    for pair in np.flatnonzero(verdict == DEPENDS):
        # Log odds run nearly straight between two sizes, where probabilities bend.
        path = support[:, pair].clip(1e-9, 1 - 1e-9)
        flips[pair] = tuple(crossings(sizes, np.log(path / (1 - path))))
        remoteness[pair] = np.abs(np.log(np.divide(flips[pair], own))).min()
        faint = f"; its probability never passes {highest[pair]:.2f}" if highest[pair] < 0.7 else ""
        explanations[pair] = f"{_flip_words(flips[pair], present=path[0] >= 0.5)}{faint}."
    for pair in np.flatnonzero(verdict == HOLDS):
        weakest = size_text(sizes[support[:, pair].argmin()])
        fading = f" Weakest at size {weakest}, with probability {lowest[pair]:.2f}." if lowest[pair] < 0.9 else ""
        explanations[pair] = "Present at every size." + fading
    for pair in np.flatnonzero((verdict == ABSENT) & (highest > 0.4)):
        nearest = size_text(sizes[support[:, pair].argmax()])
        explanations[pair] += f" Close to a coin toss at size {nearest}."
    table = paths.pairs.drop(columns="rule").assign(
        verdict=verdict,
        lowest=paths.probability.min(axis=0),
        highest=paths.probability.max(axis=0),
        flips=pd.Series(flips, dtype=object),
        explanation=explanations,
    )
    group = pd.Categorical(verdict, _ORDER).codes
    return table.iloc[np.lexsort((-support.mean(axis=0).round(9), remoteness.round(9), group))]


def _flip_words(flips: tuple[float, ...], *, present: bool) -> str:
    sizes = [size_text(size, 2) for size in flips]
    if len(sizes) == 1:
        return f"Present only {'below' if present else 'above'} a size of about {sizes[0]}"
    if len(sizes) == 2:
        return f"{'Absent' if present else 'Present'} only between sizes of about {sizes[0]} and {sizes[1]}"
    return f"Comes and goes, at sizes of about {listing(sizes)}"


def summary_sentences(sizes: np.ndarray, verdicts: pd.DataFrame) -> list[str]:
    """The verdicts in a few sentences, the headline first."""
    groups = {word: verdicts[verdicts.verdict == word] for word in (HOLDS, DEPENDS, UNDECIDED, UNEXAMINABLE)}
    holds, depends, undecided, hidden = (group.link.tolist() for group in groups.values())
    if len(sizes) == 1:
        sentences = [f"One size, {size_text(sizes[0])}, cannot show what depends on the prior."]
    else:
        held = f"{counted(len(holds), 'link')} {'holds' if len(holds) == 1 else 'hold'}" if holds else "no link holds"
        swayed = f"{len(depends) or 'none'} {'depend' if len(depends) > 1 else 'depends'}"
        sentences = [
            f"From an imaginary sample size of {size_text(sizes[0])} to {size_text(sizes[-1])}, "
            f"{held} throughout and {swayed} on the prior."
        ]
        if holds:
            sentences.append(f"Holding throughout: {listing(holds, 3)}.")
        first = groups[DEPENDS].head(4 if len(depends) <= 4 else 3)
        sentences += [f"{row.link}: {row.explanation[0].lower()}{row.explanation[1:]}" for row in first.itertuples()]
        if rest := depends[len(first) :]:
            sentences.append(f"Also depending on the prior: {listing(rest, 2)}.")
    if undecided:
        sentences.append(f"Undecided at every size: {listing(undecided)}.")
    if hidden:
        sentences.append(f"Cannot be examined under these constraints, so possibly related: {listing(hidden)}.")
    return sentences


def steadiness_sentence(iss: float, low: float, high: float, points: int) -> str:
    """How far the size may move from `iss`, given that no link flips at the `points` from `low` to `high`."""
    around, stretch = f"Around size {size_text(iss)} the answer is", f"from {size_text(low, 2)} to {size_text(high, 2)}"
    if points < 2:
        return f"{around} not steady: links flip before the next size tried."
    if high > 3 * low:
        return f"{around} steady: no link flips {stretch}."
    return f"{around} not steady: it stays the same only {stretch}."


def change_sentences(changes: pd.DataFrame) -> list[str]:
    """Where the best network changes, with what it gains and loses if that is soon said."""
    if changes.empty:
        return []
    sizes = [size_text(size, 2) for size in changes.iss]
    if len(changes) > 3 or max(map(len, changes.added + changes.removed)) > 2:
        return [f"The best network changes at {'a size' if len(sizes) == 1 else 'sizes'} of about {listing(sizes, 8)}."]
    steps = []
    for size, added, removed in zip(sizes, changes.added, changes.removed, strict=True):
        differences = [
            f"{verb} {arrows_text(arrows)}" for verb, arrows in (("gains", added), ("loses", removed)) if arrows
        ]
        steps.append(f"{' and '.join(differences)} at about {size}")
    return [f"As the size grows, the best network {', then '.join(steps)}."]
