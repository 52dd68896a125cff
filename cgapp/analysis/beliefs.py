"""Beliefs in single arrows that the rules leave nothing to decide."""

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Arrow, Constraints
from cgapp.graph.constraints import Status
from cgapp.prior import Prior
from cgapp.words.evidence import overruled_belief


@checked
def overruled_beliefs(data: Dataset, prior: Prior, rules: Constraints) -> dict[Arrow, str]:
    """A note on each of the prior's beliefs that changes nothing, because the rules exclude or require its arrow."""
    return {
        arrow: overruled_belief(arrow, status)
        for arrow, status in rules.statuses(data, prior.beliefs, prior).items()
        if status != Status.ALLOWED
    }
