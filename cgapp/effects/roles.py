"""The part that each variable and arrow of the best network plays in one question."""

from enum import StrEnum
from typing import NamedTuple

import networkx as nx

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.effects.results import Effect
from cgapp.graph import Arrows, Constraints, as_arrows


class Role(StrEnum):
    """Only a confounder and a variable that is "adjusted for" are in the regression."""

    EXPOSURE = "exposure"
    OUTCOME = "outcome"
    CONFOUNDER = "confounder"
    ADJUSTED = "adjusted for"
    MEDIATOR = "mediator"
    COLLIDER = "collider"
    LATER = "comes after"
    UNDECIDED = "before or after?"


class Diagram(NamedTuple):
    """The best network as it bears on a question.

    Attributes:
        arrows: Its arrows, without one from the outcome to the exposure.
        unsettled: Those whose direction neither the data nor the rules settle.
        causal: Those on a path from the exposure to the outcome. Where it has no such path, the direct arrow stands
            for the effect, and is not among `arrows`.
        confounding: Those that lead from a confounder to the exposure or the outcome.
        roles: For the variables that have one.
    """

    arrows: Arrows
    unsettled: Arrows
    causal: Arrows
    confounding: Arrows
    roles: dict[str, Role]


@checked
def diagram(data: Dataset, found: Effect, rules: Constraints) -> Diagram:
    """What to mark in a drawing. A variable is a mediator or a collider only if the rules put it after the exposure."""
    exposure, outcome, order = found.question.exposure, found.question.outcome, found.order
    if not order.has_path:
        return Diagram(found.arrows, found.reversible, (), (), {exposure: Role.EXPOSURE, outcome: Role.OUTCOME})
    arrows = as_arrows((exposure, outcome) if arrow == (outcome, exposure) else arrow for arrow in found.arrows)
    unsettled = {*found.reversible, *rules.assumed(data, found.arrows)}.intersection(arrows) - {(exposure, outcome)}
    settled = nx.DiGraph(arrow for arrow in arrows if arrow not in unsettled)
    settled.add_nodes_from(data.variables)
    later = settled.subgraph({exposure, outcome, *order.after})
    between = nx.descendants(later, exposure) & nx.ancestors(later, outcome)
    causal = tuple((a, b) for a, b in later.edges if a in {exposure, *between} and b in {outcome, *between})

    roles = {b if a in (exposure, outcome) else a: Role.LATER for a, b in arrows if {a, b} & {exposure, outcome}}
    roles = {name: role for name, role in roles.items() if name in order.after}
    without_outcome = nx.restricted_view(later, [outcome], [])
    roles |= dict.fromkeys(nx.descendants(without_outcome, exposure) & set(later.succ[outcome]), Role.COLLIDER)
    roles |= dict.fromkeys(between, Role.MEDIATOR) | dict.fromkeys(found.undecided, Role.UNDECIDED)

    earlier = nx.DiGraph(arrow for arrow in arrows if arrow[0] not in (exposure, outcome))
    earlier.add_nodes_from(data.variables)
    to_exposure, to_outcome = nx.ancestors(earlier, exposure), nx.ancestors(earlier, outcome)
    common = to_exposure & to_outcome & set(found.adjusted_for)
    roles |= {name: Role.CONFOUNDER if name in common else Role.ADJUSTED for name in found.adjusted_for}
    tails = common.union(*(nx.descendants(earlier, name) for name in common)) & set(found.adjusted_for)
    heads = {exposure, outcome, *between, *tails & (to_exposure | to_outcome)}
    confounding = tuple((a, b) for a, b in arrows if a in tails and b in heads)
    roles |= {exposure: Role.EXPOSURE, outcome: Role.OUTCOME}
    return Diagram(arrows, as_arrows(unsettled), as_arrows(causal or [(exposure, outcome)]), confounding, roles)
