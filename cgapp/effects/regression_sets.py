"""The regressions that the plausible networks and the completed tables call for, and their mixture."""

import math
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from cgapp.effects.completing import Designs
from cgapp.effects.design import Design
from cgapp.effects.mixing import UNKNOWN, Estimate, mixed
from cgapp.effects.regressions import Fitted, fit_effect
from cgapp.effects.selection import needed_in, weak_confounders
from cgapp.progress import Progress
from cgapp.search import Ranking

Sets = dict[frozenset[str], float]
"""Adjustment sets with their weights, the heaviest first."""

_MOST_SETS, _LEAST_WEIGHT = 12, 0.005
_MOST_PRODUCTS = 100_000_000
"""Rows times squared columns, for all sets and completions. Sets that large differ little in their answers."""


class Mixture(NamedTuple):
    """The fields of `Fitted`, over several regressions."""

    difference: Estimate
    means: tuple[float, float] | None = None
    ratio: Estimate | None = None
    bias_unit: float = math.nan


def adjustment_sets_of(ranking: Ranking, designs: Designs, before: Set[str]) -> Sets:
    """What the ranked networks would adjust for if just these variables came before the exposure."""
    design, copies = designs.first, designs.copies
    weights: dict[frozenset[str], float] = defaultdict(float)
    for network, weight in zip(ranking.networks, ranking.weights().tolist(), strict=True):
        if weight > _LEAST_WEIGHT / 10 or not weights:
            weights[needed_in(network.arrows, design.question, before)] += weight
    weak = weak_confounders(design, max(weights, key=weights.__getitem__), before)
    sets: Sets = {}
    for names, weight in weights.items():
        sets[names | weak] = sets.get(names | weak, 0.0) + weight
    heaviest = sorted(sets, key=sets.__getitem__, reverse=True)
    products = copies * len(design.outcome) * (len(design.numbers(heaviest[0])) + 2) ** 2
    heaviest = heaviest[: min(max(_MOST_PRODUCTS // products, 1), _MOST_SETS)]
    kept = [names for names in heaviest if sets[names] >= _LEAST_WEIGHT * sets[heaviest[0]]]
    return {names: sets[names] / sum(map(sets.__getitem__, kept)) for names in kept}


class Regressions:
    """Fits each adjustment set once on each completed table."""

    def __init__(self, designs: Designs, progress: Progress) -> None:
        self.designs, self._progress = designs, progress
        self._fitted: dict[tuple[Design, frozenset[str]], Fitted | None] = {}

    def rough(self, names: frozenset[str]) -> Estimate:
        """Under one set, on one completion."""
        return self._mixture({names: 1.0}, [self.designs.first]).difference

    def mixture(self, sets: Sets, *, heeding: bool = True) -> Mixture:
        """Unknown if the sets under which the rows cannot tell have most of the weight.

        Without `heeding` it takes the completions that are at hand, which is quicker.
        """
        if not self.designs.with_gaps(frozenset().union(*sets)):
            return self._mixture(sets, [self.designs.first])
        return self._mixture(sets, self.designs.completed(self.designs.arrows_for(next(iter(sets))) if heeding else ()))

    def _mixture(self, sets: Sets, designs: Sequence[Design]) -> Mixture:
        fits = {names: [fit for design in designs if (fit := self._fit(design, names))] for names in sets}
        usable = {names: each for names, each in fits.items() if len(each) == len(designs)}
        if sum(sets[names] for names in usable) <= 0.5 * sum(sets.values()):
            return Mixture(UNKNOWN)
        parts, level = [part for each in usable.values() for part in each], designs[0].question.level
        weights = [sets[names] for names in usable for _ in designs]
        first, second = np.average([part.means for part in parts], axis=0, weights=weights).tolist()
        difference = mixed([part.difference for part in parts], weights, level, len(designs))
        if not designs[0].is_risk:
            bias_unit = float(np.average([part.bias_unit for part in parts], weights=weights))
            return Mixture(difference, (first, second), None, bias_unit)
        log_ratio = mixed([part.log_ratio for part in parts if part.log_ratio], weights, level, len(designs))
        ratio = Estimate(second / first, *np.exp(np.clip(log_ratio[1:], -700, 700)).tolist())
        return Mixture(Estimate(*np.clip(difference, -1, 1).tolist()), (first, second), ratio)

    def _fit(self, design: Design, names: frozenset[str]) -> Fitted | None:
        if (design, names) not in self._fitted:
            self._progress(1 - 0.95 ** len(self._fitted), "Estimating the effect")
            similar = [(other, fit) for (_, other), fit in self._fitted.items() if fit and len(other ^ names) <= 2]
            near = min(similar, key=lambda entry: len(entry[0] ^ names), default=None)
            self._fitted[design, names] = fit_effect(design, names, near)
        return self._fitted[design, names]
