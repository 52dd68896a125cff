"""Finding the column that names each row's subject, and the one that orders a subject's rows.

A false subject throws evidence away, so one is taken only where two signs agree. With less, it is offered.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from cgapp.data.parsing.columns import Column, Numbers
from cgapp.data.rows.forms import Columns, sorted_columns
from cgapp.data.rows.groups import distinct_values, subject_numbers, values_of
from cgapp.data.rows.names import is_time, names_a_group, names_an_individual
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.roles import names_an_identifier
from cgapp.data.variables.rules import Factor

_FEWEST_OFFERED, _FEWEST_TAKEN = 5, 10
_FEWEST_VISITS = 3
_CHANCE = 1e-5
_LEAST_ATTENDANCE = 0.5
"""The share of all subjects and times that must have a row, for the times to be a schedule."""


class Candidate(NamedTuple):
    """A column that may name subjects. If that `is_clear`, it is taken without asking."""

    is_clear: bool
    is_named: bool
    subjects: int
    name: str


def likely_subject(table: pd.DataFrame, kinds: Mapping[str, Decision]) -> Candidate | None:
    """The best candidate: a clear one first, then one that is named like an individual, then the finest."""
    rows = len(table)
    times = [distinct_values(d.column) for name, d in kinds.items() if is_time(name, d.column)]
    found = []
    for name, decision in kinds.items():
        column, count = decision.column, distinct_values(decision.column)
        if not _FEWEST_OFFERED <= count <= 0.75 * rows or decision.gaps > 0.05 * rows or is_time(name, column):
            continue
        if isinstance(column, Numbers) and not column.shape.whole:
            continue
        if isinstance(decision.rule, Factor) and decision.rule.dummies:
            continue
        is_named = names_an_individual(name) or names_an_identifier(name)
        may_be_panel = any(0.8 * rows <= count * each <= rows / _LEAST_ATTENDANCE for each in times)
        if (is_named or may_be_panel) and (candidate := _examined(table[name], name, kinds)):
            found.append(candidate)
    return max(found, default=None)


def _examined(series: pd.Series, name: str, kinds: Mapping[str, Decision]) -> Candidate | None:
    subjects = subject_numbers(series)[0]
    sizes = np.bincount(subjects)
    if sizes[sizes > 1].sum() < len(subjects) / 2:
        return None
    others = {other: decision for other, decision in kinds.items() if other != name}
    columns = sorted_columns(others, subjects)
    varying = [other for other in columns.varying if others[other].rule]
    if not varying and not columns.once:  # the rows are copies
        return None
    is_stacked = bool(columns.once) and not columns.visits.all()
    has_constant = is_stacked or any(_is_constant_by_design(others[other], subjects) for other in columns.constant)
    time = likely_time(others, subjects, columns)
    is_panel = time is not None and attendance(others[time].column, subjects) >= _LEAST_ATTENDANCE
    is_individual, is_identifier = names_an_individual(name), names_an_identifier(name)
    if not (is_individual or is_identifier or is_panel):
        return None
    is_alike = has_constant or any(_is_alike_within(others[each].column, subjects) for each in varying if each != time)
    # Labels that are used again, as for each year's nests, come back seldom and on no schedule.
    is_followed = is_panel or (is_individual and sizes.mean() >= _FEWEST_VISITS)
    if is_individual:
        is_clear = has_constant or (time is not None and is_alike and is_followed)
    elif names_a_group(name):
        is_clear = False
    elif is_identifier:
        is_clear = time is not None and (has_constant or (is_panel and is_alike))
    else:
        is_clear = is_panel and has_constant and _could_be_labels(kinds[name])
    is_offered = (
        is_alike and (has_constant or is_followed) and (is_individual or is_identifier or _could_be_labels(kinds[name]))
    )
    is_clear = is_clear and len(sizes) >= _FEWEST_TAKEN
    return Candidate(is_clear, is_individual, len(sizes), name) if is_clear or is_offered else None


def likely_time(kinds: Mapping[str, Decision], subjects: np.ndarray, columns: Columns) -> str | None:
    """Of the columns that look like a time and have no value twice for a subject, the one with the fewest values."""
    found = []
    for name in columns.varying:
        column = kinds[name].column
        if is_time(name, column):
            visits = pd.DataFrame({"subject": subjects, "time": values_of(column)})
            if columns.form:
                visits["form"] = values_of(kinds[columns.form].column)
            visits = visits[columns.visits]
            if len(visits) and not visits.time.isna().any() and not visits.duplicated().any():
                found.append(name)
    return min(found, key=lambda name: distinct_values(kinds[name].column), default=None)


def attendance(time: Column, subjects: np.ndarray) -> float:
    """The rows with a time, as a share of all subjects at all times."""
    return np.count_nonzero(~np.isnan(values_of(time))) / (distinct_values(time) * (int(subjects.max()) + 1))


def _could_be_labels(decision: Decision) -> bool:
    """Whether the values could be names: words, or whole numbers that count up, unlike doses or incomes."""
    column = decision.column
    if not isinstance(column, Numbers) or decision.kind != "continuous":
        return True
    return bool(np.ptp(column.shape.quantiles) < 1.5 * column.shape.distinct and column.shape.quantiles[0] in (0, 1))


def _is_constant_by_design(decision: Decision, subjects: np.ndarray) -> bool:
    """Whether a constant column is neither that by chance, nor only the subject under another name."""
    column, values = decision.column, values_of(decision.column)
    if decision.rule is None:
        return False
    filled = ~np.isnan(values)
    shares = np.unique(values[filled], return_counts=True)[1] / filled.sum()
    present = len(np.unique(subjects[filled]))
    if len(shares) == present and (not isinstance(column, Numbers) or column.shape.whole):
        return False
    return bool((filled.sum() - present) * np.log(shares @ shares) < np.log(_CHANCE))


def _is_alike_within(column: Column, subjects: np.ndarray) -> bool:
    """Whether a subject's rows resemble each other beyond chance, by an analysis of variance of the column's ranks."""
    values = values_of(column)
    filled = ~np.isnan(values)
    ranks, groups = pd.Series(values[filled]).rank().to_numpy(), pd.factorize(subjects[filled])[0]
    sizes = np.bincount(groups)
    means = (np.bincount(groups, ranks) / sizes)[groups]
    between, within = np.square(means - ranks.mean()).sum(), np.square(ranks - means).sum()
    upper, lower = len(sizes) - 1, len(ranks) - len(sizes)
    return bool(min(upper, lower, within) > 0 and fdtrc(upper, lower, between / upper / (within / lower)) < _CHANCE)
