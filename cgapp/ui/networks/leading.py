"""The large drawing at the top of the Networks page, and what is said beside it."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from cgapp.data import gap_labels
from cgapp.formats.names import network_file_name
from cgapp.graph import Arrow, Arrows, equivalence_class, logit_arrows, structural_errors
from cgapp.graph.differences import Differences
from cgapp.ui import downloads, graph, jobs, shell, sizes, state, text, widgets
from cgapp.ui.networks import actions, required
from cgapp.ui.scheduler import Job
from cgapp.words.forms import of_types

if TYPE_CHECKING:
    from cgapp.search import Ranking

_GRAPH = "network_graph"
_LEGENDS = {"added": "not in the best network", "removed": "only in the best network"}
_CAUSE = "**Arrows alone do not establish cause.** "
_REVERSIBLE = " A dashed arrow is reversible: a network that states the same independences has it the other way."


def show(ranking: "Ranking") -> None:
    """The best network, or another that the visitor chooses, with its differences from the best."""
    data, rules, best = state.current().data, state.current().rules, ranking.networks[0]
    ranked = {widgets.rank_label(rank): network for rank, network in enumerate(ranking.networks, 1)}
    networks = widgets.known_networks(ranking)
    picture, words = shell.drawing_and_words((7, 4) if len(data.variables) <= 30 else (7, 3))
    with words:
        label, arrows = widgets.network_box("Network shown", networks, key=actions.SHOWN, label_visibility="collapsed")
        reversible = ranked[label].reversible if label in ranked else _reversible(arrows)
        differences = Differences.between(best.arrows, best.reversible, arrows, reversible)
        st.markdown(_summary(ranking, label, arrows, differences))
        st.caption(f":material/{'verified' if ranking.optimal else 'travel_explore'}: {text.plain(ranking.verdict)}")
        if state.TRUE_NETWORK in networks and label != state.TRUE_NETWORK:
            st.button("Compare with the true network", on_click=actions.show, args=(state.TRUE_NETWORK,))
        explanation = st.container()  # below the drawing it would be out of sight
        with st.container(horizontal=True, gap="xsmall"):
            actions.use_as_prior(arrows, key="adopt_shown")
            actions.naming(arrows, label)
            files = downloads.network_files(data, arrows, state.positions(), rules=rules, reversible=reversible)
            downloads.menu(network_file_name(data, label, ""), files, key="downloads_network", small=False)
        sizes.control("networks_size")
        st.caption(_CAUSE + text.plain(of_types(rules.assumed(data, arrows))) + _REVERSIBLE * bool(reversible))
        with st.container(gap="xsmall"):
            st.page_link("pages/sensitivity.py", label="How much of this is the prior?", icon=":material/tune:")
            st.page_link("pages/model.py", label="Parameters and predictions", icon=":material/query_stats:")
    with picture:
        drawing = st.container()
        ruled = required.verdicts(arrows, ranking.prior)
        required.listed(ruled)
        _flips(ranking)
        gaps = _cautions(arrows, ranking)
        with drawing:
            labels = dict.fromkeys(gaps, "gaps")
            marks: dict[str, Any] = differences.marks
            selected = graph.view(arrows, key=_GRAPH, reversible=reversible, labels=labels, legends=_LEGENDS, **marks)
    notes = [ruled[selected]] if selected in ruled else []
    notes += [f"It rests on gaps. {gaps[selected]}"] if selected in gaps else []
    with explanation, shell.guard():
        _explain(ranking, arrows, selected, notes)


def _reversible(arrows: Arrows) -> Arrows:
    """For a network that is not ranked. The rules say which way its links between the two types may point."""
    data, rules = state.current().data, state.current().rules
    if (rules.any_direction or logit_arrows(data, arrows)) and (ruled := equivalence_class(data, arrows, rules)).size:
        return ruled.reversible
    return equivalence_class(data, arrows).reversible


def _summary(ranking: "Ranking", label: str, arrows: Arrows, differences: Differences) -> str:
    networks, ruled = ranking.networks, len(set(arrows) & set(state.current().rules.required))
    size = text.count(len(arrows), "arrow") + f" ({ruled:,} required)" * bool(ruled)
    changes = text.plain(differences.in_words())
    for rank, network in enumerate(networks[1:], 2):
        if label == widgets.rank_label(rank):
            return f"This network has {size}, and **odds of {text.odds(network.log_odds)}** against the best. {changes}"
    if label != widgets.rank_label(1):
        errors = structural_errors(state.current().data, networks[0].arrows, arrows)
        outcome = (
            f"differs from the best in **{text.count(errors, 'pair')}** of variables"
            if errors
            else "**is equivalent to the best**"
        )
        return f"This network has {size}, and {outcome}. {changes}"
    if len(networks) == 1:
        return f"The best network has **{size}**."
    lead = text.odds(-networks[1].log_odds)
    against = "**about as probable**" if lead in ("1", "1.0") else f"**{lead} times as probable**"
    return f"The best network has **{size}**, and is {against} as the runner-up."


def _explain(ranking: "Ranking", arrows: Arrows, selected: Arrow | None, notes: list[str]) -> None:
    """The selected arrow in a sentence and a plot. The box selects one too, for those without a mouse."""
    if not arrows:
        return
    widgets.box(
        "Explain an arrow",
        arrows,
        key=graph.selection_key(_GRAPH),
        optional=True,
        format_func=text.arrow,
        placeholder="Explain an arrow: click it, or choose",
        label_visibility="collapsed",
    )
    if selected:
        from cgapp.ui.model.arrows import show_arrow  # the model's kernels load only when asked for

        with st.container(key="explanation"):
            show_arrow(state.current().data, arrows, ranking.prior, selected, notes)


def _flips(ranking: "Ranking") -> None:
    """Say which of the best network's links, or of those that it lacks, the columns' transforms decide."""
    data, arrows = state.current().data, ranking.networks[0].arrows
    if not data.encoding.transformed:
        return

    def work(job: Job) -> str:
        from cgapp.analysis import transform_flips

        return transform_flips(data, arrows, ranking.prior, ranking.rules, progress=job).verdict

    if verdict := jobs.value("transform_flips", (arrows, ranking.prior, ranking.rules), work):
        st.caption(f":material/function: {text.plain(verdict)} See **Other priors** on the Sensitivity page.")


def _cautions(arrows: Arrows, ranking: "Ranking") -> dict[Arrow, str]:
    """Say which arrows rest on missing values and which families on very few rows; return the former."""
    data = state.current().data

    def work(job: Job) -> tuple[dict[Arrow, str], dict[str, str]]:
        from cgapp.model.forms import thin_by_form

        return gap_labels(data, arrows), thin_by_form(data, arrows, ranking.prior)

    found = jobs.value("cautions", (arrows, ranking.prior), work)
    gaps, thin = found or ({}, {})
    if gaps or thin:
        counts = [f"{text.count(len(gaps), 'arrow')} resting on gaps (missing values)"] * bool(gaps)
        counts += [f"{text.count(len(thin), 'variable')} with very few rows per configuration"] * bool(thin)
        lines = [f"**{text.plain(text.arrow(arrow))}**: {text.plain(words)}" for arrow, words in gaps.items()]
        lines += map(text.plain, thin.values())
        with st.expander(f"Take care: {' and '.join(counts)}", icon=":material/warning:"):
            if thin:
                st.caption("A **configuration** is one combination of the levels of a variable’s discrete parents.")
            st.markdown("\n".join(f"- {line}" for line in lines))
    return gaps
