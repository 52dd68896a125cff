"""Pairs of measurements that lie exactly on a straight line in many rows: the same numbers, perhaps in other units."""

from collections.abc import Iterator

import numpy as np

from cgapp.data.parsing.shape import Shape
from cgapp.data.variables.kinds import Decision

FINELY_GRADED = 30
"""Two columns with more distinct values than this do not agree by chance."""

_QUICK_ROWS, _CLOSE_ROWS, _MOST_LOOKED_AT_CLOSELY = 192, 600, 40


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
    slopes = dict(_common_slopes(quick, _suspects(quick, shapes), rounding, 1 / 16))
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


def _suspects(steps: np.ndarray, shapes: list[Shape]) -> np.ndarray:
    """The pairs whose ratio of one step to the next, which is the same in any units, agrees too often for chance."""
    with np.errstate(all="ignore"):
        ratios = np.ascontiguousarray((steps[:, 1:] / steps[:, :-1]).T, np.float32)
    usable = np.isfinite(ratios) & (ratios != 0)
    # Rounded to five digits. A ratio that says nothing gets a number that no other column has.
    agreements = _agreements(np.where(usable, (ratios.view(np.int32) + 128) >> 8, 2**24 + np.arange(len(steps))))
    pairs = np.argwhere(agreements >= 2)
    # A line through half the rows holds an eighth of the ratios. Ties make more agree by chance, and columns of few
    # values matter only as exact copies.
    ties = np.array([shape.mode_count / shape.count for shape in shapes])[pairs].min(axis=1)
    fine = np.array([shape.distinct > FINELY_GRADED for shape in shapes])[pairs].all(axis=1)
    least = usable.sum(axis=0)[pairs].min(axis=1) * np.where(fine, 1 / 48 + 0.6 * ties, 1 / 2)
    return pairs[agreements[*pairs.T] >= least]


def _agreements(cells: np.ndarray) -> np.ndarray:
    """[a, b] for a < b: in how many rows columns a and b are equal. Sorting each row spares a visit to every pair."""
    width = cells.shape[1]
    keys = np.sort(cells << 16 | np.arange(width))
    ordered, columns = keys >> 16, keys & 0xFFFF
    row, first = np.nonzero(ordered[:, 1:] == ordered[:, :-1])
    second, counts = first + 1, np.zeros(width**2, np.int64)
    while len(row):
        np.add.at(counts, columns[row, first] * width + columns[row, second], 1)
        same = (second + 1 < width) & (ordered[row, (second + 1) % width] == ordered[row, first])
        row, first, second = row[same], first[same], second[same] + 1
    return counts.reshape(width, width)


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
