"""Tables of log weights over a few discrete variables, and summing variables out of their product."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

Scope = tuple[int, ...]


class Potential(NamedTuple):
    """`table` has an axis for each variable of `scope`, which is sorted, and then two that are carried along."""

    scope: Scope
    table: np.ndarray


def cells(scope: Iterable[int], levels: Sequence[int]) -> int:
    """The number of configurations of some variables."""
    return math.prod(levels[variable] for variable in scope)


def product(potentials: Sequence[Potential]) -> Potential:
    """Multiply potentials, of which there is at least one."""
    scope = tuple(sorted({variable for potential in potentials for variable in potential.scope}))
    tables = [
        potential.table[tuple(slice(None) if variable in potential.scope else None for variable in scope)]
        for potential in sorted(potentials, key=lambda potential: potential.table.size)
    ]
    return Potential(scope, sum(tables[1:], tables[0]))


def sum_out(potential: Potential, variable: int) -> Potential:
    """Sum over a variable's levels."""
    axis = potential.scope.index(variable)
    top = potential.table.max(axis=axis, keepdims=True)
    table = np.log(np.exp(potential.table - top).sum(axis=axis)) + top.squeeze(axis)
    return Potential(potential.scope[:axis] + potential.scope[axis + 1 :], table)


def elimination_order(scopes: Iterable[Scope], keep: Scope, levels: Sequence[int]) -> tuple[list[int], int]:
    """An order for summing out all variables but `keep`, smallest table first, and the largest table on the way."""
    neighbours: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            neighbours.setdefault(variable, set()).update(scope)
    sizes = {variable: cells(around, levels) for variable, around in neighbours.items() if variable not in keep}
    order, largest = [], cells(keep, levels)
    while sizes:
        variable = min(sizes, key=sizes.__getitem__)
        order.append(variable)
        largest = max(largest, sizes.pop(variable))
        around = neighbours.pop(variable) - {variable}
        for other in around:
            neighbours[other] = (neighbours[other] | around) - {variable}
            if other in sizes:
                sizes[other] = cells(neighbours[other], levels)
    return order, largest


def eliminate(
    potentials: list[Potential], order: Sequence[int], levels: Sequence[int], limit: int
) -> tuple[list[Potential], list[list[Potential]]]:
    """Sum out variables in turn. Returns what is left, and for each variable the potentials that held it at its turn.

    Factors whose product would pass `limit` cells are summed in separate groups (mini-buckets), which is no longer
    exact, but still a good guide for a sampler.
    """
    buckets = []
    for variable in order:
        bucket = [potential for potential in potentials if variable in potential.scope]
        potentials = [potential for potential in potentials if variable not in potential.scope]
        groups: list[list[Potential]] = []
        for potential in bucket:
            for group in groups:
                if cells(set(potential.scope).union(*(member.scope for member in group)), levels) <= limit:
                    group.append(potential)
                    break
            else:
                groups.append([potential])
        potentials += [sum_out(product(group), variable) for group in groups]
        buckets.append(bucket)
    return potentials, buckets
