"""Carrying an analysis over to the same table with other column choices, or with more rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from cgapp.data import Dataset, load
from cgapp.data.cells import spelled
from cgapp.errors import InputError
from cgapp.formats import Analysis
from cgapp.graph import Arrow, Arrows
from cgapp.ui import text


def carried_over(analysis: Analysis, data: Dataset) -> tuple[Analysis, list[str]]:
    """`analysis` on `data`, less the choices that no longer fit, and those choices in words."""
    old, prior, rules, settings = analysis.data, analysis.prior, analysis.rules, analysis.settings
    names, discrete = set(data.variables), set(data.discrete)
    lost: list[str] = []

    def kept(arrows: Iterable[Arrow], what: str, *, drawn: bool = True) -> Arrows:
        fitting = []
        for parent, child in arrows:
            if {parent, child} <= names and not (drawn and child in discrete and parent not in discrete):
                fitting.append((parent, child))
            else:
                lost.append(f"{what} {text.arrow((parent, child))}")
        return tuple(fitting)

    def unchanged(name: str) -> bool:
        """Whether numbers typed for this variable still mean what they meant."""
        if name in old.discrete:
            return name in discrete and old.levels[name] == data.levels[name]
        return name in data.continuous and old.encoding.transforms[name] == data.encoding.transforms[name]

    parameters = {}
    for node, edited in prior.parameters.items():
        if all(unchanged(name) for name in (node, *(parent for parent, child in prior.network if child == node))):
            parameters[node] = edited
        else:
            lost.append(f"the edited prior of {node}")
    tiers = (tuple(name for name in tier if name in names) for tier in rules.tiers)
    return replace(
        analysis,
        data=data,
        prior=replace(
            prior,
            network=kept(prior.network, "the prior arrow"),
            beliefs={arrow: prior.beliefs[arrow] for arrow in kept(prior.beliefs, "the belief in")},
            parameters=parameters,
            encoding=None,
        ),
        rules=replace(
            rules,
            forbidden=kept(rules.forbidden, "the ban on", drawn=False),
            required=kept(rules.required, "the required arrow"),
            tiers=tuple(tier for tier in tiers if tier),
        ),
        settings=replace(settings, start=settings.start and kept(settings.start, "the starting arrow")),
        named={label: kept(arrows, f"{label}’s arrow") for label, arrows in analysis.named.items()},
    ), lost


def appended(data: Dataset, more: pd.DataFrame, name: str) -> Dataset:
    """The table of `data` with the rows of `more`, which is called `name`, below it, under the same column choices."""
    first, second = data.table, more.reindex(columns=data.table.columns)
    table = pd.DataFrame({column: _stacked(first[column], second[column]) for column in first.columns})
    table.attrs = first.attrs
    apart = zip(data.encoding.encode(first), data.encoding.encode(second), strict=True)
    for together, parts in zip(data.encoding.encode(table), apart, strict=True):
        if not np.array_equal(together, np.hstack(parts), equal_nan=True):
            raise InputError(
                f"“{name}” writes its numbers or dates differently from “{data.name}”. Save both in the same way."
            )
    return load(table, name=f"{data.name} + {name}", **data.choices)


def _stacked(first: pd.Series, second: pd.Series) -> pd.Series:
    column = pd.concat([first, second], ignore_index=True)
    if not isinstance(first.dtype, pd.CategoricalDtype):
        return column
    # `concat` forgets the order of the levels unless both parts have the same ones.
    cells = column.astype("category")
    levels = dict.fromkeys(map(spelled, [*first.cat.categories, *cells.cat.categories]))
    return (
        cells.map(spelled, na_action="ignore")
        .astype(object)
        .astype(pd.CategoricalDtype(list(levels), first.cat.ordered))
    )
