"""What a user can say about order in a few words, as rules: this is the outcome, that comes before this."""

from dataclasses import replace

from cgapp.data import Dataset
from cgapp.graph import Arrows, Constraints, logit_arrows
from cgapp.prior import Prior


def outcome_of(data: Dataset, rules: Constraints) -> str | None:
    """The variable that is alone in the last tier and may be the parent of no other, if there is one."""
    if not rules.tiers or len(rules.tiers[-1]) != 1:
        return None
    (last,) = rules.tiers[-1]
    return last if {(last, name) for name in rules.untiered(data)} <= set(rules.forbidden) else None


def with_other_outcome(data: Dataset, rules: Constraints, outcome: str | None) -> Constraints:
    """The rules with `outcome` in place of the present one, or with none.

    A former outcome keeps its place before the new one only where the tiers say more than that it came last.
    """
    former = outcome_of(data, rules)
    if former is not None:
        free = rules.untiered(data)
        if len(rules.tiers) == 2 and not free:
            rules = replace(rules, tiers=())
        elif outcome is None:
            bans = set(rules.forbidden) - {(former, name) for name in free}
            rules = replace(rules, tiers=rules.tiers[:-1], forbidden=sorted(bans))
    return rules if outcome is None else rules.with_outcome(data, outcome)


def with_order(rules: Constraints, network: Arrows, earlier: str, later: str) -> Constraints:
    """The rules under which `later` is a parent neither of `earlier` nor of anything that leads to it in `network`.

    Tiers would also order the two against other variables, which the user has not said.
    """
    before = {earlier}
    while more := {parent for parent, child in network if child in before} - before - {later}:
        before |= more
    bans = {(later, name) for name in before if name == earlier or (later, name) in network} - set(rules.required)
    return replace(rules, forbidden=(*rules.forbidden, *bans))


def forms_can_orient(data: Dataset, prior: Prior, rules: Constraints) -> bool:
    """Whether equivalent networks may differ in score, which they never do in Bøttcher's model."""
    beyond_paper = prior.regression != "separate" or rules.any_direction or logit_arrows(data, rules.required)
    return bool(data.discrete and data.continuous and beyond_paper)
