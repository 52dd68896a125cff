"""Which links hold over a range of sizes, and which depend on the prior."""

import numpy as np
import pandas as pd

from cgapp.analysis.points import LinkPaths
from cgapp.analysis.sizes import crossings
from cgapp.words.sweeps import LinkCourse, Verdict, explanation


def link_verdicts(sizes: np.ndarray, plausible: np.ndarray, paths: LinkPaths, own: float) -> pd.DataFrame:
    """One row a pair: those that hold, then those that flip nearest to the size `own`, then the rest.

    The verdict, `lowest` and `highest` cover the sizes that are `plausible`, and `flips` all sizes. The index is the
    pair's position in `paths`.
    """
    support, covered = paths.support[plausible], sizes[plausible]
    lowest, highest = support.min(axis=0), support.max(axis=0)
    verdict = np.select(
        [paths.pairs.rule != "", _undecided(support), lowest >= 0.5, highest < 0.5],
        [paths.pairs.rule, Verdict.UNDECIDED.value, Verdict.HOLDS.value, Verdict.NO_EVIDENCE.value],
        Verdict.DEPENDS.value,
    )
    flips: list[tuple[float, ...]] = [()] * len(verdict)
    inside = flips.copy()
    nearest: list[float | None] = [None] * len(verdict)
    remoteness = np.zeros(len(verdict))
    crossing = np.ptp((paths.support >= 0.5) * 1, axis=0) > 0
    for pair in np.flatnonzero(crossing & (paths.pairs.rule == "") & ~_undecided(paths.support)):
        # Log odds run nearly straight between two sizes, where probabilities bend.
        path = paths.support[:, pair].clip(1e-9, 1 - 1e-9)
        log_odds = np.log(path / (1 - path))
        flips[pair] = tuple(crossings(sizes, log_odds))
        nearest[pair] = min(flips[pair], key=lambda size: abs(np.log(size / own)))
        if verdict[pair] == Verdict.DEPENDS:
            inside[pair] = tuple(crossings(covered, log_odds[plausible]))
            remoteness[pair] = np.abs(np.log(np.divide(inside[pair], own))).min()
    weakest, strongest = covered[support.argmin(axis=0)], covered[support.argmax(axis=0)]
    numbers = (each.tolist() for each in (lowest, highest, weakest, strongest, support[0] >= 0.5))
    courses = map(LinkCourse, *numbers, inside, nearest)
    known = not np.isnan(paths.probability).all()
    table = paths.pairs.drop(columns="rule").assign(
        verdict=verdict,
        lowest=paths.probability[plausible].min(axis=0),
        highest=paths.probability[plausible].max(axis=0),
        flips=pd.Series(flips, dtype=object),
        explanation=[explanation(*pair, probabilities=known) for pair in zip(verdict.tolist(), courses, strict=True)],
    )
    group = pd.Categorical(verdict, list(Verdict)).codes
    return table.iloc[np.lexsort((-support.mean(axis=0).round(9), remoteness.round(9), group))]


def _undecided(support: np.ndarray) -> np.ndarray:
    return (np.abs(support - 0.5) < 0.1).all(axis=0)
