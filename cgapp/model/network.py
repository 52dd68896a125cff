"""One network's local distributions, in the forms that inference reads."""

from collections.abc import Mapping

import numpy as np

from cgapp.cache import cached_property
from cgapp.graph import Arrows, topological_order
from cgapp.local import Local, Logit
from cgapp.local.flat import FlatNetwork, flat_network, interval_variances
from cgapp.model.conditioning import Question
from cgapp.model.tilting import even_normals


class LocalNetwork:
    """The local distributions `in_order`, parents first, and `by_number` in the engine's order.

    Complete rows need no more than that each is a `LocalDistribution`. Rows with gaps go through `flat`.
    """

    def __init__(self, families: Mapping[str, Local], arrows: Arrows) -> None:
        self.in_order = [families[name] for name in topological_order(families, arrows)]
        self.by_number = [families[name] for name in self.in_order[0].table.names]
        self._logit_parents = {name for own in self.in_order if isinstance(own, Logit) for name in own.regressors}
        self._widths: dict[float | None, np.ndarray] = {None: np.empty(0)}

    @cached_property
    def flat(self) -> FlatNetwork:
        return flat_network(self.in_order)

    def question(self, target: int, cut: np.ndarray, level: float | None, draws: int, seed: int) -> Question:
        """A question with an interval at that `level`, or none; logits with missing parents get so many `draws`."""
        if level is not None and level not in self._widths:
            self._widths[level] = interval_variances(self.flat, level)
        normals = even_normals(draws, len(self._logit_parents), seed) if self._logit_parents else np.empty((0, 0))
        return Question(target, cut, self._widths[level], normals, 1)
