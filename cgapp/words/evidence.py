"""The evidence on one arrow, or for one network against another. Factors and odds come as logarithms."""

import math
from collections.abc import Sequence
from enum import StrEnum

from cgapp.words import Arrow, arrow, listing, odds, size_text

SAME_NETWORKS = "The two networks are the same."

_STRENGTHS = ((150, "very strong"), (20, "strong"), (3, "moderate"))  # bounds on a Bayes factor
_OVERRULED = {
    "REQUIRED": "your rules require that arrow anyway",
    "FORBIDDEN": "your rules forbid that arrow",
    "BACKWARDS": "that arrow leads to an earlier tier",
    "UNEXAMINABLE": "in Bøttcher’s model a discrete variable has no continuous parent",
    "CONTINUOUS_TO_DISCRETE": "your rules do not let that measurement be a parent of that category",
    "IMPLIED": "the required arrows or the parent limit leave no room for that arrow",
}


class Obstacle(StrEnum):
    """What stands against adding, removing or reversing an arrow."""

    CONTINUOUS_PARENT = "Nothing in your constraints lets this measurement be a parent of this category."
    CYCLE = "It would close a cycle."
    RULED_OUT = "Your constraints rule it out."
    REQUIRED = "Your constraints require the arrow."


def strength(log_factor: float) -> str:
    """How much a Bayes factor says, whichever side it favours."""
    return next((word for bound, word in _STRENGTHS if abs(log_factor) >= math.log(bound)), "weak")


def _by_factor(log_factor: float) -> str:
    return f"by a Bayes factor of {odds(abs(log_factor))}, which is {strength(log_factor)} evidence."


def equivalent_networks(log_factor: float) -> str:
    """The first network against a second one of its class."""
    opening = "The two networks are equivalent: they state the same independences"
    if abs(log_factor) < 1e-6:
        return f"{opening}, so no data can tell them apart."
    return (
        f"{opening}. The forms of the {'first' if log_factor > 0 else 'second'} fit better, by a Bayes factor of "
        f"{odds(abs(log_factor))}, but such evidence on a direction is fragile."
    )


def networks(log_factor: float, log_prior_odds: float, leader: str) -> str:
    """The first network against the second. The parents of `leader` do most for the winner."""
    words = (
        f"The data favour the {'first' if log_factor >= 0 else 'second'} network {_by_factor(log_factor)} "
        f"The largest part comes from the parents of {leader}."
    )
    if abs(log_prior_odds) > 1e-9:
        log_odds = log_factor + log_prior_odds
        ahead = "first" if log_odds >= 0 else "second"
        words += f" With the DAG prior, the odds are {odds(abs(log_odds))} to 1 for the {ahead}."
    return words


def one_arrow(
    pair: Arrow,
    iss: float,
    log_factor: float,
    log_odds: float,
    flips: Sequence[float],
    *,
    required: bool,
    unexaminable: bool,
) -> str:
    """An arrow against no arrow at the size `iss`, and the sizes at which that `flips`."""
    sentences = ["Your rules require this arrow. Setting them aside:"] * required
    sentences += ["Under the constraints this pair cannot be examined. Setting them aside:"] * unexaminable
    side = "for" if log_factor >= 0 else "against"
    sentences.append(f"At size {size_text(iss)} the data speak {side} {arrow(pair)} {_by_factor(log_factor)}")
    if (log_odds >= 0) != (log_factor >= 0):
        sentences.append("The DAG prior outweighs it.")
    if flips:
        sizes = listing(size_text(size, 2) for size in flips)
        return " ".join([*sentences, f"The evidence changes sides at a size of about {sizes}."])
    return " ".join([*sentences, "It does not change sides over the sizes tried."])


def comparison(pair: Arrow, *, with_reverse: bool = False) -> str:
    """The name of a curve of Bayes factors."""
    return f"{arrow(pair)} against {'its reverse' if with_reverse else 'no arrow'}"


def required_arrow(log_factor: float, probability: float | None) -> str:
    """What a required arrow would have for it without its rule."""
    side = "for" if log_factor >= 0 else "against"
    evidence = f"{strength(log_factor)} evidence {side} it (a Bayes factor of {odds(abs(log_factor))})"
    if probability is None:
        return f"Required by your rules. The data give {evidence}."
    chance = {"0.00": "below 0.01", "1.00": "above 0.99"}.get(shown := f"{probability:.2f}", shown)
    unruled = f"Without the rule the link would have probability {chance}"
    return f"Required by your rules. {unruled}; the data give {evidence}."


def overruled_belief(pair: Arrow, status: StrEnum) -> str:
    """Why the belief in an arrow with this `Status` under the rules changes nothing."""
    return f"The belief in {arrow(pair)} has no effect: {_OVERRULED[status.name]}."


def differences(added: Sequence[Arrow], removed: Sequence[Arrow], turned: Sequence[Arrow], most: int) -> str:
    """How one network differs from another, naming `most` arrows of each kind; empty if it does not."""
    kinds = (("adds", added), ("drops", removed), ("reverses to", turned))
    parts = "; ".join(f"{verb} {listing(map(arrow, arrows), most)}" for verb, arrows in kinds if arrows)
    return parts and f"{parts[0].upper()}{parts[1:]}."
