"""Which form a variable took in a fitted network, how surely, and where its groups differ."""

from dataclasses import dataclass

from cgapp.checks import checked
from cgapp.data import Dataset, thin_families
from cgapp.graph import Arrows, check_names, logit_arrows
from cgapp.local import Regressions, additive_probability
from cgapp.model.contrasts import Strata
from cgapp.model.effects import differing_slopes, differing_spread
from cgapp.model.posterior import Model, fit
from cgapp.prior import Prior
from cgapp.words import forms


@dataclass(frozen=True)
class Form:
    """The form of one family.

    Attributes:
        form: "table", "logit", "additive" or "separate"; or "regression" for a measurement without discrete parents.
        probability: The posterior probability of that form; None where the prior or the parents leave no other.
        parents, regressors: The discrete parents, and the continuous ones.
        slopes: For separate regressions, each (discrete parent, regressor) whose slope clearly differs between levels.
        spreads: Likewise, the discrete parents between whose levels the residual spread differs.
    """

    child: str
    form: str
    probability: float | None
    parents: tuple[str, ...]
    regressors: tuple[str, ...]
    slopes: tuple[tuple[str, str], ...] = ()
    spreads: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        """The form in plain words."""
        return forms.of_family(**vars(self))


@checked
def describe_form(model: Model, name: str) -> Form:
    """The form that `name` took, with its probability against the other that the prior allowed."""
    check_names(model.data, [name])
    family = model.families[name]
    parents, regressors = family.parents, family.regressors
    if name in model.data.levels or not parents:
        return Form(name, family.form if name in model.data.levels else "regression", None, parents, regressors)
    additive = additive_probability(family.data, family.prior, name, parents + regressors)
    probability = max(additive, 1 - additive) if family.prior.regression == "either" else None
    if not isinstance(family, Regressions):
        return Form(name, family.form, probability, parents, regressors)
    strata = {parent: own for parent in parents if (own := Strata(family, parent)).comparable}
    slopes = tuple((parent, other) for parent, own in strata.items() for other in differing_slopes(family, own))
    spreads = tuple(parent for parent, own in strata.items() if differing_spread(family, own))
    return Form(name, family.form, probability, parents, regressors, slopes, spreads)


def thin_by_form(data: Dataset, arrows: Arrows, prior: Prior) -> dict[str, str]:
    """`thin_families` without the logits and additive regressions, which do not split their rows."""
    logits = {child for _, child in logit_arrows(data, arrows)}
    thin = thin_families(data, [arrow for arrow in arrows if arrow[1] not in logits])
    if prior.regression == "separate" or thin.keys().isdisjoint(data.continuous):
        return thin
    families = fit(data, [arrow for arrow in arrows if arrow[1] in thin], prior).families
    return {child: words for child, words in thin.items() if families[child].form != "additive"}
