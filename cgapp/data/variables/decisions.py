"""All decisions about a table, in the order they are made: kinds, ties, copies, gaps, transforms."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data.choices import MAP_OPTIONS, Choices, checked_choices
from cgapp.data.parsing.columns import Spelling, for_columns, understand
from cgapp.data.reading.provenance import Provenance
from cgapp.data.variables.copies import without_copies
from cgapp.data.variables.encoding import Encoding, Factor
from cgapp.data.variables.gaps import settle_gaps
from cgapp.data.variables.kinds import Decision, decide_kind
from cgapp.data.variables.skew import with_transforms
from cgapp.data.variables.ties import with_ties_binned


def decide(table: pd.DataFrame, choices: Choices, memo: dict[Any, Any]) -> tuple[dict[str, Decision], np.ndarray]:
    """What becomes of each column, and the places of the rows to use."""
    decisions = without_copies(with_ties_binned(_kinds(table, choices, memo), choices), choices)
    decisions, used = settle_gaps(decisions, choices, len(table))
    return with_transforms(decisions, choices, memo), used


def decisions_under(
    encoding: Encoding, table: pd.DataFrame, keywords: Mapping[str, Any], memo: dict[Any, Any]
) -> dict[str, Decision]:
    """Decisions that agree with an encoding made earlier, keeping the usual reasons wherever they still hold."""
    choices = checked_choices(keywords, list(table.columns))
    decisions = decide(table, choices, memo)[0]
    for name, decision in decisions.items():
        rule = encoding[name] if name in encoding.variables else None
        if rule == decision.rule:
            continue
        decision = decision.left_out("As it was when the analysis was set up.")
        if isinstance(rule, Factor):
            cells = rule.encode(table[name])
            counts = np.bincount(cells + 1, minlength=len(rule.levels) + 1)[1:]
            decision = replace(decision, rule=rule, cells=cells, counts=counts)
        elif rule:
            decision = replace(decision, rule=rule, cells=rule.numbers(table[name]))
        decisions[name] = decision
    return decisions


def _kinds(table: pd.DataFrame, choices: Choices, memo: dict[Any, Any]) -> dict[str, Decision]:
    """Each column's first decision. `memo` keeps the last, so a change to one column reads no other again."""
    usual = Spelling(choices.decimal, Provenance.of(table).decimal, choices.day_first)
    chosen = {name for option in vars(choices).values() if isinstance(option, list | dict) for name in option}

    def one(item: tuple[Any, pd.Series]) -> Decision:
        name, series = item
        spelling, own = (_spelling(name, choices, usual), _own(name, choices)) if name in chosen else (usual, ())
        last_spelling, last_own, decision = memo.get(name, (None, None, None))
        if (last_spelling, last_own) != (spelling, own):
            column = decision.column if last_spelling == spelling else understand(series, spelling)
            decision = decide_kind(name, column, choices)
            memo[name] = spelling, own, decision
        return decision

    return {decision.name: decision for decision in for_columns(one, list(table.items()), len(table))}


def _own(name: str, choices: Choices) -> tuple[Any, ...]:
    kinds = (name in choices.discrete, name in choices.continuous, name in choices.ignore)
    return *kinds, *(getattr(choices, option).get(name) for option in MAP_OPTIONS)


def _spelling(name: str, choices: Choices, usual: Spelling) -> Spelling:
    as_numbers = name in choices.continuous or name in choices.bins or name in choices.dates
    return replace(
        usual,
        keep_case=name in choices.keep_case,
        keep_na=choices.gaps[name] == "level" if name in choices.gaps else None,
        numeric=True if as_numbers else False if name in choices.discrete else None,
        missing=tuple(choices.missing.get(name, ())),
    )
