"""The change from one analysis to the next, as a phrase that can follow “Undo”."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from cgapp import words
from cgapp.choices.analysis import Analysis
from cgapp.choices.arrows import arrow_choices
from cgapp.choices.columns import column_choices
from cgapp.data import Dataset, Layout
from cgapp.effects import Question
from cgapp.words.forms import MODELS

_SETTINGS = {
    "iss": "the imaginary sample size",
    "nu": "the size for measurements",
    "rho": "the size for variances",
    "kappa": "the size for logits",
    "arrow_odds": "the odds per arrow",
    "arrow_growth": "the growth of the odds",
    "max_parents": "the parent limit",
    "top": "the number of networks",
    "method": "the search method",
}
_COLUMN_OPTIONS = {"transform": "transform", "bins": "bins", "gaps": "missing values", "missing": "missing codes"}
_SETS_OF_ARROWS = {
    "prior": "the prior network",
    "belief": "the beliefs",
    "forbidden": "the forbidden arrows",
    "required": "the required arrows",
}
_DESCRIBED_APART = ("network", "beliefs", "parameters", "encoding", "forbidden", "required", "tiers", "start")


def difference(before: Analysis, after: Analysis) -> str:
    """What was done, such as "leaving out age", without what followed from it. Empty if nothing was."""
    return next(_differences(before, after), "")


def _differences(before: Analysis, after: Analysis) -> Iterator[str]:
    """Causes come before their possible consequences."""
    if before.data is not after.data:
        yield from _columns(before.data, after.data)
    yield from (f"naming “{label}”" for label in after.named if label not in before.named)
    yield from (f"forgetting “{label}”" for label in before.named if label not in after.named)
    yield from _arrows(before, after)
    yield from _tiers(before, after)
    if names := _changed(before.prior.parameters, after.prior.parameters):
        yield f"changing the parameters of {_some(names)}"
    for part in ("prior", "rules", "settings"):
        yield from _settings(getattr(before, part), getattr(after, part))
    if before.settings.start != after.settings.start:
        yield "changing the start of the search"
    if names := _changed(before.positions, after.positions):
        yield f"moving {names[0]}" if len(names) == 1 else "arranging the variables"
    if before.question != after.question:
        yield _question(before.question, after.question)
    if before.aside != after.aside:
        yield "discarding the choices set aside"
    if (before.prior, before.rules, before.named) != (after.prior, after.rules, after.named):
        yield "the last change"


def _question(before: Question | None, after: Question | None) -> str:
    if after is None:
        return "clearing the question"
    if before is None or (before.exposure, before.outcome) != (after.exposure, after.outcome):
        return f"asking for {after}"
    return "changing what is compared" if before.level == after.level else "changing the level of the interval"


def _columns(before: Dataset, after: Dataset) -> Iterator[str]:
    if before.name == after.name and len(before.as_read) == len(after.as_read):
        yield from _rows(before.layout, after.layout)
    if before.as_read is not after.as_read:
        added = len(after.as_read) - len(before.as_read)
        is_longer = added > 0 and before.name != after.name
        yield f"appending {words.counted(added, 'row')}" if is_longer else f"reading {after.name} another way"
    if phrase := _incomplete(before, after):
        yield phrase
    chosen = [
        (name, options[0])
        for name in (after.table.columns if before.choices != after.choices else ())
        if (options := _changed(column_choices(before, name), column_choices(after, name)))
    ]
    for name, _ in chosen:
        if (kind := _kind(after, name)) != _kind(before, name):
            yield f"making {name} {kind}" if kind else f"leaving out {name}"
    yield from (f"changing the {_COLUMN_OPTIONS.get(option, 'choices')} of {name}" for name, option in chosen)
    if before.choices != after.choices or before.encoding != after.encoding:
        yield f"reading {after.name} another way"


def _incomplete(before: Dataset, after: Dataset) -> str:
    """The choice for all rows with gaps, unless it only came along with that for one column."""
    old, new = (set(data.choices.get("gaps", {}).items()) for data in (before, after))
    policy = after.choices.get("incomplete")
    is_changed = policy != before.choices.get("incomplete") or (len(old - new) > 1 and policy)
    if not is_changed or new - old or before.choices.get("ignore") != after.choices.get("ignore"):
        return ""
    return {"keep": "using the rows with gaps", "drop": "dropping the rows with gaps"}.get(policy or "", "")


def _rows(before: Layout, after: Layout) -> Iterator[str]:
    if after.counts and after.counts != before.counts:
        yield f"counting by {after.counts}"
    if (before.time, before.pairs) != (after.time, after.pairs):
        shape = "pairs of before and after" if after.pairs else f"a variable for each {after.time}"
        yield f"making {shape}" if after.time else "going back to the rows of the file"
    if after.subject and after.subject != before.subject:
        yield f"taking {after.subject} as the subject"
    if (before.counts, before.subject) != (after.counts, after.subject):
        yield "taking each row as one case"


def _kind(data: Dataset, name: str) -> str:
    return "discrete" if name in data.discrete else "continuous" if name in data.continuous else ""


def _arrows(before: Analysis, after: Analysis) -> Iterator[str]:
    old, new = ({c for c in arrow_choices(each) if c.role in _SETS_OF_ARROWS} for each in (before, after))
    changed = sorted(old ^ new)
    roles = {choice.role for choice in changed}
    if len(changed) == 1:
        yield f"{'adding' if changed[0] in new else 'removing'} {changed[0]}"
    elif changed:
        verb = "adding to" if old <= new else "changing" if roles & {choice.role for choice in new} else "clearing"
        yield f"{verb} {_SETS_OF_ARROWS[roles.pop()] if len(roles) == 1 else 'the constraints'}"


def _tiers(before: Analysis, after: Analysis) -> Iterator[str]:
    old, new = ({name: n for n, tier in enumerate(each.rules.tiers, 1) for name in tier} for each in (before, after))
    if removed := [name for name in old if name not in new]:
        yield f"taking {_some(removed)} out of the tiers"
    # A new tier renumbers the later ones, so variables that had none tell best what was done.
    moved = [name for name in new if name not in old] or _changed(old, new)
    if len({new[name] for name in moved}) == 1:
        yield f"putting {_some(moved)} in tier {new[moved[0]]}"
    elif moved:
        yield "changing the tiers"


def _settings(before: Any, after: Any) -> Iterator[str]:
    names = [each.name for each in fields(after) if each.name not in _DESCRIBED_APART]
    following = ("regression", "iss", "nu", "rho", "kappa")  # another scale may have changed these
    for name in sorted(names, key=following.__contains__):
        value, noun = getattr(after, name), _SETTINGS.get(name, f"the {name.replace('_', ' ')}")
        if value == getattr(before, name):
            continue
        if name == "regression":
            yield f"choosing {MODELS[value].name}"
        elif name == "any_direction":
            yield f"{'allowing' if value else 'no longer allowing'} any direction"
        else:
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            yield f"setting {noun} to {words.number(value)}" if is_number else f"changing {noun}"


def _changed(before: Any, after: Any) -> list[str]:
    """The keys under which two mappings differ."""
    return [key for key in {**before, **after} if before.get(key) != after.get(key)]


def _some(names: Iterable[str]) -> str:
    return words.listing(names, 2)
