"""The path of the answer over the imaginary sample size (Bøttcher §9.5)."""

from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from cgapp.analysis.factors import log_posterior_odds
from cgapp.analysis.points import LinkPaths, Point, link_paths, search_caveats, solve
from cgapp.analysis.sizes import crossings, split_sizes
from cgapp.analysis.tasks import run_tasks
from cgapp.analysis.verdicts import link_verdicts
from cgapp.cache import cached_property
from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Arrows, Constraints, class_key, equivalent
from cgapp.prior import Prior, aligned
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import Network, score, with_sizes
from cgapp.words import sweeps

LEADING = 6
PLAUSIBLE_ODDS = 150
"""A size is plausible unless the data favour another by more than this: "very strong" evidence."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """What `sensitivity` found. Its tables are built when first read.

    Attributes:
        prior: The user's own point, with its sizes as numbers. At the other points they keep their ratio, and a
            point's size is its `iss`.
        points: One for each size finished, in rising order.
        planned: The valid sizes asked for; more than `sizes` while the sweep runs, or if it was cancelled.
        skipped: The sizes asked for that the prior's scale does not allow.
    """

    data: Dataset = field(repr=False)
    prior: Prior
    rules: Constraints
    points: tuple[Point, ...] = field(repr=False)
    planned: tuple[float, ...]
    skipped: tuple[float, ...]
    cancelled: bool = False

    @property
    def sizes(self) -> tuple[float, ...]:
        """The imaginary sample size of each point."""
        return tuple(point.iss for point in self.points)

    @cached_property
    def size_evidence(self) -> np.ndarray:
        """For each size, log p(data, its best network), less the highest of these.

        A prior network that was fitted to the table gains from every rise in size, so its arrows are left out here.
        """
        fitted = any(child not in self.prior.parameters for _, child in self.prior.network)
        bare = replace(self.prior, network=(), parameters={})
        heights = np.empty(len(self.points))
        for place, point in enumerate(self.points):
            best = point.ranking.networks[0]
            log_score = score(self.data, best.arrows, bare.at_size(point.iss)) if fitted else best.log_score
            heights[place] = log_score + best.log_prior
        return heights - heights.max()

    @cached_property
    def plausible(self) -> np.ndarray:
        """Whether each size lies in the stretch that the data do not speak very strongly against.

        The stretch holds at least the sizes within a factor of 2 of the best one, and that one's two neighbours.
        """
        sizes, top = np.array(self.sizes), int(self.size_evidence.argmax())
        near = (np.abs(np.log2(sizes / sizes[top])) <= 1) | (np.abs(np.arange(len(sizes)) - top) <= 1)
        accepted = sizes[near | (self.size_evidence >= -np.log(PLAUSIBLE_ODDS))]
        return (accepted[0] <= sizes) & (sizes <= accepted[-1])

    @property
    def unexaminable(self) -> Arrows:
        """The pairs that the rules leave no direction."""
        return self.rules.unexaminable(self.data, self.prior)

    def at(self, iss: float) -> Point:
        """The point nearest to `iss` on a log scale."""
        return min(self.points, key=lambda point: abs(np.log(point.iss / iss)))

    def best(self, iss: float) -> Arrows:
        """The best network at the point nearest to `iss`."""
        return self.at(iss).best

    @cached_property
    def paths(self) -> LinkPaths:
        """The arrays behind `links` and `verdicts`."""
        return link_paths(self.data, self.rules, self.points)

    @cached_property
    def classes(self) -> dict[str, Network]:
        """Each equivalence class that is best somewhere, by rising size, then the closest runners-up: A, B, C, …

        Their scores and odds are those of the point where they were first met.
        """
        found: dict[Hashable, Network] = {}
        for point in self.points:
            found.setdefault(class_key(point.best), point.ranking.networks[0])
        rivals = [network for point in self.points for network in point.ranking.networks[1:]]
        for network in sorted(rivals, key=lambda network: -network.log_odds):
            if len(found) >= LEADING:
                break
            found.setdefault(class_key(network.arrows), network)
        return {_letters(index): network for index, network in enumerate(found.values())}

    @cached_property
    def networks(self) -> dict[str, Arrows]:
        """The arrows of each of `classes`."""
        return {label: network.arrows for label, network in self.classes.items()}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row a size.

        `network` names the best one, `arrows` counts its arrows and `log_score` is its log p(data | DAG).
        `expected_arrows` and `log_evidence` average over all DAGs, and are NaN where they are not known.
        `size_evidence` and `plausible` are the attributes of those names.
        """
        labels = {class_key(arrows): label for label, arrows in self.networks.items()}
        rows = [
            {
                "iss": point.iss,
                "network": labels[class_key(point.best)],
                "arrows": len(point.best),
                "expected_arrows": np.nansum(point.probabilities.table.to_numpy()) if point.probabilities else None,
                "log_score": point.ranking.networks[0].log_score,
                "log_evidence": point.probabilities.log_evidence if point.probabilities else None,
                "proven": point.ranking.optimal,
                "exact": bool(point.probabilities and point.probabilities.exact),
                "converged": point.settled,
            }
            for point in self.points
        ]
        table = pd.DataFrame(rows).astype({"expected_arrows": float, "log_evidence": float})
        changed = [False, *(below != above for below, above in pairwise(table.network))]
        return table.assign(changed=changed, size_evidence=self.size_evidence, plausible=self.plausible)

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row for each size and pair: the `probability` of a link, and of parent → child given it (`direction`)."""
        return self.paths.frame(pd.DataFrame({"iss": self.sizes}))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """One row a pair: over the plausible sizes, its `verdict` and its `lowest` and `highest` probability; and all
        the sizes at which it `flips`.
        """
        return link_verdicts(np.array(self.sizes), self.plausible, self.paths, self.prior.sizes.iss)

    @cached_property
    def leading(self) -> list[str]:
        """The letters of up to six networks: the best at either end, then those best at most sizes near the own."""
        winners = self.summary.network
        distances = np.log(self.summary.iss / self.prior.sizes.iss).abs().groupby(winners)
        remoteness = distances.min() / distances.size()
        remoteness[winners.iloc[[0, -1]]] = 0
        chosen = sorted(self.networks, key=lambda label: remoteness.get(label, np.inf))[:LEADING]
        return [label for label in self.networks if label in chosen]

    @cached_property
    def odds(self) -> pd.DataFrame:
        """The posterior odds of the `leading` networks against the best one, at every size."""
        table = pd.DataFrame(
            {"iss": point.iss, "network": label, "log_odds": self._log_odds(label, point), "best": label == best}
            for label in self.leading
            for point, best in zip(self.points, self.summary.network, strict=True)
        )
        return table.assign(odds=np.exp(table.log_odds.clip(upper=700)))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Where the best network changes: the size at which the ones `below` and `above` tie, and what differs."""
        rows = []
        for (below, lower), (above, upper) in pairwise(zip(self.summary.network, self.points, strict=True)):
            if below != above:
                ends = np.array([lower.iss, upper.iss])
                lead = np.array([self._log_odds(above, lower), -self._log_odds(below, upper)])
                # A search without proof can miss a better network, and then the two need not tie in between.
                tie = next(iter(crossings(ends, lead)), float(np.sqrt(ends.prod())))
                added, removed = set(upper.best) - set(lower.best), set(lower.best) - set(upper.best)
                rows.append((tie, below, above, tuple(sorted(added)), tuple(sorted(removed))))
        return pd.DataFrame(rows, columns=["iss", "below", "above", "added", "removed"])

    def steady_range(self, iss: float) -> tuple[float, float]:
        """The stretch of the sweep around `iss` in which no link flips."""
        flips = np.array([flip for flips in self.verdicts.flips for flip in flips])
        return flips[flips <= iss].max(initial=self.sizes[0]), flips[flips > iss].min(initial=self.sizes[-1])

    def sentences_at(self, iss: float) -> list[str]:
        """The verdict in plain words, the headline first, for someone whose own size is `iss`."""
        return sweeps.sentences(
            self.sizes,
            np.compress(self.plausible, self.sizes).tolist(),
            self.verdicts,
            self.changes,
            own=iss,
            steady=self.steady_range(iss),
            ratio=self.prior.sizes.nu / self.prior.sizes.iss,
        )

    @property
    def sentences(self) -> list[str]:
        """`sentences_at` the prior's own size."""
        return self.sentences_at(self.prior.sizes.iss)

    @property
    def caveats(self) -> list[str]:
        """What limits the verdict."""
        finished, planned = len(self.points), len(self.planned)
        omitted = sweeps.omissions(finished, planned, self.skipped, self.prior.scale, cancelled=self.cancelled)
        missed = self.odds.iss[self.odds.log_odds > 1e-6].nunique()
        return omitted + search_caveats(self.points) + sweeps.misses(missed)

    @property
    def verdict(self) -> str:
        """Which links hold over the plausible sizes, which depend on the prior, and what limits that."""
        return " ".join(self.sentences + self.caveats)

    def _log_odds(self, label: str, point: Point) -> float:
        arrows, links = self.networks[label], len(self.networks[label])
        for network in point.ranking.networks:  # the best member of a class can change with the size
            if network.arrows == arrows or (len(network.arrows) == links and equivalent(network.arrows, arrows)):
                return network.log_odds
        return log_posterior_odds(self.data, arrows, point.best, point.ranking.prior)


@checked
def sensitivity(
    data: Dataset,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    iss: Iterable[float] | None = None,
    probabilities: bool = True,
    top: int = LEADING,
    seed: int = 0,
    effort: float = 0.1,
    executor: Executor | None = None,
    progress: Progress = silent,
    on_partial: Callable[[Sweep], None] | None = None,
) -> Sweep:
    """Rank the networks, and find the arrow probabilities, at each of many imaginary sample sizes.

    The sizes of the categories and of the measurements keep their ratio, so the sweep passes through the prior itself.
    Each point equals `learn` and `arrow_probabilities` called alone with `sweep.prior.at_size(size)`, `seed` and
    `effort`.

    Args:
        iss: The sizes. Those too small for the prior's scale are skipped. `None` is `default_sizes`.
        probabilities: `False` follows the best network alone, which is much faster on a wide table.
        top: The length of each point's ranking.
        executor: Where the points are computed; the result is the same anywhere.
        on_partial: Receives the sweep so far after each point. A cancelled sweep returns it too.

    Example:
        >>> sensitivity(data, iss=[1, 10, 100]).verdicts  # doctest: +SKIP
    """
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    rules.check(data)
    sized = with_sizes(data, prior, progress=portion(progress, 0, 0))
    sizes, skipped = split_sizes(data, sized, iss)
    done: dict[int, Point] = {}

    def so_far(cancelled: bool = False) -> Sweep:
        return Sweep(data, sized, rules, tuple(done[index] for index in sorted(done)), sizes, skipped, cancelled)

    def keep(index: int, point: Point) -> None:
        done[index] = point
        if on_partial:
            on_partial(so_far())

    task = partial(solve, rules=rules, probabilities=probabilities, top=top, seed=seed, effort=effort)
    priors = [sized.at_size(size) for size in sizes]
    try:
        run_tasks(task, data, priors, executor=executor, progress=progress, stage="Sizes", on_result=keep)
    except Cancelled:
        if not done:
            raise
    return so_far(cancelled=len(done) < len(sizes))


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
