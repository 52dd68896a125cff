"""Everything that the user believes before seeing the data."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import NamedTuple

import numpy as np

from cgapp.checks import check_fields
from cgapp.data import Dataset, Encoding
from cgapp.errors import InputError
from cgapp.graph import Arrow, as_arrows, check_names, checked_arrows
from cgapp.graph.arrows import refuse_cycles
from cgapp.graph.space import Space
from cgapp.prior.distributions import Regression, Table
from cgapp.words import number, priors, spelled

SCALES = ("proportional", "bottcher", "heckerman")
REGRESSIONS = ("either", "additive", "separate")
SMALLEST_SIZE, LARGEST_SIZE = 1e-6, 1e9
"""Beyond these sizes, differences of log-gamma functions lose the digits that a ranking needs."""
_USUAL_KAPPA = 8.0


class _ByScale(str):
    """A `regression` that was not chosen, and so follows the scale when `dataclasses.replace` changes that."""


class Sizes(NamedTuple):
    """The imaginary rows behind the probabilities (α), the means (ν) and the variances (ρ)."""

    iss: float
    nu: float
    rho: float

    def in_words(self) -> str:
        """The sizes as a phrase, such as "12 rows"."""
        return priors.sizes(*self)


@dataclass(frozen=True)
class Prior:
    """The parameter prior (Bøttcher §7.1) and the DAG prior (§8.4).

    Attributes:
        iss: The imaginary sample size: how many rows the prior network is worth. None chooses one size for the
            categories and one for the measurements from the table; a result's `prior` has them as `iss`, and as `nu`
            and `rho`.
        network: The prior network's arrows. They are not required, but shape the parameter prior.
        scale: How Φ follows from the prior network's Σ: "proportional" νΣ, "bottcher" (ν−1)Σ, or
            "heckerman" ν(ρ−2)/(ν+1)·Σ.
        arrow_odds: Each arrow multiplies a DAG's prior by this; 1 is uniform. None is the sparse prior, which has
            odds of 1/(5 × variables) and a growth of 4.
        arrow_growth: A variable with k parents takes one more at 1 + k × this times the odds, so that the data can
            tell how many it has (a beta-binomial prior). None is 0, or 4 in the sparse prior.
        beliefs: The prior probability of single arrows as a first parent, in place of `arrow_odds`.
        nu, rho: The imaginary sample sizes of the means and of the variances; None is `iss`.
        shared_variance: Give each continuous node of the prior network one variance for all configurations.
        observed_frequencies: Give discrete nodes without parents their observed frequencies, not equal ones.
        parameters: Distributions of the prior network's nodes; the others are fitted to the data.
        encoding: The levels, bins and transforms that `parameters` refer to, in a frozen prior.
        regression: How a measurement depends on its discrete parents. "separate" is Bøttcher's model, with a regression
            in each configuration; "additive" is one regression with main effects; "either" weighs the two. The default
            is "either" under the proportional scale, and "separate" under the others.
        kappa: The imaginary rows behind a logit's slopes, whose prior has a standard deviation of 2/√κ for a
            standardised parent. None is 8, or `iss` where no `nu` is set apart from that.

    >>> Prior(iss=12, network=[("drug", "w1")], scale="bottcher", arrow_odds=1).network
    (('drug', 'w1'),)
    """

    iss: float | None = None
    network: Sequence[Arrow] = ()
    scale: str = "proportional"
    arrow_odds: float | None = None
    arrow_growth: float | None = field(default=None, kw_only=True)
    beliefs: Mapping[Arrow, float] = field(default_factory=dict, hash=False)
    nu: float | None = None
    rho: float | None = None
    shared_variance: bool = False
    observed_frequencies: bool = False
    parameters: Mapping[str, Table | Regression] = field(default_factory=dict, hash=False)
    encoding: Encoding | None = field(default=None, hash=False, repr=False)
    regression: str = field(default=_ByScale("either"), kw_only=True)
    kappa: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        for name, words in (("iss", "The imaginary sample size"), ("nu", "nu"), ("rho", "rho"), ("kappa", "kappa")):
            size = getattr(self, name)
            if size is None:
                continue
            if not isinstance(size, Real) or not SMALLEST_SIZE <= float(size) <= LARGEST_SIZE:
                shown = number(float(size)) if isinstance(size, Real) else repr(size)
                raise InputError(f"{words} is {shown}. Give a number from 0.000001 to 1 billion.")
            object.__setattr__(self, name, float(size))
        if self.regression is None:
            object.__setattr__(self, "regression", _ByScale())
        check_fields(self)
        if isinstance(self.regression, _ByScale):
            object.__setattr__(self, "regression", _ByScale("either" if self.scale == "proportional" else "separate"))
        if self.regression not in REGRESSIONS:
            raise InputError(f"There is no regression {self.regression!r}. Choose from: {', '.join(REGRESSIONS)}.")
        if self.scale not in SCALES:
            raise InputError(f"There is no scale {self.scale!r}. Choose from: {', '.join(SCALES)}.")
        if self.arrow_odds is not None:
            if not isinstance(self.arrow_odds, Real) or not 0 < float(self.arrow_odds) < math.inf:
                raise InputError(f"The odds per arrow are {self.arrow_odds!r}. Give a positive number; 1 is uniform.")
            object.__setattr__(self, "arrow_odds", float(self.arrow_odds))
        if self.arrow_growth is not None:
            if not isinstance(self.arrow_growth, Real) or not 0 <= float(self.arrow_growth) < math.inf:
                raise InputError(f"The growth of the odds is {self.arrow_growth!r}. Give a number, 0 or more.")
            object.__setattr__(self, "arrow_growth", float(self.arrow_growth))
        network = as_arrows(self.network)
        refuse_cycles(network)
        object.__setattr__(self, "network", network)
        object.__setattr__(self, "beliefs", self._checked_beliefs())
        object.__setattr__(self, "parameters", dict(sorted(dict(self.parameters).items())))
        if stale := [name for name in self.parameters if not self._fits(name, network)]:
            raise InputError(
                f"The prior parameters of {', '.join(stale)} do not match the parents in the prior network. "
                "Give a Table or Regression with those parents, or leave them to be fitted."
            )

    def _checked_beliefs(self) -> dict[Arrow, float]:
        beliefs: dict[Arrow, float] = {}
        for key, belief in dict(self.beliefs).items():
            (arrow,) = as_arrows([key])
            if not isinstance(belief, Real) or not 0 < float(belief) < 1:
                raise InputError(
                    f"The belief in {spelled([arrow])} is {belief!r}. Give a probability between 0 and 1; "
                    "for certainty, forbid or require the arrow."
                )
            beliefs[arrow] = float(belief)
        return dict(sorted(beliefs.items()))

    def _fits(self, name: str, network: Sequence[Arrow]) -> bool:
        given = self.parameters[name]
        parents = tuple(parent for parent, child in network if child == name)
        return isinstance(given, Table | Regression) and given.family == parents

    @property
    def sizes(self) -> Sizes:
        """All three sizes as numbers. Those left to the table must have been chosen, as by `cgapp.with_sizes`."""
        if self.iss is None:
            raise InputError("This prior leaves its sizes to the table. Pass cgapp.with_sizes(data, prior) instead.")
        return Sizes(self.iss, self.nu or self.iss, self.rho or self.iss)

    @property
    def slope_rows(self) -> float:
        """`kappa`, or its default."""
        return self.kappa or (self.iss if self.iss and not self.nu else _USUAL_KAPPA)

    def at_size(self, iss: float) -> "Prior":
        """This prior with all its sizes moved together, so that they keep their ratio.

        One that leaves its sizes to the table has no ratio yet, and gets the paper's single size.

        >>> Prior(iss=8, nu=2, rho=2).at_size(4).sizes
        Sizes(iss=4.0, nu=1.0, rho=1.0)
        """
        own = self.iss
        if own is None or own == iss:
            return replace(self, iss=iss)

        def moved(size: float | None) -> float | None:
            # The ratio is rounded, so that it is the same number after any series of moves.
            return size and min(max(float(f"{size / own:.12g}") * iss, SMALLEST_SIZE), LARGEST_SIZE)

        resized = replace(self, iss=iss, nu=moved(self.nu), rho=moved(self.rho), kappa=None)
        kappa = moved(self.slope_rows) or 0.0
        return resized if math.isclose(kappa, resized.slope_rows) else replace(resized, kappa=kappa)

    def with_network(self, arrows: Iterable[Sequence[str]]) -> "Prior":
        """This prior with another prior network. Nodes whose parents change are fitted anew."""
        network = as_arrows(arrows)
        kept = {name: given for name, given in self.parameters.items() if self._fits(name, network)}
        return replace(self, network=network, parameters=kept)

    def odds_per_arrow(self, variables: int) -> float:
        """`arrow_odds`, or the sparse default for a table of that many variables."""
        return 0.2 / variables if self.arrow_odds is None else self.arrow_odds

    @property
    def growth(self) -> float:
        """`arrow_growth`, or its default."""
        if self.arrow_growth is None:
            return 4.0 if self.arrow_odds is None else 0.0
        return self.arrow_growth

    def without_dag_prior(self) -> "Prior":
        """The parameter prior alone: all that a log score depends on."""
        return self._unchecked(arrow_odds=None, arrow_growth=None, beliefs={})

    def for_one_row(self) -> "Prior":
        """All that one imaginary row depends on. Under the proportional scale, that is the same at every size."""
        sizes = {"iss": 1.0, "nu": None, "rho": None} if self.scale == "proportional" else {}
        return self.without_dag_prior()._unchecked(regression="separate", kappa=None, **sizes)

    def _unchecked(self, **changes: object) -> "Prior":
        """`replace` for changes that are valid in any prior. It is many times quicker without the checks."""
        changed = copy(self)
        vars(changed).update(changes)
        return changed

    def log_size_weights(self, variables: int) -> np.ndarray:
        """What a family adds to a DAG's log prior beyond its arrows, by its number of parents."""
        return np.append(0.0, np.log1p(self.growth * np.arange(variables)).cumsum())

    def log_arrow_weights(self, data: Dataset, space: Space) -> np.ndarray:
        """What each arrow adds to a DAG's log prior, as [parent, child]; −inf where the rules exclude it."""
        check_names(data, (name for arrow in self.beliefs for name in arrow))
        weights = np.full(space.allowed.shape, math.log(self.odds_per_arrow(space.size)))
        for (parent, child), belief in self.beliefs.items():
            weights[space.index[parent], space.index[child]] = math.log(belief / (1 - belief))
        return np.where(space.allowed, weights, -np.inf)


def log_dag_prior(data: Dataset, arrows: Iterable[Sequence[str]], prior: Prior | None = None) -> float:
    """The log prior odds of a DAG against the network with no arrows."""
    prior, pairs, variables = prior or Prior(), checked_arrows(data, arrows), len(data.variables)
    odds, by_size = prior.odds_per_arrow(variables), prior.log_size_weights(variables)
    believed = {arrow: belief / (1 - belief) for arrow, belief in prior.beliefs.items()}
    sizes = list(Counter(child for _, child in pairs).values())
    return math.fsum([*(math.log(believed.get(arrow, odds)) for arrow in pairs), *by_size[sizes]])
