"""The form that a variable took, and directions that only the variables' types gave."""

from collections.abc import Sequence
from typing import NamedTuple

from cgapp.words import Arrow, arrow, listing


class ModelWords(NamedTuple):
    """What one value of `Prior.regression` is called, and what it does."""

    name: str
    meaning: str


MODELS = {
    "either": ModelWords(
        "the default model",
        "The data decide if groups only shift a measurement, or each have their own regression.",
    ),
    "additive": ModelWords("the additive model", "Groups only shift a measurement: all share its slopes and spread."),
    "separate": ModelWords(
        "Bøttcher’s model", "Each group has its own regression, and tiers make no measurement a category’s parent."
    ),
}
FRAGILE = (
    "Where equivalent networks differ in score, only the forms of their relations decide a direction. Such evidence "
    "is fragile: a curve, an outlier or a transform can reverse it."
)


def of_types(assumed: Sequence[Arrow]) -> str:
    """That the direction of these arrows from a category to a measurement is no finding; empty if there are none."""
    if not assumed:
        return ""
    return (
        f"The direction of {listing(map(arrow, assumed), 2)} is assumed, not found: a link points from the category "
        "to the measurement unless the constraints say otherwise."
    )


def of_turned(turned: Sequence[Arrow]) -> str:
    """That these arrows were reversed to make a prior network; empty if there are none."""
    if not turned:
        return ""
    return (
        f"{listing(map(arrow, turned), 3)} {'is' if len(turned) == 1 else 'are'} reversed in the prior network, "
        "where a measurement cannot be a category’s parent."
    )


def of_family(
    child: str,
    form: str,
    probability: float | None,
    parents: Sequence[str],
    regressors: Sequence[str],
    slopes: Sequence[tuple[str, str]],
    spreads: Sequence[str],
) -> str:
    """The fields of a `Form` as a few sentences."""
    groups, several = listing(parents), len(regressors) > 1
    if form == "table":
        return f"{child} has a table of probabilities{f' for each group of {groups}' * bool(parents)}."
    if form == "logit":
        return f"{child} follows a logistic regression on {listing([*parents, *regressors])}: each multiplies its odds."
    if form == "regression":
        return f"{child} is a regression on {listing(regressors)}." if regressors else f"{child} has no parents."
    sure = (
        "" if probability is None else f" (probability {'above 0.99' if probability > 0.99 else f'{probability:.2f}'})"
    )
    if form == "additive":
        same = f"the same slope{'s' * several}" if regressors else "the same spread"
        shifts = "each only shifts" if len(parents) > 1 else "which only shifts"
        return (
            f"{child} has {same} in every group of {groups}{':' if len(parents) > 1 else ','} {shifts} its mean{sure}."
        )
    found = [f"the slope of {regressor} differs by {parent}" for parent, regressor in slopes]
    found += [f"the spread differs by {listing(spreads)}"] * bool(spreads)
    own = "a regression" if regressors else "a mean and a spread"
    opening = f"{child} has {own} of its own in each group of {groups}{sure}."
    return f"{opening} In particular, {listing(found, 3)}." if found else opening


def of_intervention(assumed: Sequence[Arrow], reversible: Sequence[Arrow]) -> str:
    """Which directions a what-if leans on that the data did not establish; empty if none."""
    sentences = []
    if assumed:
        cause, effect = assumed[0]
        sentences.append(
            f"This answer rests on {listing(map(arrow, assumed), 3)}, where the direction was only assumed: unless "
            f"told otherwise, a link points from the category to the measurement. If {effect} comes before {cause}, "
            "the answer is wrong. Say which comes first."
        )
    if reversible:
        sentences.append(
            f"An equivalent network has {listing(map(arrow, reversible), 3)} the other way round, and would answer "
            "differently."
        )
    return " ".join(sentences)
