"""The imaginary sample size that makes the data most probable (Steck's second part)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cgapp.analysis.sizes import lowest_size
from cgapp.analysis.steck import approximate_iss, is_uniform
from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import Arrows, Constraints
from cgapp.prior import Prior, aligned, log_dag_prior, smallest_iss
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import learn, node_scores, score
from cgapp.words.priors import NoMaximum, no_optimum, optimum

_USUAL_START, _STARTS = 4.0, (1.0, 100.0)
_MOST_STEPS = 12
_SMALLEST, _LARGEST = 1e-3, 1e8  # past 1e8, differences of lnΓ drown in rounding


@dataclass(frozen=True, eq=False)
class OptimalSize:
    """What `optimal_iss` found.

    Attributes:
        iss: The optimal size, or `None` where the evidence has no finite maximum.
        network: The network that goes with it.
        approximation: Steck's closed form for the discrete part of `network`. `None` without a uniform prior on
            discrete variables, and where the formula has no finite value.
        discrete_iss: The exact optimum of that discrete part alone, which is what the closed form approximates.
        steps: The ascent: from each `start`, the size at which a network was learned (`learned_at`), its `arrows`,
            and its own best `iss` (NaN if not finite) with the `log_score` and `log_posterior` there.
        curve: The `log_score` of `network` against `iss`, and its `discrete` and `continuous` parts.
        proven: Whether every search on the way was exact. The ascent itself may still end at a local maximum.
        no_maximum: Why `iss` is `None`, if it is.
    """

    iss: float | None
    network: Arrows
    approximation: float | None
    discrete_iss: float | None
    steps: pd.DataFrame
    curve: pd.DataFrame
    proven: bool
    no_maximum: NoMaximum | None

    @property
    def sentences(self) -> list[str]:
        """The result in plain words, the headline first."""
        return no_optimum(self.no_maximum) if self.no_maximum else optimum(self.iss or 0, len(self.network))

    @property
    def verdict(self) -> str:
        """All of the `sentences`."""
        return " ".join(self.sentences)


@dataclass(frozen=True)
class _Peak:
    iss: float
    height: float
    no_maximum: NoMaximum | None = None

    @property
    def finite(self) -> float | None:
        return None if self.no_maximum else self.iss


@checked
def optimal_iss(
    data: Dataset,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    seed: int = 0,
    effort: float = 0.3,
    progress: Progress = silent,
) -> OptimalSize:
    """Maximise p(data | size, DAG)·p(DAG) by turns: the best network for a size, then the best size for it.

    The ascent starts from the prior's own size, from 1 and from 100, and the highest end wins. Sizes that are set apart
    keep their ratio. A prior that leaves its sizes to the table is given one size for everything, as in Steck's
    objective, which is `Prior(arrow_odds=1)`.

    Example:
        >>> optimal_iss(data, Prior(arrow_odds=1)).iss  # doctest: +SKIP
    """
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    rules.check(data)
    grid = _grid(data, prior)
    peaks: dict[Arrows, _Peak] = {}

    def peak_of(arrows: Arrows) -> _Peak:
        if arrows not in peaks:
            peaks[arrows] = _peak(lambda size: score(data, arrows, prior.at_size(size)), grid)
        return peaks[arrows]

    def posterior(arrows: Arrows) -> float:
        return peak_of(arrows).height + log_dag_prior(data, arrows, prior)

    starts = list(dict.fromkeys(max(size, float(grid[0])) for size in (prior.iss or _USUAL_START, *_STARTS)))
    steps, proven = [], True
    for number, start in enumerate(starts):
        size, height = start, -math.inf
        for step in range(_MOST_STEPS):
            done = (number + 1 - 0.5**step) / len(starts)
            report = portion(progress, done, done + 0.5 ** (step + 1) / len(starts))
            ranking = learn(data, prior.at_size(size), rules, top=1, seed=seed, effort=effort, progress=report)
            if ranking.cancelled:
                raise Cancelled
            arrows, proven = ranking.networks[0].arrows, proven and ranking.optimal
            known, peak = arrows in peaks, peak_of(arrows)
            steps.append((start, size, len(arrows), peak.finite, peak.height, posterior(arrows)))
            if known or posterior(arrows) <= height:
                break
            size, height = peak.iss, posterior(arrows)

    # An ever larger size leads to the prior network itself, which no ascent from a small size need pass.
    if (limit := _prior_network(data, prior, rules)) is not None:
        peak_of(limit)
    network = max(peaks, key=posterior)

    def parts(size: float) -> tuple[float, float]:
        scores = node_scores(data, network, prior.at_size(size))
        return sum(scores[node] for node in data.discrete), sum(scores[node] for node in data.continuous)

    peak = peaks[network]
    near = np.geomspace(max(grid[0], peak.iss / 30), min(grid[-1], peak.iss * 30), 60)
    sizes = np.unique([*np.geomspace(grid[0], grid[-1], 2 * len(grid) - 1), *near, peak.iss])
    curve = pd.DataFrame([(size, *parts(float(size))) for size in sizes], columns=["iss", "discrete", "continuous"])
    curve.insert(1, "log_score", curve.discrete + curve.continuous)
    columns = ["start", "learned_at", "arrows", "iss", "log_score", "log_posterior"]
    return OptimalSize(
        iss=peak.finite,
        network=network,
        approximation=approximate_iss(data, network) if is_uniform(data, prior) else None,
        discrete_iss=_peak(lambda size: parts(size)[0], grid).finite if data.continuous else peak.finite,
        steps=pd.DataFrame(steps, columns=columns).astype({"iss": float}),
        curve=curve,
        proven=proven,
        no_maximum=peak.no_maximum,
    )


def best_size(data: Dataset, network: Arrows, prior: Prior | None = None) -> float | None:
    """The size that maximises the score of one network, or `None` where there is no finite maximum."""
    prior = prior or Prior()
    return _peak(lambda size: score(data, network, prior.at_size(size)), _grid(data, prior)).finite


def _grid(data: Dataset, prior: Prior) -> np.ndarray:
    """Two sizes a decade, from almost nothing to far more than the rows can move."""
    low = 1.001 * smallest_iss(data, prior) if lowest_size(data, prior) else _SMALLEST
    high = max(min(1e4 * data.cases, _LARGEST), 1e3 * low)
    return np.geomspace(low, high, math.ceil(2 * math.log10(high / low)) + 1)


def _peak(height: Callable[[float], float], grid: np.ndarray) -> _Peak:
    from scipy.optimize import minimize_scalar

    heights = np.array([height(float(size)) for size in grid])
    top = int(heights.argmax())
    noise = 1e-9 + 1e-13 * grid[-1] * math.log(grid[-1])
    if np.ptp(heights) < noise:
        return _Peak(float(grid[top]), heights[top], NoMaximum.FLAT)
    if heights[-1] > heights[top] - noise:
        return _Peak(float(grid[-1]), heights[-1], NoMaximum.RISES_WITH_SIZE)
    bounds = np.log(grid[[max(top - 1, 0), top + 1]])
    found = minimize_scalar(lambda log: -height(math.exp(log)), bounds=tuple(bounds), options={"xatol": 1e-4})
    if heights[0] >= -found.fun:
        return _Peak(float(grid[0]), heights[0], NoMaximum.FALLS_WITH_SIZE)
    return _Peak(math.exp(found.x), -float(found.fun))


def _prior_network(data: Dataset, prior: Prior, rules: Constraints) -> Arrows | None:
    """The prior network with the required arrows, if the rules allow it."""
    arrows = tuple(sorted({*prior.network, *rules.required}))
    try:
        replace(rules, required=arrows).check(data)
    except InputError:
        return None
    return arrows
