"""One network's local distributions, in the forms that inference reads."""

from collections.abc import Mapping

import numpy as np

from cgapp.cache import cached_property
from cgapp.graph import Arrows, topological_order
from cgapp.model.flat import FlatNetwork, flat_network, interval_variances
from cgapp.model.local import ProbabilityTable, Regressions


class LocalNetwork:
    """The local distributions `in_order`, parents first, and `by_number` in the engine's order.

    Complete rows need no more than that each is a `LocalDistribution`. Rows with gaps go through `flat`, the compiled
    form of a network that is conditional Gaussian throughout.
    """

    def __init__(self, families: Mapping[str, ProbabilityTable | Regressions], arrows: Arrows) -> None:
        self.in_order = [families[name] for name in topological_order(families, arrows)]
        self.by_number = [families[name] for name in self.in_order[0].table.names]
        self._widths: dict[float, np.ndarray] = {}

    @cached_property
    def flat(self) -> FlatNetwork:
        return flat_network(self.in_order)

    def widths(self, level: float) -> np.ndarray:
        """`interval_variances`, kept for the next question."""
        if level not in self._widths:
            self._widths[level] = interval_variances(self.flat, level)
        return self._widths[level]
