"""Changing an analysis without losing a choice that still applies, or may apply again."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cgapp.checks import checked
from cgapp.choices.analysis import Analysis
from cgapp.choices.arrows import applies, arrow_choices, with_arrow_choices
from cgapp.choices.aside import ArrowChoice, Aside, Tiers, TypedParameters
from cgapp.choices.columns import with_columns_of
from cgapp.choices.questions import with_fitting_question
from cgapp.data import Dataset, Encoding
from cgapp.effects import Question
from cgapp.errors import InputError
from cgapp.graph import checked_prior_network


class Carried(NamedTuple):
    """A changed analysis, and a phrase for each choice that it `set_aside`, that `returned`, or that is `lost`."""

    analysis: Analysis
    set_aside: tuple[str, ...]
    returned: tuple[str, ...]
    lost: tuple[str, ...]


@checked
def carry_over(analysis: Analysis, *, data: Dataset | None = None, **changes: Any) -> Carried:
    """`analysis` with some of its fields replaced, and every other choice kept as far as it applies.

    A choice that does not apply, such as the tier of a column that is left out, waits in `aside` and returns when it
    fits again. It is lost only if it then contradicts a newer one. If `data` is another table, its columns get the
    choices of their namesakes. New rules or a new prior network that do not fit the table are an `InputError`.

    >>> import cgapp
    >>> from cgapp.data.examples import rats
    >>> timed = Analysis(cgapp.load(rats()), rules=cgapp.Constraints(tiers=[["w1"], ["w2"]]))
    >>> without = carry_over(timed, data=cgapp.load(rats(), ignore=["w1"]))
    >>> without.set_aside
    ('the tier of w1',)
    >>> carry_over(without.analysis, data=timed.data).analysis.rules.tiers
    (('w1',), ('w2',))
    """
    after, lost = analysis, list[str]()
    if data is not None and data is not analysis.data:
        if data.as_read is not analysis.data.as_read and not data.as_read.equals(analysis.data.as_read):
            data, unfit = with_columns_of(analysis.data, data)
            lost += [f"the column choices for {name}" for name in unfit]
        after, overruled = _with_times_of(analysis, data)
        lost += ["your earlier tiers"] * overruled
        after, contradicted = _on_table(after, data)
        lost += map(str, contradicted)
    if changes:
        after = _with_changes(after, changes)
    after, unfit_levels = with_fitting_question(_with_parameters(analysis, after))
    lost += unfit_levels
    return Carried(after, _moved_aside(analysis, after), _moved_aside(after, analysis), tuple(lost))


def _moved_aside(first: Analysis, second: Analysis) -> tuple[str, ...]:
    """The choices that `first` uses and that wait in `second`."""
    tiered, arrows = {name for tier in first.rules.tiers for name in tier}, set(arrow_choices(first))
    moved = Aside(
        tuple(choice for choice in second.aside.arrows if choice in arrows),
        tuple(tuple(name for name in tier if name in tiered) for tier in second.aside.tiers),
        tuple(each for each in second.aside.parameters if first.prior.parameters.get(each.name) == each.distribution),
        second.aside.question if _variables_of(first.question) == _variables_of(second.aside.question) else None,
    )
    return tuple(moved.in_words(second.data.variables))


def _variables_of(question: Question | None) -> tuple[str, str] | None:
    return None if question is None else (question.exposure, question.outcome)


def _with_times_of(analysis: Analysis, data: Dataset) -> tuple[Analysis, bool]:
    """The analysis with the tiers that follow from the times of `data`, and whether they replace the user's own.

    Tiers that came with a table's times go with them. Those that the user has edited stay while the times do.
    """
    before, tiers = analysis.data, analysis.rules.tiers
    is_own = bool(tiers) and list(map(set, tiers)) != list(map(set, before.tiers))
    is_reshaped = (before.layout.time, before.layout.pairs) != (data.layout.time, data.layout.pairs)
    positions = {} if is_reshaped else analysis.positions
    if is_reshaped and not data.tiers and is_own:
        kept = (tuple(name for name in tier if name not in before.layout.origins) for tier in tiers)
        tiers = tuple(filter(None, kept))
    elif is_reshaped:
        tiers = data.tiers
    elif before.tiers and tiers and not is_own:  # a column that comes into use finds its time
        known = {*data.variables, *(name for tier in _all_tiers(analysis) for name in tier)}
        tiers = tuple(names for tier in data.layout.tiers if (names := tuple(n for n in tier if n in known)))
    else:
        return analysis, False
    rules, aside = replace(analysis.rules, tiers=tiers), replace(analysis.aside, tiers=())
    return replace(analysis, rules=rules, aside=aside, positions=positions), is_own and bool(data.tiers)


def _on_table(analysis: Analysis, data: Dataset) -> tuple[Analysis, list[ArrowChoice]]:
    """The tiers and arrows sorted anew into those that apply and those that wait, and the arrows that had to go."""
    tiers = _all_tiers(analysis)
    present = tuple(names for tier in tiers if (names := tuple(name for name in tier if name in data.variables)))
    in_use, aside = arrow_choices(analysis), analysis.aside.arrows
    kept = [choice for choice in in_use if applies(choice, data)]
    waiting = tuple(choice for choice in (*aside, *in_use) if not applies(choice, data))
    bare = replace(
        analysis,
        data=data,
        prior=replace(analysis.prior, parameters={}, encoding=None),
        rules=replace(analysis.rules, tiers=present, required=()),
        aside=replace(analysis.aside, arrows=waiting, tiers=() if tiers == present else tiers),
    )
    returning, contradicted = [choice for choice in aside if applies(choice, data)], []
    try:
        return with_arrow_choices(bare, [*returning, *kept]), []
    except InputError:
        for choice in returning:
            try:
                with_arrow_choices(bare, [choice, *kept])
                kept.insert(0, choice)
            except InputError:
                contradicted.append(choice)
        return with_arrow_choices(bare, kept), contradicted


def _all_tiers(analysis: Analysis) -> Tiers:
    """Today's tiers with the absent variables in them.

    Each joins the tier that has most of its former companions. Without any, it gets a tier of its own, after the last
    variable that used to come before it.
    """
    tiers, earlier = [list(tier) for tier in analysis.rules.tiers], set[str]()
    for former in analysis.aside.tiers:
        if absent := [name for name in former if name not in analysis.data.variables]:
            home = max(tiers, key=lambda tier: _shared(tier, former), default=[])
            if not _shared(home, former):
                after = max((place for place, tier in enumerate(tiers, 1) if _shared(tier, earlier)), default=0)
                tiers.insert(after, home := [])
            for name in absent:
                home.insert(former.index(name), name)
        earlier.update(former)
    return tuple(map(tuple, tiers))


def _shared(first: Sequence[str], second: Collection[str]) -> int:
    return len(set(first).intersection(second))


def _with_changes(analysis: Analysis, changes: dict[str, Any]) -> Analysis:
    """The fields replaced and checked. Waiting arrows go with a network that is forgotten or no longer the start."""
    after = replace(analysis, **changes)
    after.rules.check(after.data)
    checked_prior_network(after.data, after.prior.network)
    if changes.get("question"):
        changes["question"].on(after.data)
        after = replace(after, aside=replace(after.aside, question=None))

    def has_network(choice: ArrowChoice) -> bool:
        if choice.role == "start":
            return after.settings.start == analysis.settings.start
        return choice.role != "named" or choice.detail in after.named

    return replace(after, aside=replace(after.aside, arrows=tuple(filter(has_network, after.aside.arrows))))


def _with_parameters(before: Analysis, after: Analysis) -> Analysis:
    """Typed parameters wait while their node has other parents, levels or transforms than they were typed for."""
    earlier = [_typed(before, name) for name in before.prior.parameters]
    if after.data is before.data:  # then those that fit are either still there, or were removed on purpose
        earlier = [typed for typed in earlier if not _fits(typed, after)]
    candidates = [*after.aside.parameters, *earlier]
    fitting = {typed.name: typed.distribution for typed in candidates if _fits(typed, after)}
    return replace(
        after,
        prior=replace(after.prior, parameters=fitting | dict(after.prior.parameters)),
        aside=replace(after.aside, parameters=tuple(typed for typed in candidates if not _fits(typed, after))),
    )


def _typed(analysis: Analysis, name: str) -> TypedParameters:
    distribution, encoding = analysis.prior.parameters[name], analysis.data.encoding
    return TypedParameters(name, distribution, Encoding(tuple(encoding[each] for each in (name, *distribution.family))))


def _fits(typed: TypedParameters, analysis: Analysis) -> bool:
    now, then = analysis.data.encoding, typed.encoding
    parents = tuple(parent for parent, child in analysis.prior.network if child == typed.name)
    return (
        parents == typed.distribution.family
        and then.levels.items() <= now.levels.items()
        and then.transforms.items() <= now.transforms.items()
    )
