"""The directions that an intervention's answer leans on, and that the data did not establish."""

from collections.abc import Collection, Iterable

from cgapp.data import Dataset
from cgapp.graph import Arrow, Arrows, Constraints, equivalence_class, logit_arrows


def open_directions(
    data: Dataset,
    networks: Iterable[Arrows],
    rules: Constraints | None,
    intervened: Collection[str],
    targets: Collection[str],
) -> tuple[Arrows, Arrows]:
    """`WhatIf.reversible` and `WhatIf.assumed`, over some networks.

    An intervention has the same effect in all networks of a class that give its variables the same parents. An assumed
    arrow is outside that argument, so it also counts anywhere on the way to a target.
    """
    reversible, assumed = set[Arrow](), set[Arrow]()
    for arrows in networks if intervened else ():
        own = rules or Constraints(any_direction=bool(logit_arrows(data, arrows)))
        touching = {arrow for arrow in arrows if arrow[0] in intervened or arrow[1] in intervened}
        reversible |= touching.intersection(equivalence_class(data, arrows, own).reversible)
        below, above = _reached(intervened, arrows), _reached(targets, [arrow[::-1] for arrow in arrows])
        assumed.update(own.assumed(data, touching | {(a, b) for a, b in arrows if a in below and b in above}))
    nearest_first = sorted(assumed, key=lambda arrow: (set(arrow).isdisjoint(intervened), arrow))
    return tuple(sorted(reversible)), tuple(nearest_first)


def _reached(starts: Iterable[str], arrows: Collection[Arrow]) -> set[str]:
    reached = set(starts)
    while more := {child for parent, child in arrows if parent in reached} - reached:
        reached |= more
    return reached
