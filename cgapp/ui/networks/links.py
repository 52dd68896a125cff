"""How sure each link is, by posterior probability and by the bootstrap: a consensus network and a heat map."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from cgapp.analysis.parts import unit_name
from cgapp.choices.order import forms_can_orient
from cgapp.drawing.palette import TEXT
from cgapp.graph import Arrow, Constraints
from cgapp.progress import portion
from cgapp.ui import charts, graph, jobs, matrix, state, text, widgets
from cgapp.ui.networks import required
from cgapp.ui.ranking import latest_ranking
from cgapp.ui.scheduler import Job
from cgapp.words.forms import FRAGILE

if TYPE_CHECKING:
    from cgapp.search import ArrowTable

Unruled = dict[Arrow, float]
"""For each required arrow, what its link would have if no arrow were required."""

_CLEAR_DIRECTION = 0.75


def probabilities() -> None:
    """Each link's posterior probability, over all allowed networks."""
    analysis = state.current()
    data, prior, rules, settings = analysis.data, analysis.prior, analysis.rules, analysis.settings

    def work(job: Job) -> Any:
        from cgapp.search import arrow_probabilities

        return _both(partial(arrow_probabilities, data, prior, seed=settings.seed, effort=settings.effort), rules, job)

    outcome = jobs.result("probabilities", (prior, rules, settings.seed, settings.effort), work, button="Work them out")
    if outcome is None:
        return
    found, unruled = outcome.value
    lead = "A **link** is an arrow in either direction. Its probability weighs all allowed networks, listed or not."
    if found.exact or found.converged:
        st.markdown(f"{lead} {text.plain(found.verdict)}")
    else:
        st.markdown(lead)
        st.warning(text.plain(found.verdict), icon=":material/warning:")
    _show(found, unruled, "probabilities", "probability")


def stability() -> None:
    """How often each link comes back when the rows are resampled."""
    analysis = state.current()
    data, prior, rules, seed = analysis.data, analysis.prior, analysis.rules, analysis.settings.seed
    st.markdown(
        "The **bootstrap** repeats the search on random parts of your table, "
        f"each with 63% of its {unit_name(data)}s, "
        "and counts how often each link comes back."
    )
    resamples = widgets.kept(
        st.number_input, "Resamples", key="resamples", default=100, min_value=10, max_value=10_000, step=50, width=160
    )

    def work(job: Job) -> Any:
        from cgapp.analysis import bootstrap

        return _both(partial(bootstrap, data, prior, resamples=resamples, seed=seed), rules, job)

    if outcome := jobs.result(
        "bootstrap", (prior, rules, seed, resamples), work, button="Run the bootstrap", auto=False
    ):
        found, unruled = outcome.value
        st.markdown(text.plain(found.verdict))
        _show(found, unruled, "bootstrap", "share of resamples")


def _both(weigh: Callable[..., "ArrowTable"], rules: Constraints, job: Job) -> tuple["ArrowTable", Unruled]:
    """What `weigh` gives under the rules, and what it gives the required links when none is required."""
    if not rules.required:
        return weigh(rules, progress=job), {}
    found = weigh(rules, progress=portion(job, 0, 0.5))
    links = weigh(replace(rules, required=()), progress=portion(job, 0.5, 1)).links
    return found, {arrow: float(links.at[arrow]) for arrow in rules.required}


def _show(found: "ArrowTable", unruled: Unruled, key: str, measure: str) -> None:
    wide = len(found.table) > 10
    left, right = (st.container(), st.container()) if wide else st.columns(2, gap="large")
    with left:
        st.subheader("Consensus network", anchor=False)
        _consensus(found, unruled, key, measure)
    with right:
        st.subheader("Every pair", anchor=False)
        _heat_map(found, unruled, key, measure)


def _consensus(found: "ArrowTable", unruled: Unruled, key: str, measure: str) -> None:
    threshold = widgets.kept(
        st.slider,
        f"Lowest {measure} shown",
        key=f"{key}_threshold",
        default=0.5,
        min_value=0.05,
        max_value=0.99,
        step=0.01,
        width=520,
    )
    consensus = found.consensus(threshold)
    rows = {
        (parent, child): (link, way)
        for parent, child, link, way in consensus[["parent", "child", "link", "direction"]].to_numpy()
    }
    labels = {arrow: f"{link:.2f}" for arrow, (link, _) in rows.items() if len(rows) <= 12 or link < 0.995}
    fragile = _by_form_alone([arrow for arrow, (_, way) in rows.items() if way >= _CLEAR_DIRECTION])
    selected = graph.view(
        rows,
        key=f"{key}_graph",
        reversible=[arrow for arrow, (_, way) in rows.items() if way < _CLEAR_DIRECTION or arrow in fragile],
        labels=labels | {arrow: f"({link:.2f})" for arrow, link in unruled.items()},
        strengths={arrow: link for arrow, (link, _) in rows.items()},
        legends={"reversible": "direction unclear", "required": "required; in brackets, without the rule"},
    )
    if selected and selected not in unruled:
        link, way = rows[selected]
        st.markdown(
            f"**{text.plain(text.arrow(selected))}**: the link’s {measure} is {link:.2f}; "
            f"given the link, this direction has {way:.2f}."
        )
    else:
        st.caption(
            f"{text.count(len(rows), 'link')}, each judged alone and drawn in its likelier direction, "
            f"dashed where that has under {_CLEAR_DIRECTION}."
            + " A link without a number is at 1.00."
            * (len(rows) > 12)
        )
    if fragile:
        named = text.plain(text.listing(map(text.arrow, fragile), 3))
        st.caption(f"Also dashed, since a network equivalent to the best has the reverse: {named}. {FRAGILE}")
    required.listed(
        {
            arrow: f"Required by your rules. Without the rule, the link’s {measure} would be {link:.2f}."
            for arrow, link in unruled.items()
        }
    )
    if unruled:
        without = [unruled.get(arrow, math.nan) for arrow in rows]
        consensus = consensus.assign(link_without_rule=without)
    with st.expander("As a table"):
        formats = {
            "link": st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.3f"),
            "direction": st.column_config.NumberColumn("direction, given the link", format="%.3f"),
            "link_without_rule": st.column_config.NumberColumn("link, without the rule", format="%.3f"),
        }
        charts.table(consensus, name=f"{key}-consensus", hide_index=True, column_config=formats)


def _by_form_alone(arrows: list[Arrow]) -> list[Arrow]:
    """Those that the best network's class leaves open, under a model in which its members do not tie."""
    analysis, ranking = state.current(), latest_ranking()
    if ranking is None or not forms_can_orient(analysis.data, analysis.prior, analysis.rules):
        return []
    open_links = set(map(frozenset, ranking.networks[0].reversible))
    return [arrow for arrow in arrows if frozenset(arrow) in open_links]


def _heat_map(found: "ArrowTable", unruled: Unruled, key: str, measure: str) -> None:
    options = ("Links, either way", "Arrows, row to column")
    kind = widgets.switch("Cells show", options, key=f"{key}_cells", label_visibility="collapsed")
    directed = kind == options[1]
    table = found.table.where(found.links.notna()) if directed else found.links
    rows, columns = matrix.window(list(table.index), key=key)
    values = table.loc[rows, columns].to_numpy()
    ruled = unruled | ({} if directed else {(child, parent): link for (parent, child), link in unruled.items()})
    cells = [
        _cell(row, column, float(values[i, j]), ruled, "→" if directed else "–", short=len(rows) > 14)
        for i, row in enumerate(rows)
        for j, column in enumerate(columns)
        if row != column
    ]
    colour = {
        "condition": [
            {"test": "datum.mark == 'R'", "value": "rgba(142, 111, 209, 0.6)"},
            {"test": "datum.value < 0.005", "value": "rgba(128, 140, 160, 0.13)"},
        ],
        "field": "value",
        "type": "quantitative",
        "scale": {"domain": [0, 1], "range": ["rgba(59, 125, 216, 0.16)", "rgb(30, 95, 200)"], "interpolate": "rgb"},
        "legend": {"title": measure.capitalize(), "gradientLength": 120},
    }
    matrix.show(
        matrix.chart(cells, rows, columns, titles=("From", "To") if directed else (None, None), colour=colour),
        name=key,
        frame=table,
        alt=f"Heat map of each pair's {measure}",
    )
    notes = ["Numbers are percentages."] * (len(rows) > 14) + ["An empty cell is below 0.005, or ruled out."]
    if unruled:
        notes.append("A pair marked R is required by your rules.")
    if found.unexaminable:
        notes.append("A pair marked ? cannot be examined, which says nothing about whether it is related.")
    st.caption(" ".join(notes))


def _cell(row: str, column: str, value: float, ruled: Unruled, joiner: str, *, short: bool) -> dict[str, Any]:
    cell = {"row": row, "column": column, "value": 0.0, "mark": "", "ink": "#ffffff" if value > 0.65 else TEXT}
    if math.isnan(value):
        return cell | {"mark": "?", "meaning": f"{row} {joiner} {column}: cannot be examined"}
    if (row, column) in ruled:
        meaning = f"{row} {joiner} {column}: required; without the rule the link has {ruled[row, column]:.3f}"
        return cell | {"mark": "R", "ink": TEXT, "meaning": meaning}
    mark = "" if value < 0.005 else f"{100 * value:.0f}" if short else f"{value:.2f}"
    return cell | {"value": value, "mark": mark, "meaning": f"{row} {joiner} {column}: {value:.3f}"}
