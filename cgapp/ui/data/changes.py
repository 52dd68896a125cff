"""What the page's controls do to the open table."""

from typing import Any

from cgapp.data import Dataset, revise, with_column_choice
from cgapp.data.choices import LIST_OPTIONS, MAP_OPTIONS
from cgapp.data.parsing.columns import Numbers
from cgapp.data.variables.kinds import Decision
from cgapp.ui import state

DEFAULT_BINS = 3
# A number with more values than this is binned, not listed, when it is made discrete.
_MOST_LISTED_VALUES = 20
_TYPE_OPTIONS = dict.fromkeys(("discrete", "continuous", "ignore", "bins", "dates"))


def change_column(name: str, /, **changes: Any) -> None:
    """Change some choices for one column, as `with_column_choice` takes them."""
    state.change_data(_revised(name, changes))


def reset_column(name: str) -> None:
    """Take back every choice for one column."""
    change_column(name, **dict.fromkeys(LIST_OPTIONS + MAP_OPTIONS))


def has_choices(data: Dataset, name: str) -> bool:
    return any(name in data.choices.get(option, ()) for option in LIST_OPTIONS + MAP_OPTIONS)


def set_kind(name: str, kind: str) -> None:
    """Make a column "discrete", "continuous" or "ignored"."""
    data = state.current().data
    if kind == "ignored":
        change_column(name, discrete=False, continuous=False, ignore=True)
        return
    if name in data.choices.get("ignore", ()):  # it comes back as it was, with its transform or bins
        restored = _revised(name, {"ignore": False})
        if restored.decisions[name].kind == kind:
            state.change_data(restored)
            return
    change_column(name, **_TYPE_OPTIONS | _choices_for(data, data.decisions[name], kind))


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
    """Let a column's gaps become a "level", "drop" their rows, or leave the column "ignored"."""
    if policy == "ignored":
        set_kind(name, policy)
    elif policy == "level":
        change_column(name, gaps=policy, ignore=False, continuous=False)
    else:
        change_column(name, gaps=policy, ignore=False)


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


def _revised(name: str, changes: dict[str, Any]) -> Dataset:
    data = state.current().data
    return revise(data, with_column_choice(data.choices, name, **changes))
