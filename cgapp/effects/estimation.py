"""`effect`: the networks choose what to adjust for, and a regression that always has the exposure gives the size."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.effects.cautions import cautions
from cgapp.effects.completing import Designs
from cgapp.effects.confounding import e_value, robustness_value
from cgapp.effects.mixing import Estimate
from cgapp.effects.order import order_around
from cgapp.effects.question import Question
from cgapp.effects.regression_sets import Mixture, Regressions, Sets, adjustment_sets_of
from cgapp.effects.results import Effect, Status
from cgapp.effects.selection import by_influence
from cgapp.errors import InputError
from cgapp.graph import Constraints, check_names
from cgapp.prior import Prior, aligned
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import Ranking, learn

_NOTICEABLE_ERRORS, _NOTICEABLE_SHARE = 0.5, 0.05
"""Two answers differ if they are apart by so many standard errors, and by that share of the effect."""
_MOST_ASKED = 8


@checked
def effect(
    data: Dataset,
    exposure: str,
    outcome: str,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    level: float = 0.9,
    *,
    compare: Iterable[Any] | None = None,
    outcome_level: Any = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Effect:
    """The total effect of `exposure` on `outcome`, with an interval that covers the choice of network too.

    The networks are searched for once for a table, prior and rules, so further questions are quick.

    Args:
        rules: Their tiers say what comes before the exposure. None is the table's own tiers, if it has times.
        level, compare, outcome_level: As in `Question`.

    >>> import cgapp
    >>> rats = cgapp.load(cgapp.data.examples.rats())
    >>> found = effect(rats, "drug", "w2", rules=Constraints(tiers=[["sex"], ["drug"], ["w1"], ["w2"]]))
    >>> found.question.compare, round(found.estimate, 2)
    (('D1', 'D3'), 3.0)
    """
    prior, rules = prior or Prior(), Constraints(tiers=data.tiers) if rules is None else rules
    data = aligned(data, prior)
    question = Question(exposure, outcome, compare, outcome_level, level).on(data)  # type: ignore[arg-type]

    def search() -> Ranking:
        ranking = learn(data, prior, rules, seed=seed, progress=portion(progress, 0, 0.8))
        if ranking.cancelled:
            raise Cancelled
        return ranking

    ranking = data.cache.get(("ranking for effects", prior, rules, seed), search)
    return answer(data, question, ranking, progress=portion(progress, 0.8, 1))


@checked
def answer(data: Dataset, question: Question, ranking: Ranking, *, progress: Progress = silent) -> Effect:
    """`effect` from a ranking of this table that is already there, under its prior and rules."""
    data, best = aligned(data, ranking.prior), ranking.networks[0]
    question = question.on(data)
    order = order_around(data, question, ranking.rules)
    found = Effect(question, Status.ANSWERED, order, arrows=best.arrows, reversible=best.reversible)
    if not order.has_path:
        return replace(found, status=Status.OUTCOME_FIRST if order.outcome_first else Status.NO_PATH)
    designs = Designs(data, question, progress)
    fits, used = Regressions(designs, progress), data if designs.kept.all() else data.take(designs.kept)
    found = replace(
        found,
        without_adjustment=fits.rough(frozenset()),
        rows=used.rows,
        left_out=_rows_offered(data) - used.rows,
        extent=used.extent,
        unit="" if found.is_risk else data.encoding[question.outcome].format.unit,
    )
    sets = adjustment_sets_of(ranking, designs, order.before)
    if order.open and not math.isnan(fits.rough(next(iter(sets))).estimate):
        wider = adjustment_sets_of(ranking, designs, order.before | order.open)
        if not order.open.isdisjoint(next(iter(wider))):
            found = _under_both_orders(found, fits, sets, wider)
            if found.status == Status.OPEN:
                return replace(found, adjustment=_shares(data, sets))
        sets = {names: (sets.get(names, 0.0) + wider.get(names, 0.0)) / 2 for names in (*wider, *sets)}
    mixture, found = fits.mixture(sets), replace(found, adjustment=_shares(data, sets))
    names = {*found.adjusted_for, *found.undecided}
    found = replace(found, cautions=cautions(data, designs.first, names)._replace(imputed=designs.with_gaps(names)))
    if math.isnan(mixture.difference.estimate):
        return replace(found, status=Status.INSEPARABLE)
    return replace(
        found,
        **mixture.difference._asdict(),
        means=mixture.means,
        ratio=mixture.ratio,
        hidden_confounder=_hidden_confounder(mixture),
    )


@checked
def adjusted_effect(data: Dataset, question: Question, adjusted_for: Iterable[str] = ()) -> Estimate:
    """The same regression with an adjustment set of your own."""
    names = frozenset([adjusted_for] if isinstance(adjusted_for, str) else adjusted_for)
    check_names(data, names)
    if own := names & {question.exposure, question.outcome}:
        raise InputError(f"{min(own)} is part of the question, and cannot be adjusted for. Leave it out of the set.")
    return Regressions(Designs(data, question.on(data), silent), silent).mixture({names: 1.0}).difference


def _rows_offered(data: Dataset) -> int:
    """Those in use, and those that were dropped for their gaps."""
    if data.is_sample:
        return data.rows
    return int((data.all_counts() > 0).sum()) if data.layout.counts else len(data.table)


def _shares(data: Dataset, sets: Sets) -> dict[str, float]:
    used = frozenset().union(*sets)
    return {name: min(1.0, math.fsum(sets[s] for s in sets if name in s)) for name in data.variables if name in used}


def _under_both_orders(found: Effect, fits: Regressions, narrow: Sets, wide: Sets) -> Effect:
    """The answers with all undecided variables after the exposure and before it, and with each alone the other way."""
    few, many = next(iter(narrow)), next(iter(wide))
    if_after, if_before = (fits.mixture(sets, heeding=False).difference for sets in (narrow, wide))
    undecided = by_influence(fits.designs.first, few, many, many & found.order.open)
    tried, moves, asks = [if_after, if_before], {}, []
    for name in undecided[:_MOST_ASKED]:
        pairs = [[fits.rough(names) for names in pair] for pair in ((few, few | {name}), (many, many - {name}))]
        tried += [alone for _, alone in pairs]
        moves[name] = float(np.fmax.reduce([abs(first[0] - second[0]) for first, second in pairs]))
        asks += [name] * any(_differ(first, second, found.question.level) for first, second in pairs)
    found = replace(found, undecided=tuple(undecided), if_before=if_before, if_after=if_after)
    if not asks and not _differ(if_after, if_before, found.question.level):
        return found
    _, lowers, uppers = np.array(tried).T
    return replace(
        found,
        status=Status.OPEN,
        lower=float(np.nanmin(lowers)),
        upper=float(np.nanmax(uppers)),
        asks={name: moves[name] for name in asks or moves},
    )


def _differ(first: Estimate, second: Estimate, level: float) -> bool:
    """A change in the standard error counts too. The level asked for has next to no say."""
    both = np.array([first, second])
    if np.isnan(both).any():
        return not np.isnan(both).all()
    estimates, errors = both[:, 0], (both[:, 2] - both[:, 1]) / 2 / special.ndtri((1 + level) / 2)
    move = np.ptp(estimates) + np.ptp(errors)
    return bool(move > max(_NOTICEABLE_ERRORS * errors.max(), _NOTICEABLE_SHARE * np.abs(estimates).max()))


def _hidden_confounder(mixture: Mixture) -> tuple[float, float]:
    if mixture.ratio:
        ratio, lower, upper = mixture.ratio
        return e_value(ratio), e_value(min(max(1.0, lower), upper))
    size, lower, upper = mixture.difference
    nearer = min(max(0.0, lower), upper)
    return robustness_value(abs(size), mixture.bias_unit), robustness_value(abs(nearer), mixture.bias_unit)
