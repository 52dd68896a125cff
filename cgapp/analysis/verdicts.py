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
NO_EVIDENCE = "no evidence"
UNEXAMINABLE = "cannot be examined"

_ORDER = (HOLDS, DEPENDS, UNDECIDED, "required", UNEXAMINABLE, NO_EVIDENCE, "forbidden")
_FIXED = {
    NO_EVIDENCE: "Less probable than not at every plausible size. A weak link may still be there.",
    UNDECIDED: "Close to a coin toss at every plausible size: the data do not settle it.",
    UNEXAMINABLE: "The constraints leave it no direction, so nothing is known about it. Bin the measurement to see.",
    "required": "Your constraints require it.",
    "forbidden": "Your constraints forbid it.",
}


def link_verdicts(sizes: np.ndarray, plausible: np.ndarray, paths: LinkPaths, own: float) -> pd.DataFrame:
    """One row a pair: those that hold, then those that flip nearest to the size `own`, then the rest.

    The verdict, `lowest` and `highest` cover the sizes that are `plausible`, and `flips` all sizes. The index is the
    pair's position in `paths`.
    """
    support, covered = paths.support[plausible], sizes[plausible]
    lowest, highest = support.min(axis=0), support.max(axis=0)
    verdict = np.select(
        [paths.pairs.rule != "", _undecided(support), lowest >= 0.5, highest < 0.5],
        [paths.pairs.rule, UNDECIDED, HOLDS, NO_EVIDENCE],
        DEPENDS,
    )
    supported = "In the best network" if np.isnan(paths.probability).all() else "More probable than not"
    flips: list[tuple[float, ...]] = [()] * len(verdict)
    remoteness = np.zeros(len(verdict))
    explanations = [_FIXED.get(word, "") for word in verdict]
    for pair in np.flatnonzero(verdict == HOLDS):
        weakest = size_text(covered[support[:, pair].argmin()])
        fading = f" Weakest at size {weakest}, with probability {lowest[pair]:.2f}." if lowest[pair] < 0.9 else ""
        explanations[pair] = f"{supported} at every plausible size.{fading}"
    for pair in np.flatnonzero((verdict == NO_EVIDENCE) & (highest > 0.4)):
        explanations[pair] += f" Close to a coin toss at size {size_text(covered[support[:, pair].argmax()])}."
    crossing = np.ptp((paths.support >= 0.5) * 1, axis=0) > 0
    for pair in np.flatnonzero(crossing & (paths.pairs.rule == "") & ~_undecided(paths.support)):
        # Log odds run nearly straight between two sizes, where probabilities bend.
        path = paths.support[:, pair].clip(1e-9, 1 - 1e-9)
        log_odds = np.log(path / (1 - path))
        flips[pair] = tuple(crossings(sizes, log_odds))
        if verdict[pair] == DEPENDS:
            inside = crossings(covered, log_odds[plausible])
            remoteness[pair] = np.abs(np.log(np.divide(inside, own))).min()
            faint = f"; its probability never passes {highest[pair]:.2f}" if highest[pair] < 0.7 else ""
            explanations[pair] = f"{_flip_words(inside, supported, at_first=support[0, pair] >= 0.5)}{faint}."
        elif verdict[pair] != UNDECIDED:
            nearest = min(flips[pair], key=lambda size: abs(np.log(size / own)))
            explanations[pair] += f" It flips at about {size_text(nearest, 2)}, outside those sizes."
    table = paths.pairs.drop(columns="rule").assign(
        verdict=verdict,
        lowest=paths.probability[plausible].min(axis=0),
        highest=paths.probability[plausible].max(axis=0),
        flips=pd.Series(flips, dtype=object),
        explanation=explanations,
    )
    group = pd.Categorical(verdict, _ORDER).codes
    return table.iloc[np.lexsort((-support.mean(axis=0).round(9), remoteness.round(9), group))]


def _undecided(support: np.ndarray) -> np.ndarray:
    return (np.abs(support - 0.5) < 0.1).all(axis=0)


def _flip_words(flips: list[float], supported: str, *, at_first: bool) -> str:
    sizes = [size_text(size, 2) for size in flips]
    if len(sizes) == 1:
        return f"{supported} only {'below' if at_first else 'above'} a size of about {sizes[0]}"
    if len(sizes) == 2:
        return f"{supported} {'except' if at_first else 'only'} between sizes of about {sizes[0]} and {sizes[1]}"
    return f"Comes and goes, at sizes of about {listing(sizes)}"


def summary_sentences(sizes: np.ndarray, verdicts: pd.DataFrame) -> list[str]:
    """The verdicts over these plausible sizes in a few sentences, the headline first."""
    groups = {word: verdicts[verdicts.verdict == word] for word in (HOLDS, DEPENDS, UNDECIDED, UNEXAMINABLE)}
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
        first = groups[DEPENDS].head(4 if len(depends) <= 4 else 3)
        sentences += [f"{row.link}: {row.explanation[0].lower()}{row.explanation[1:]}" for row in first.itertuples()]
        if rest := depends[len(first) :]:
            sentences.append(f"Also depending on the prior: {listing(rest, 2)}.")
    if undecided:
        sentences.append(f"Undecided throughout: {listing(undecided)}.")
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
