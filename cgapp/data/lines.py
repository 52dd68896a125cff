"""Pairs of measurements that lie exactly on a straight line in many rows: the same numbers, perhaps in other units."""

from collections.abc import Iterator

import numpy as np

from cgapp.data.kinds import Decision

FINELY_GRADED = 30
"""Two columns with more distinct values than this do not agree by chance."""

_QUICK_ROWS, _CLOSE_ROWS, _MOST_LOOKED_AT_CLOSELY = 128, 600, 40


def rows_on_lines(decisions: list[Decision]) -> Iterator[tuple[Decision, Decision, np.ndarray]]:
    """Pairs of these continuous columns, in their order, with the rows in which they lie on their line.

    A sample of rows suggests each line, and all rows confirm it. A line through half the rows shows in a small
    sample. Columns of rounded numbers, where totals and their parts are found, get a larger one.
    """
    if len(decisions) < 2:
        return
    shapes = [decision.shape for decision in decisions]
    means, sds = np.array([(shape.mean, shape.sd) for shape in shapes]).T
    rounding = 1e-9 + 1e-13 * np.abs(means) / sds

    def standardised(place: int, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (decisions[place].cells[rows] - means[place]) / sds[place]

    # Drawn at random, because neighbours in a sorted or periodic table are no fair sample.
    total = len(decisions[0].cells)
    sample = np.random.default_rng(0).choice(total, min(total, _CLOSE_ROWS), replace=False)

    def steps(places: range | list[int], rows: int) -> np.ndarray:
        return np.diff([standardised(place, sample[:rows]) for place in places])

    quick = steps(range(len(decisions)), _QUICK_ROWS)
    slopes = dict(_common_slopes(quick, _moving_together(quick), rounding, 1 / 16))
    rounded = [place for place, shape in enumerate(shapes) if FINELY_GRADED < shape.distinct < 0.8 * shape.count]
    if 2 <= len(rounded) <= _MOST_LOOKED_AT_CLOSELY:
        pairs = np.transpose(np.triu_indices(len(rounded), 1))
        close = _common_slopes(steps(rounded, _CLOSE_ROWS), pairs, rounding[rounded], 1 / 32)
        slopes |= {(rounded[first], rounded[second]): slope for (first, second), slope in close}
    for (first, second), slope in sorted(slopes.items()):
        offsets = standardised(second) - slope * standardised(first)
        tolerance = (rounding[first] + rounding[second]) * (1 + abs(slope))
        ordered = np.sort(offsets)
        window = max(1, len(ordered) // 8)
        densest = ordered[np.nan_to_num(ordered[window:] - ordered[:-window], nan=np.inf).argmin() + window // 2]
        yield decisions[first], decisions[second], np.flatnonzero(np.abs(offsets - densest) <= tolerance)


def _moving_together(steps: np.ndarray) -> np.ndarray:
    """The pairs that mostly move together, or mostly apart, from row to row. One bit a step makes that cheap."""
    padded = np.pad(steps, ((0, 0), (0, -steps.shape[1] % 64)))
    up, down = (np.packbits(moves, axis=1).view(np.uint64).T for moves in (padded > 0, padded < 0))
    together = apart = np.zeros((len(steps), len(steps)), np.int16)
    for ups, downs in zip(up, down, strict=True):
        together = together + np.bitwise_count(ups[:, None] & ups | downs[:, None] & downs)
        apart = apart + np.bitwise_count(ups[:, None] & downs | downs[:, None] & ups)
    return np.argwhere(np.triu(np.abs(together - apart) > 0.3 * (together + apart), 1))


def _common_slopes(
    steps: np.ndarray, pairs: np.ndarray, rounding: np.ndarray, share: float
) -> Iterator[tuple[tuple[int, int], float]]:
    """Those pairs in which `share` of the steps have one slope, with that slope."""
    window = max(2, int(share * steps.shape[1]))
    for start in range(0, len(pairs), 5000):
        first, second = pairs[start : start + 5000].T
        with np.errstate(all="ignore"):
            slopes = np.sort(np.where(steps[second] != 0, steps[second] / steps[first], np.nan))
            spans = (slopes[:, window:] - slopes[:, :-window]) / (1 + np.abs(slopes[:, window:]))
        tight = spans <= (rounding[first] + rounding[second])[:, None]
        for pair in np.flatnonzero(tight.any(axis=1)):
            commonest = np.quantile(slopes[pair, window:][tight[pair]], 0.5, method="lower")
            yield (int(first[pair]), int(second[pair])), float(commonest)
