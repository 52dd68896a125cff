"""The Parameters tab: the network, and what the data say about one variable given its parents."""

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.choices.order import outcome_of
from cgapp.drawing import model_charts
from cgapp.local.configured import ByConfiguration
from cgapp.local.family import INTERCEPT
from cgapp.local.linear import SD, TYPICAL
from cgapp.model import AdditiveRegression, Logit, Model, ProbabilityTable, Regressions, describe_form
from cgapp.ui import charts, graph, shell, state, text, widgets
from cgapp.ui.model import arrows, main_effects, numbers
from cgapp.ui.model.choosing import Choice

_GRAPH, _VARIABLE = "model_graph", "model_variable"
_MOST_DRAWN, _MOST_LINES = 16, 400


def show(choice: Choice) -> None:
    """Selecting an arrow turns to its child, and choosing a variable drops an arrow into another."""
    model, memory = choice.model, state.memory()
    if (selected := memory.get(graph.selection_key(_GRAPH))) in model.arrows:
        memory[_VARIABLE] = selected[1]
    name = memory[_VARIABLE] if memory.get(_VARIABLE) in model.families else interesting(model)
    family, focus = model.families[name], name if len(model.families) > graph.MANY else None
    picture, beside = shell.drawing_and_words((5, 6)) if focus else st.columns([5, 6], gap="medium")
    with picture:
        arrow = graph.view(model.arrows, key=_GRAPH, height=350, focus=focus, refocus=_turn_to)
        arrows.show_parents(model, name, key=graph.selection_key(_GRAPH))
    with beside:
        with st.container(horizontal=True):
            options = model.data.variables
            widgets.bound(st.selectbox, "Variable", key=_VARIABLE, value=name, change=_turn_to, options=options)
            if isinstance(family, Logit | AdditiveRegression):
                position = main_effects.level_box(family)
            else:
                term = _term(family, arrow[0] if arrow else None)
        if family.parents + family.regressors:
            st.markdown(text.plain(state.recall("form", (model, name), lambda: describe_form(model, name).verdict)))
        if isinstance(family, Logit | AdditiveRegression):
            main_effects.draw(model, family, position)
        else:
            _draw(model, family, term)
    if isinstance(family, Logit | AdditiveRegression):
        main_effects.table(model, family, position)
    else:
        _table(model, family)


def _turn_to(name: str) -> None:
    state.memory().update({_VARIABLE: name, graph.selection_key(_GRAPH): None})


def interesting(model: Model) -> str:
    """A variable to start with: the outcome, or if possible a measurement with parents and a few groups."""
    outcome = outcome_of(model.data, state.current().rules)

    def appeal(name: str) -> tuple[bool, ...]:
        family = model.families[name]
        has_parents, is_measurement = bool(family.parents + family.regressors), name not in model.data.levels
        return has_parents, name == outcome, is_measurement, 1 < family.size <= _MOST_DRAWN

    return max(reversed(model.data.variables), key=appeal)


def _term(family: ByConfiguration, parent: str | None) -> int:
    names = family.terms
    if isinstance(family, ProbabilityTable):
        if not family.parents:
            return 0
        label, options, default = "Probability of", list(range(len(names))), len(names) - 1
    else:
        label, options = "Parameter", [at for at, name in enumerate(names) if name != INTERCEPT or family.regressors]
        default = 2 + family.regressors.index(parent) if parent in family.regressors else 0
        if family.regressors and not family.parents and parent is None:
            default = 2
    return widgets.box(
        label,
        options,
        key=f"model_term_{family.data.variables.index(family.child)}_{default}",
        default=default,
        format_func=lambda at: _term_name(family, names[at]),
    )


def _term_name(family: ByConfiguration, term: str) -> str:
    if isinstance(family, ProbabilityTable):
        return term
    return numbers.term_name(term) + " (transformed scale)" * bool(_transformed(family, term))


def _fullest(family: ByConfiguration, most: int) -> np.ndarray:
    return np.sort(np.argsort(-family.rows, kind="stable")[:most])


def _groups(family: ByConfiguration, positions: np.ndarray) -> list[str]:
    labels = [", ".join(levels) for levels in zip(*family.levels_at(positions), strict=True)] or ["all"]
    counts = [text.count(round(rows), "row") if rows else "prior only" for rows in family.rows[positions]]
    return [f"{label} ({count})" for label, count in zip(labels, counts, strict=True)]


def _draw(model: Model, family: ByConfiguration, term: int) -> None:
    names, positions, discrete = family.terms, _fullest(family, _MOST_DRAWN), isinstance(family, ProbabilityTable)
    table, groups, position = (
        model.families[family.child].summary(0.9, model.own_units, positions),
        _groups(family, positions),
        0,
    )
    title = (
        f"Probability that {family.child} is {names[term]}"
        if discrete
        else f"{family.child}: {_term_name(family, names[term])}"
    )
    st.caption(text.plain(_meaning(family, term)))
    if discrete and not family.parents:
        shown = table.assign(group=names).iloc[np.sort(np.argsort(-table.estimate.to_numpy())[: 2 * _MOST_DRAWN])]
        charts.show(
            model_charts.estimates(shown, "Probability", (0, 1)),
            name="parameters",
            frame=table,
            alt=f"Levels of {family.child}",
        )
        return
    if family.parents:
        shown = table.iloc[term :: len(names)].reset_index(drop=True).assign(group=groups)
        chart = model_charts.estimates(shown, title, (0, 1) if discrete else _span(shown), ", ".join(family.parents))
        charts.show(chart, name="parameters", frame=table, alt=title)
        _thin_note(family, len(positions))
        if not widgets.kept(
            st.toggle, "Show the whole prior and posterior of a group", key="model_curves", default=False
        ):
            return
        labels = dict(zip(positions.tolist(), groups, strict=True))
        position = widgets.box("Group", labels, key="model_group", format_func=labels.get)
    numbers.curves(model, family, position, term, title)


def _span(table: pd.DataFrame) -> tuple[float, float]:
    """Room for every estimate, and for the intervals but those so wide that they would flatten the rest."""
    seen = table[table.rows > 0]
    low, high = table[["estimate", "prior"]].min(axis=None), table[["estimate", "prior"]].max(axis=None)
    reach = 2 * (seen.upper - seen.lower).quantile(0.5, interpolation="lower")
    low, high = max(min(low, seen.lower.min()), low - reach), min(max(high, seen.upper.max()), high + reach)
    return low - (high - low) / 12, high + (high - low) / 12


def _meaning(family: ByConfiguration, term: int) -> str:
    name, child = family.terms[term], family.child
    groups = f", for each {'combination of ' * (len(family.parents) > 1)}{text.listing(family.parents)}" * bool(
        family.parents
    )
    if isinstance(family, ProbabilityTable):
        words = f"The chance of {f'“{name}”' if family.parents else 'each level'}{groups}."
    else:
        others = text.listing(family.regressors)
        words = {
            TYPICAL: f"The middle value of {child}{groups}.",
            INTERCEPT: f"The value of {child} with {others} at zero{groups}.",
            SD: f"How far {child} usually falls from its fitted value (the standard deviation){groups}.",
        }.get(name, f"How much {child} changes for one more of {name.removeprefix('slope of ')}{groups}.")
        if curved := _transformed(family, name):
            words += f" It is on the transformed scale of {curved}, which reads as the original near the median."
    lines = family.parents or isinstance(family, ProbabilityTable)
    interval = "A line is a 90% credible interval: it holds the true value with 90% probability."
    words += " The prior is the belief before the data, the posterior after."
    return f"{words} {interval if lines else 'The higher the curve, the more probable the value.'}"


def _transformed(family: ByConfiguration, term: str) -> str:
    """The columns whose transforms a term's number depends on."""
    involved = [name for name in family.regressors if term in (INTERCEPT, f"slope of {name}")]
    names = [] if term in (TYPICAL, SD) else [family.child, *involved]
    return text.listing(name for name in names if name in family.data.encoding.transformed)


def _thin_note(family: ByConfiguration, drawn: int) -> None:
    if drawn < family.size:
        st.caption(f"Drawn are the {drawn} groups with the most rows, of {text.big(family.size)}.")
    if unseen := family.size - int((family.rows > 0).sum()):
        verb = "has no rows, and rests" if unseen == 1 else "have no rows, and rest"
        st.warning(
            f"{text.big(unseen)} of the {text.big(family.size)} groups {verb} on the prior alone.",
            icon=":material/warning:",
        )


def _table(model: Model, family: ByConfiguration) -> None:
    names = family.terms
    positions = _fullest(family, max(1, _MOST_LINES // len(names)))
    table = model.families[family.child].summary(0.9, model.own_units, positions)
    shown = pd.DataFrame({"group": np.repeat(_groups(family, positions), len(names))})
    shown["term"] = [_term_name(family, term) for term in table.term]
    if isinstance(family, Regressions) and not family.regressors:
        kept = table.term.to_numpy() != INTERCEPT  # the typical value says the same, in the column's units
        shown, table = shown[kept], table[kept]
    cut = f", for the {len(positions)} groups with the most rows" * (len(positions) < family.size)
    term = "Level" if isinstance(family, ProbabilityTable) else "Parameter"
    numbers.table(model, family, shown, table, cut, {"group": ", ".join(family.parents) or "Rows", "term": term})
