"""What the page's controls do to the open table."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cgapp.choices.columns import column_choices
from cgapp.data import Dataset, revise, with_column_choice
from cgapp.data.choices import LIST_OPTIONS, MAP_OPTIONS
from cgapp.data.gap_pattern import treatment
from cgapp.data.parsing.columns import Numbers
from cgapp.data.variables.kinds import Decision
from cgapp.errors import InputError
from cgapp.ui import state

DEFAULT_BINS = 3
# A number with more values than this is binned, not listed, when it is made discrete.
_MOST_LISTED_VALUES = 20
_TYPE_OPTIONS = dict.fromkeys(("discrete", "continuous", "ignore", "bins", "dates"))
_NO_CHOICES = dict.fromkeys(LIST_OPTIONS + MAP_OPTIONS)


def change_column(name: str, /, **changes: Any) -> None:
    """Change some choices for one column, as `with_column_choice` takes them."""
    state.update(data=_revised({name: changes}))


def reset_column(name: str) -> None:
    """Take back every choice for one column."""
    change_column(name, **_NO_CHOICES)


def has_choices(data: Dataset, name: str) -> bool:
    return bool(column_choices(data, name))


def set_kind(name: str, kind: str) -> None:
    """Make a column "discrete", "continuous" or "ignored". One that has been of that kind before is as it was then."""
    data = state.current().data
    if kind == "ignored":
        leave_out([name])
        return
    for changes in _ways_back(name, kind):
        try:
            restored = _revised({name: changes})
        except InputError:
            continue
        if restored.decisions[name].kind == kind:
            state.update(data=restored)
            return
    change_column(name, **_TYPE_OPTIONS | _choices_for(data, data.decisions[name], kind))


def leave_out(names: Iterable[str]) -> None:
    """Leave these columns out, in one step."""
    data = state.current().data
    state.update(data=_revised({other: own for name in names for other, own in _left_out(data, name).items()}))


def _ways_back(name: str, kind: str) -> Iterator[dict[str, Any]]:
    """Changes that may give the column that kind without forcing it, which would switch off its default transform."""
    history = state.history()
    for step in history.past:
        data = step.analysis.data
        if step.key == history.now.key and name in getattr(data, kind):
            yield _NO_CHOICES | column_choices(data, name)
            break
    if name in state.current().data.choices.get("ignore", ()):
        yield {"ignore": False}
    yield _TYPE_OPTIONS


def _left_out(data: Dataset, name: str) -> dict[str, dict[str, Any]]:
    """The changes, by column, that leave one out.

    It cannot keep a chosen type, so what followed from that is made explicit: no transform, and its copies stay out.
    """
    chosen = column_choices(data, name)
    plain = {"transform": "none"} if "continuous" in chosen and "transform" not in chosen else {}
    copies = [other for other, decision in data.decisions.items() if decision.copy_of == name]
    own = {"discrete": False, "continuous": False, "ignore": True} | plain
    return {copy: {"ignore": True} for copy in copies if chosen.keys() & {"discrete", "continuous"}} | {name: own}


def set_bins(name: str, bins: int | list[float] | None) -> None:
    """Cut a column into bins; None takes it as it is."""
    column = state.current().data.decisions[name].column
    if bins:
        change_column(name, **_TYPE_OPTIONS | {"bins": bins})
    elif isinstance(column, Numbers) and not column.is_date and column.shape.distinct <= _MOST_LISTED_VALUES:
        change_column(name, **_TYPE_OPTIONS | {"discrete": True})
    else:
        set_kind(name, "continuous")


def set_date(name: str, rule: str) -> None:
    change_column(name, **_TYPE_OPTIONS | {"dates": rule})


def set_gaps(name: str, policy: str) -> None:
    """Let a column's gaps "keep" or "drop" their rows or become a "level", or leave the column "ignored".

    The other columns keep their rows, even if dropping those would now be cheap enough to be the default.
    """
    data = state.current().data
    own = {"gaps": policy, "ignore": False} | ({"continuous": False} if policy == "level" else {})
    revised = _revised(_left_out(data, name) if policy == "ignored" else {name: own})
    others = (other for other, decision in data.decisions.items() if decision.keeps_gaps and other != name)
    if any(treatment(revised.decisions[other]) == "drop" for other in others):
        revised = revise(data, {**revised.choices, "incomplete": "keep"})
    state.update(data=revised)


def set_incomplete(policy: str | None) -> None:
    """Let the gaps of every column "keep" or "drop" their rows. Levels stay."""
    data = state.current().data
    levels = {name: chosen for name, chosen in data.choices.get("gaps", {}).items() if chosen == "level"}
    state.update(data=revise(data, {**data.choices, "gaps": levels, "incomplete": policy}))


def _choices_for(data: Dataset, decision: Decision, kind: str) -> dict[str, Any]:
    column = decision.column
    # A measurement's gaps cannot be a level.
    gaps = {"gaps": None} if kind == "continuous" and data.choices.get("gaps", {}).get(decision.name) == "level" else {}
    if isinstance(column, Numbers) and column.is_date:
        period = "year" if column.shape.quantiles[-1] - column.shape.quantiles[0] > 366 else "month"
        return {"dates": "number" if kind == "continuous" else period} | gaps
    if kind == "discrete" and isinstance(column, Numbers) and column.shape.distinct > _MOST_LISTED_VALUES:
        return {"bins": DEFAULT_BINS}
    return {kind: True} | gaps


def _revised(changes: Mapping[str, Mapping[str, Any]]) -> Dataset:
    """The open table with changes by column."""
    data = state.current().data
    choices = data.choices
    for name, own in changes.items():
        choices = with_column_choice(choices, name, **own)
    return revise(data, choices)
