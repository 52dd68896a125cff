"""Fitting: one network's posterior, and the average over the best few (Bøttcher §4, §5.1)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cgapp.cache import cached_property
from cgapp.checks import check_whole, checked
from cgapp.data import Dataset, examples, load
from cgapp.graph import Arrows, check_names, checked_arrows, parents_of
from cgapp.local import Local, LogOdds, fit_local
from cgapp.local.family import Gaps
from cgapp.local.ways_back import QuantileMap, Support
from cgapp.model.network import LocalNetwork
from cgapp.model.own_units import OwnUnits
from cgapp.model.predictor import Member, Predictor, check_values
from cgapp.prior import Prior, Regression, Table, aligned, freeze, local_master
from cgapp.search import Ranking, with_sizes
from cgapp.search.gaps.completing import completed
from cgapp.workers import parallel_map


@dataclass(frozen=True, eq=False, repr=False)
class Model(Predictor):
    """A network with the posterior of its parameters. Made by `fit`.

    Attributes:
        data: The table that it was first fitted to, which also fixes the prior.
        families: Each variable's local distribution, after all rows so far.
    """

    data: Dataset
    arrows: Arrows
    families: Mapping[str, Local]

    @cached_property
    def prior(self) -> Prior:
        """The prior with its parameters, levels and transforms frozen. `fit` and `score` accept it with other rows."""
        return freeze(self.data, self._any.prior)

    @property
    def rows(self) -> int:
        """The rows that it has learned from, those of `update` included."""
        return self._any.source.rows

    @cached_property
    def network(self) -> LocalNetwork:
        """Its local distributions, as inference reads them."""
        return LocalNetwork(self.families, self.arrows)

    @property
    def members(self) -> Sequence[Member]:
        return [Member(self.arrows, self.network, 1.0)]

    @cached_property
    def own_units(self) -> OwnUnits:  # type: ignore[override]
        return _own_units([self], [1.0])

    @property
    def _any(self) -> Local:
        """All local distributions have the same rows and the same prior."""
        return self.families[self.data.variables[0]]

    def update(self, frame: pd.DataFrame) -> Model:
        """The model after more rows, under the same prior. Rows with gaps count only if the table has such rows."""
        return _updated([self], frame)[0]

    @checked
    def summary(self, name: str, level: float = 0.9) -> pd.DataFrame:
        """One node's parameters with their credible intervals, after and before the data.

        The index holds the levels of its discrete parents. The column `term` names a level, or else "intercept" and
        "slope of x", which are on the model scale, and "typical value" and "sd": the middle and the spread in the
        column's own units, with the regressors at their means in that configuration.

        An additive regression has one set of terms, with a "shift for f = level" from each discrete parent's first
        level. A logit has a set for each of its own levels but the first, which the index holds. Those are log odds
        against the first, and come again as `odds_ratio`, `odds_lower` and `odds_upper`; the "typical risk" is that of
        a row with average parents.
        """
        check_names(self.data, [name])
        return self.families[name].summary(level, self.own_units)

    def parameters(self) -> dict[str, Table | Regression | LogOdds]:
        """Every node's plug-in parameters on the model scale. `Prior(parameters=...)` takes all but a logit's."""
        return {name: local.plug_in() for name, local in self.families.items()}

    def __repr__(self) -> str:
        return f"Model({len(self.families)} variables, {len(self.arrows)} arrows, {self.rows} rows)"


@dataclass(frozen=True, eq=False)
class Average(Predictor):
    """Several fitted networks whose answers are averaged. Made by `average`."""

    data: Dataset
    models: tuple[Model, ...]
    weights: tuple[float, ...]

    @property
    def members(self) -> Sequence[Member]:
        return [Member(model.arrows, model.network, weight) for model, weight in self._weighed.items()]

    @cached_property
    def own_units(self) -> OwnUnits:  # type: ignore[override]
        return _own_units(list(self._weighed), list(self._weighed.values()))

    @property
    def _weighed(self) -> dict[Model, float]:
        return {model: weight for model, weight in zip(self.models, self.weights, strict=True) if weight > 1e-12}

    def update(self, frame: pd.DataFrame) -> Average:
        """The average after more rows. They move each network's parameters, but not its weight."""
        return replace(self, models=tuple(_updated(self.models, frame)))


def _updated(models: Sequence[Model], frame: pd.DataFrame) -> list[Model]:
    """Models of the same rows and prior, fitted anew with more rows."""
    first = models[0]
    new = first.data.new_rows(frame)
    check_values(new.encoding, new.values)
    refitted = fit_several(first._any.source.followed_by(new), [model.arrows for model in models], first.prior)
    return [replace(model, data=first.data) for model in refitted]


def _own_units(models: Sequence[Model], weights: Sequence[float]) -> OwnUnits:
    """Answers are matched to the columns under a prior fitted to the rows, so as not to undo a user's own."""
    source, prior = models[0]._any.source, models[0]._any.prior
    if prior.parameters or prior.scale != "proportional":
        fitted = replace(prior, parameters={}, scale="proportional")
        models = fit_several(source, [model.arrows for model in models], fitted)
    return OwnUnits(models[0]._any.data, source, [model.network for model in models], weights)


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
    drawn = None if data.gaps is None else completed(data, (arrow for arrows in valid for arrow in arrows))

    def fit_family(family: tuple[str, tuple[str, ...]]) -> Local:
        if drawn is None:
            return fit_local(data, prior, *family)
        return replace(fit_local(drawn.pooled, prior, *family), gaps=Gaps(data, drawn.each))

    fitted = dict(zip(distinct, parallel_map(fit_family, distinct), strict=True))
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
