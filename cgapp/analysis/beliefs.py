"""Beliefs in single arrows that the rules leave nothing to decide."""

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Arrow, Constraints
from cgapp.graph.constraints import Status
from cgapp.prior import Prior
from cgapp.words import arrow as arrow_text

_REASONS = {
    Status.REQUIRED: "your rules require that arrow anyway",
    Status.FORBIDDEN: "your rules forbid that arrow",
    Status.BACKWARDS: "that arrow leads to an earlier tier",
    Status.UNEXAMINABLE: "a discrete variable cannot have a continuous parent",
    Status.CONTINUOUS_TO_DISCRETE: "a discrete variable cannot have a continuous parent",
    Status.IMPLIED: "the required arrows or the parent limit leave no room for that arrow",
}


@checked
def overruled_beliefs(data: Dataset, prior: Prior, rules: Constraints) -> dict[Arrow, str]:
    """A note on each of the prior's beliefs that changes nothing, because the rules exclude or require its arrow."""
    return {
        arrow: f"The belief in {arrow_text(arrow)} has no effect: {_REASONS[status]}."
        for arrow, status in rules.statuses(data, prior.beliefs).items()
        if status != Status.ALLOWED
    }
