"""Fitting: one network's posterior, and the average over the best few (Bøttcher §4, §5.1)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from cgapp.cache import cached_property
from cgapp.checks import check_whole, checked
from cgapp.data import Dataset, encoded, examples, load
from cgapp.errors import InputError
from cgapp.graph import Arrows, check_names, checked_arrows, parents_of, topological_order
from cgapp.model.families import DiscreteFamily, Family, fit_family
from cgapp.model.packing import Packed, interval_variances, pack
from cgapp.model.predictor import Predictor, check_values
from cgapp.model.summaries import summarise
from cgapp.model.ways_back import QuantileMap, Support
from cgapp.prior import Prior, Regression, Table, aligned, freeze, local_master
from cgapp.search import Ranking, with_sizes
from cgapp.workers import parallel_map

MOST_CONFIGURATIONS = 2**16
"""In one node of `Model.parameters`."""


@dataclass(frozen=True, eq=False, repr=False)
class Model(Predictor):
    """A network with the posterior of its parameters. Made by `fit`.

    Attributes:
        data: The table that it was first fitted to, which also fixes the prior.
        families: Each node's statistics, local prior and posterior.
        added: The tables that `update` has added since.
    """

    data: Dataset
    arrows: Arrows
    families: Mapping[str, Family]
    added: tuple[Dataset, ...] = ()
    _widths: dict[float, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def prior(self) -> Prior:
        """The prior with its parameters, levels and transforms frozen. `fit` and `score` accept it with other rows."""
        return freeze(self.data, self.families[self.data.variables[0]].prior)

    @property
    def rows(self) -> int:
        """The rows that it has learned from, those of `update` included."""
        return int(self.families[self.data.variables[0]].rows.sum())

    @property
    def members(self) -> Sequence[tuple[Model, float]]:
        return [(self, 1.0)]

    @property
    def under_own_rows(self) -> Model:
        """This network on all its rows, under a prior that is fitted to them.

        Answers are matched to the columns through this one, so that matching cannot undo what a user's prior says.
        """
        prior = self.families[self.data.variables[0]].prior
        if not self.added and not prior.parameters and prior.scale == "proportional":
            return self
        data = self.data
        if self.added:
            rows = pd.concat([part.frame for part in (data, *self.added)], ignore_index=True)
            data = encoded(rows, data.encoding, choices=data.choices)
        return fit(data, self.arrows, replace(prior, parameters={}, scale="proportional"))

    def update(self, frame: pd.DataFrame) -> Model:
        """The model after more rows, under the same prior. As in `load`, rows with gaps are left out."""
        new = encoded(frame, self.data.encoding)
        check_values(self.data, new.values)
        families = {name: family.updated(new.codes, new.values) for name, family in self.families.items()}
        return replace(self, families=families, added=(*self.added, new))

    @checked
    def summary(self, name: str, level: float = 0.9) -> pd.DataFrame:
        """One node's parameters with their credible intervals, after and before the data.

        The index holds the levels of its discrete parents. The column `term` names a level, or else "intercept" and
        "slope of x", which are on the model scale, and "typical value" and "sd": the middle and the spread in the
        column's own units, with the regressors at their means in that configuration.
        """
        check_names(self.data, [name])
        return summarise(self, name, level)

    def parameters(self) -> dict[str, Table | Regression]:
        """Every node's plug-in parameters, on the model scale, in the form that `Prior(parameters=...)` takes."""
        return {name: _plug_in(family) for name, family in self.families.items()}

    @cached_property
    def packed(self) -> Packed:
        """The network as the kernels read it."""
        return pack([self.families[name] for name in self._nodes], topological_order(self._nodes, self.arrows))

    def packed_for(self, codes: np.ndarray) -> Packed:
        """The same, with the exact prior of every configuration in these rows, listed so far or not."""
        partial = {name: family for name, family in self.families.items() if len(family.keys) < family.size}
        if not partial:
            return self.packed
        extended = {name: family.listing(family.keys_of(codes)) for name, family in partial.items()}
        return replace(self, families={**self.families, **extended}).packed

    def widths(self, level: float) -> np.ndarray:
        """`interval_variances`, kept for the next question."""
        if level not in self._widths:
            self._widths[level] = interval_variances(self.packed, level)
        return self._widths[level]

    def __repr__(self) -> str:
        return f"Model({len(self.families)} variables, {len(self.arrows)} arrows, {self.rows} rows)"


@dataclass(frozen=True, eq=False)
class Average(Predictor):
    """Several fitted networks whose answers are averaged. Made by `average`."""

    data: Dataset
    models: tuple[Model, ...]
    weights: tuple[float, ...]

    @property
    def members(self) -> Sequence[tuple[Model, float]]:
        return [(model, weight) for model, weight in zip(self.models, self.weights, strict=True) if weight > 1e-12]

    def update(self, frame: pd.DataFrame) -> Average:
        """The average after more rows. They move each network's parameters, but not its weight."""
        return replace(self, models=tuple(model.update(frame) for model in self.models))


@checked
def fit(data: Dataset, arrows: Iterable[Sequence[str]], prior: Prior | None = None) -> Model:
    """The posterior of a network's parameters (§4.3, §4.4).

    >>> from cgapp.data import examples, load
    >>> model = fit(load(examples.rats(), discrete=["sex", "drug"]), [("drug", "w1"), ("w1", "w2")])
    >>> model.predict(pd.DataFrame({"w1": [10.0]}), "w2").columns.tolist()
    ['mean', 'sd', 'lower', 'upper']
    """
    return fit_several(data, [arrows], prior)[0]


def fit_several(data: Dataset, networks: Iterable[Iterable[Sequence[str]]], prior: Prior | None = None) -> list[Model]:
    """`fit` for each network. A family that several have in common is fitted once, and shared."""
    data = aligned(data, prior or Prior())
    prior = with_sizes(data, prior)
    local_master(data, prior, (), ())  # posteriors are worked out on demand, but a prior that cannot hold fails now
    valid = [checked_arrows(data, arrows) for arrows in networks]
    wanted = [list(parents_of(data.variables, arrows).items()) for arrows in valid]
    distinct = list(dict.fromkeys(family for families in wanted for family in families))
    fitted = dict(zip(distinct, parallel_map(lambda key: fit_family(data, prior, *key), distinct), strict=True))
    return [
        Model(data, arrows, {key[0]: fitted[key] for key in families})
        for arrows, families in zip(valid, wanted, strict=True)
    ]


@checked
def average(data: Dataset, ranking: Ranking, k: int | None = None, *, equal_classes: bool = False) -> Average:
    """The average over the best `k` networks of a ranking (§5.1, §9.4), under the ranking's prior; None is all.

    A network weighs as much as the posterior mass of its whole equivalence class. With `equal_classes`, a class has
    the same prior weight however many DAGs it holds (§8.4).
    """
    if k is not None:
        check_whole(k, "The number of networks to average", 1)
    weights = ranking.weights(equal_classes=equal_classes)[:k]
    models = fit_several(data, [network.arrows for network in ranking.networks[:k]], ranking.prior)
    return Average(models[0].data, tuple(models), tuple((weights / weights.sum()).tolist()))


def warm_up() -> None:
    """Compile the kernels, or load them from disk, so that the first question does not wait."""
    data = load(examples.rats(), discrete=["sex", "drug"], continuous=["w1", "w2"])
    model = fit(data, [("drug", "w1"), ("w1", "w2")])
    model.what_if()
    model.log_density(model.sample(1))
    QuantileMap(np.arange(2.0), np.arange(2.0), Support()).moments(np.zeros(1), np.ones(1))


def _plug_in(family: Family) -> Table | Regression:
    if family.size > MOST_CONFIGURATIONS:
        raise InputError(
            f"The discrete parents of {family.child} have {family.size:,} combinations, too many to write out. "
            "Remove some of them, or limit the number of parents."
        )
    if len(family.keys) < family.size:
        family = family.listing(np.arange(family.size))
    if isinstance(family, DiscreteFamily):
        return Table(family.parents, family.after.probabilities)
    after = family.after
    return Regression(family.parents, family.regressors, after.intercepts, after.slopes, after.variances)
