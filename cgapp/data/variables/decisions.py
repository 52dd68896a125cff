"""All decisions about a table, in the order they are made: kinds, dummies, ties, copies, gaps, transforms."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data.cells import listed
from cgapp.data.choices import MAP_OPTIONS, Choices
from cgapp.data.parsing.columns import Hints, for_columns, parse_column
from cgapp.data.reading.provenance import Provenance
from cgapp.data.variables.copies import without_copies
from cgapp.data.variables.encoding import Encoding
from cgapp.data.variables.gaps import settle_gaps
from cgapp.data.variables.kinds import Decision, decide_kind
from cgapp.data.variables.rules import Factor
from cgapp.data.variables.skew import with_transforms
from cgapp.data.variables.ties import with_ties_binned

Decisions = dict[str, Decision]


def decide(table: pd.DataFrame, choices: Choices, memo: dict[Any, Any]) -> tuple[Decisions, np.ndarray]:
    """What becomes of each column, and the places of the rows to use."""
    choices = choices.in_effect()
    decisions = first_decisions(table, choices, memo)
    decisions = without_copies(with_ties_binned(decisions, choices), choices)
    for name in choices.ignore:
        kept = decisions[name].copy_of
        ending = f" It is a copy of “{kept}”, which is kept." if kept and kept not in choices.ignore else ""
        decisions[name] = replace(decisions[name].left_out(f"You left it out.{ending}"), copy_of=kept)
    decisions, used = settle_gaps(decisions, choices, len(table))
    return with_transforms(decisions, choices, memo), used


def first_decisions(table: pd.DataFrame, choices: Choices, memo: dict[Any, Any]) -> Decisions:
    """What each column is on its own. Those that the user leaves out still have their kind."""
    provenance = Provenance.of(table)
    return _without_dummies(_kinds(table, provenance, choices, memo), provenance, choices)


def decisions_under(encoding: Encoding, table: pd.DataFrame, choices: Choices, memo: dict[Any, Any]) -> Decisions:
    """Decisions that agree with an encoding made earlier, keeping the usual reasons wherever they still hold."""
    decisions = decide(table, choices, memo)[0]
    codes = {
        r.name: list(r.format.missing)
        for r in encoding.rules
        if r.format.missing != decisions[r.name].column.format.missing
    }
    if codes:
        decisions = decide(table, replace(choices, missing=choices.missing | codes), memo)[0]
    for name, decision in decisions.items():
        rule = encoding[name] if name in encoding.variables else None
        if rule == (replace(decision.rule, format=rule.format) if rule and decision.rule else decision.rule):
            decisions[name] = replace(decision, rule=rule)
            continue
        decision = decision.left_out("As it was when the analysis was set up.")
        if isinstance(rule, Factor):
            cells = rule.read(table[name])[0]
            counts = np.bincount(cells + 1, minlength=len(rule.levels) + 1)[1:]
            decision = replace(decision, rule=rule, cells=cells, counts=counts)
        elif rule:
            decision = replace(decision, rule=rule, cells=rule.read(table[name]).numbers)
        decisions[name] = decision
    return decisions


def _kinds(table: pd.DataFrame, provenance: Provenance, choices: Choices, memo: dict[Any, Any]) -> Decisions:
    """Each column's first decision. `memo` keeps the last, so a change to one column parses no other again."""
    usual, measurements = Hints(choices.decimal, provenance.decimal, choices.day_first), set(provenance.measurements)
    chosen = {name for option in vars(choices).values() if isinstance(option, list | dict) for name in option}

    def one(item: tuple[Any, pd.Series]) -> Decision:
        name, series = item
        hints, own = (_hints(name, choices, usual), _own(name, choices)) if name in chosen else (usual, ())
        if labels := provenance.value_labels.get(name):
            hints = replace(hints, labels=tuple(labels.items()))
        last_hints, last_own, decision = memo.get(name, (None, None, None))
        if (last_hints, last_own) != (hints, own):
            column = decision.column if last_hints == hints else parse_column(name, series, hints)
            decision = decide_kind(name, column, choices, name in measurements)
            memo[name] = hints, own, decision
        return decision

    return {decision.name: decision for decision in for_columns(one, list(table.items()), len(table))}


def _own(name: str, choices: Choices) -> tuple[Any, ...]:
    return name in choices.discrete, name in choices.continuous, *(getattr(choices, o).get(name) for o in MAP_OPTIONS)


def _hints(name: str, choices: Choices, usual: Hints) -> Hints:
    wants = {"dates": choices.dates, "numbers": {*choices.continuous, *choices.bins}, "levels": choices.discrete}
    return replace(
        usual,
        keep_case=name in choices.keep_case,
        keep_na=choices.gaps[name] == "level" if name in choices.gaps else None,
        wanted=next((wanted for wanted, names in wants.items() if name in names), None),
        missing=tuple(choices.missing[name]) if name in choices.missing else None,
    )


def _without_dummies(decisions: Decisions, provenance: Provenance, choices: Choices) -> Decisions:
    """Either a run of dummies or the column that combines them. A choice about one dummy keeps them apart."""
    for name, dummies in provenance.dummies.items():
        if not {name, *dummies} <= decisions.keys() or not isinstance(rule := decisions[name].rule, Factor):
            continue
        if not choices.insists_on(name) and any(choices.insists_on(d) or d in choices.ignore for d in dummies):
            decisions[name] = decisions[name].left_out(f"Its dummies {listed(dummies, 3)} are kept apart.")
            continue
        reason = f"Combined from the dummies {listed(dummies, 3)}."
        decisions[name] = replace(
            decisions[name], rule=replace(rule, dummies=tuple(dummies)), reason=reason, doubtful=True
        )
        for dummy in (dummy for dummy in dummies if not choices.insists_on(dummy)):
            decisions[dummy] = decisions[dummy].left_out(f"A dummy for one level of “{name}”.")
    return decisions
