"""Tables of log weights over a few discrete variables, and summing variables out of their product."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

Scope = tuple[int, ...]


class Factor(NamedTuple):
    """`table` has an axis for each variable of `scope`, which is sorted, and then two that are carried along."""

    scope: Scope
    table: np.ndarray


def cells(scope: Iterable[int], levels: Sequence[int]) -> int:
    """The number of configurations of some variables."""
    return math.prod(levels[variable] for variable in scope)


def product(factors: Sequence[Factor]) -> Factor:
    """Multiply factors, of which there is at least one."""
    scope = tuple(sorted({variable for factor in factors for variable in factor.scope}))
    tables = [
        factor.table[tuple(slice(None) if variable in factor.scope else None for variable in scope)]
        for factor in sorted(factors, key=lambda factor: factor.table.size)
    ]
    return Factor(scope, sum(tables[1:], tables[0]))


def sum_out(factor: Factor, variable: int) -> Factor:
    """Sum over a variable's levels."""
    axis = factor.scope.index(variable)
    top = factor.table.max(axis=axis, keepdims=True)
    table = np.log(np.exp(factor.table - top).sum(axis=axis)) + top.squeeze(axis)
    return Factor(factor.scope[:axis] + factor.scope[axis + 1 :], table)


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
    factors: list[Factor], order: Sequence[int], levels: Sequence[int], limit: int
) -> tuple[list[Factor], list[list[Factor]]]:
    """Sum out variables in turn. Returns what is left, and for each variable the factors that held it at its turn.

    Factors whose product would pass `limit` cells are summed in separate groups (mini-buckets), which is no longer
    exact, but still a good guide for a sampler.
    """
    buckets = []
    for variable in order:
        bucket = [factor for factor in factors if variable in factor.scope]
        factors = [factor for factor in factors if variable not in factor.scope]
        groups: list[list[Factor]] = []
        for factor in bucket:
            for group in groups:
                if cells(set(factor.scope).union(*(member.scope for member in group)), levels) <= limit:
                    group.append(factor)
                    break
            else:
                groups.append([factor])
        factors += [sum_out(product(group), variable) for group in groups]
        buckets.append(bucket)
    return factors, buckets
