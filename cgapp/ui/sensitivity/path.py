"""The path of the answer over the imaginary sample size."""

from functools import partial

import streamlit as st

from cgapp.analysis import Sweep, sensitivity, skewed_arrows
from cgapp.analysis.sizes import rounded
from cgapp.analysis.sweep import PLAUSIBLE_ODDS
from cgapp.drawing import sweep_charts
from cgapp.graph.differences import Differences
from cgapp.ui import charts, graph, jobs, shell, state, text, widgets
from cgapp.ui.constraints.allowed import unexaminable
from cgapp.ui.scheduler import Job
from cgapp.ui.sensitivity import parts
from cgapp.ui.sensitivity.options import show_options, sweep_sizes
from cgapp.ui.sizes import own_size, sized_prior
from cgapp.words import size_text
from cgapp.words.sweeps import Verdict

_MOST_ROWS = 500


def show_path() -> None:
    """The sweep: started unasked, and drawn as its points arrive."""
    analysis, sizes, probabilities = state.current(), sweep_sizes(), parts.wants_probabilities()
    seed, effort = analysis.settings.seed, parts.effort()

    def work(job: Job) -> Sweep:
        sweep = sensitivity(
            analysis.data,
            analysis.prior,
            analysis.rules,
            iss=sizes,
            probabilities=probabilities,
            seed=seed,
            effort=effort,
            progress=job,
            on_partial=job.publish,
        )
        _ = sweep.odds, sweep.changes, sweep.verdicts  # built here, so that the page need not wait for them
        return sweep

    # The prior's own size is no input: adopting a point of the sweep must not throw the sweep away.
    inputs = (sized_prior().at_size(1), analysis.rules, sizes, probabilities, seed, effort)
    outcome = jobs.result(
        "sweep", inputs, work, button="Run the sweep", auto=parts.start_rule("sweep", inputs), preview=_preview
    )
    if outcome:
        _results(outcome.value)
    show_options(sizes)


def _preview(sweep: Sweep) -> None:
    with st.columns([5, 2], gap="medium")[0]:
        charts.show(sweep_charts.link_heatmap(sweep), name="links so far", frame=sweep.summary, alt="The sweep so far")


def _results(sweep: Sweep) -> None:
    own = sweep.at(own_size())
    state.settle_positions(own.best)
    headline, *details = sweep.sentences_at(own_size())
    st.markdown(f"##### {text.plain(headline)}", anchors=False)
    missed = bool((sweep.odds.log_odds > 1e-6).any())
    parts.caveats(sweep.caveats, settled=sweep.summary.converged.all() and not missed)
    _path(sweep, details)
    unexaminable(key="sensitivity")
    _curves(sweep)
    _leaders(sweep)
    _verdicts(sweep)


@shell.fragment
def _path(sweep: Sweep, details: list[str]) -> None:
    """All that depends on the chosen point, so that choosing another redraws nothing else."""
    own = sweep.at(own_size())
    chosen = sweep.at(state.memory().get("sensitivity_size", own.iss)).iss
    changes = graph.differences(sweep.at(chosen).ranking.networks[0], own.ranking.networks[0])
    small = parts.is_small()
    left, right = st.columns([5, 2], gap="medium")
    with left:
        _heatmap(sweep, chosen)
    with right, st.container(border=True, key="sensitivity_point"):
        _point(sweep, chosen, changes, small=small)
    (left if small else right).markdown("\n".join(f"- {text.plain(sentence)}" for sentence in details))
    if not small:
        st.markdown(f"**The best network at size {size_text(chosen)}**")
        parts.draw(sweep.best(chosen), key="sensitivity_graph", changes=changes)


def _heatmap(sweep: Sweep, chosen: float) -> None:
    def choose() -> None:
        for cell in st.session_state["sensitivity_heatmap"].selection.get("size", ()):
            state.memory()["sensitivity_size"] = cell["iss"]

    variable = ""
    if len(sweep.data.variables) > 8:
        variable = widgets.box(
            "Links to show",
            ["", *sweep.data.variables],
            key="sensitivity_variable",
            format_func=lambda name: f"Links of {name}" if name else "Links of all variables",
            label_visibility="collapsed",
            width=280,
        )
    charts.show(
        sweep_charts.link_heatmap(sweep, chosen=chosen, variable=variable),
        name="link probabilities",
        frame=lambda: sweep.links,
        alt="Heat map of each link's probability against the imaginary sample size",
        key="sensitivity_heatmap",
        on_select=choose,
    )
    omitted = int((sweep.verdicts.verdict != Verdict.FORBIDDEN).sum()) - len(sweep_charts.shown_links(sweep, variable))
    st.caption(
        "The imaginary sample size is how many rows the prior is worth; "
        f"the table has {sweep.data.cases:,}. A link is an arrow in either direction; a bar marks where its "
        "probability crosses one half. Dots are the links of the best network: click a column to see it."
        + " The data speak against the greyed sizes, so the verdicts leave them out." * (not sweep.plausible.all())
        + (f" Not shown: {text.count(omitted, 'other pair')}." if omitted else "")
    )


def _point(sweep: Sweep, chosen: float, changes: Differences, *, small: bool) -> None:
    arrows = sweep.best(chosen)
    own = sweep.at(own_size())
    label = sweep.summary.network[sweep.sizes.index(chosen)]
    st.markdown(f"**Network {label}** is best at size {size_text(chosen)}, with {text.count(len(arrows), 'arrow')}.")
    if len(sweep.sizes) > 1:
        widgets.bound(
            st.select_slider,
            "Size to show",
            key="sensitivity_size",
            value=chosen,
            change=lambda size: state.memory().update(sensitivity_size=size),
            options=sweep.sizes,
            format_func=size_text,
            label_visibility="collapsed",
        )
    if small:
        parts.draw(arrows, key="sensitivity_graph", changes=changes)
    if words := changes.in_words(3):
        st.caption(f"Against the best at size {size_text(own.iss)}: {text.plain(words)}")
    parts.adopt_button(chosen, key="sensitivity_adopt_point")
    # Past these limits it would hold up the page; "Why this arrow?" does it in the background.
    if sweep.data.rows * len(arrows) <= 2_000_000 and len(arrows) <= 150:
        skewed = skewed_arrows(sweep.data, arrows, sweep.prior.at_size(chosen))
        if len(skewed):
            names = text.listing(map(text.arrow, zip(skewed.parent, skewed.child, strict=True)), 3)
            st.warning(f"Owed to skewed margins, with no clear dependence in the data: {text.plain(names)}.")


def _curves(sweep: Sweep) -> None:
    panels = [
        (
            "Leading networks",
            sweep_charts.odds_chart,
            sweep.odds,
            "Odds of 0.5 mean half as probable as the best network. A dashed rule marks where the best one changes.",
        ),
        (
            "Number of arrows",
            sweep_charts.arrows_chart,
            sweep.summary,
            "The average is over all networks, each weighted by its probability.",
        ),
        (
            "Evidence for each size",
            sweep_charts.evidence_chart,
            sweep.summary,
            f"Sizes at which the data are over {PLAUSIBLE_ODDS} times less probable than at the best are greyed, but "
            "for the best one’s neighbours.",
        ),
    ]
    for column, (title, chart, frame, caption) in zip(st.columns(3, gap="medium"), panels, strict=True):
        with column:
            st.markdown(f"**{title}**")
            charts.show(chart(sweep), name=title.lower(), frame=frame, alt=f"{title} against the sample size")
            st.caption(caption)


def _leaders(sweep: Sweep) -> None:
    """What each letter of the odds chart stands for."""
    point, summary = sweep.at(own_size()), sweep.summary
    small = parts.is_small()
    st.markdown(f"**The leading networks, against the best at size {size_text(point.iss)}**")
    lines = []
    with st.container(horizontal=True, gap="medium"):
        for label in sweep.leading:
            arrows, sizes = sweep.networks[label], summary.iss[summary.network == label]
            changes = graph.differences(sweep.classes[label], point.ranking.networks[0])
            ends = " to ".join(dict.fromkeys(map(size_text, (sizes.min(), sizes.max())))) if len(sizes) else ""
            words = f"**{label}** · " + (f"best at {ends}" if ends else "never best")
            if small:
                with st.container(width=180, gap="xsmall"):
                    parts.thumbnail(arrows, changes)
                    st.markdown(words, text_alignment="center")
            else:
                lines.append(f"- {words} · {text.plain(changes.in_words(3)) or 'The same.'}")
    if lines:
        st.markdown("\n".join(lines))
    if len(sweep.changes):
        changed = st.expander("Where the best network changes", key="sensitivity_changes", on_change="rerun")
        if changed.open:
            with changed:
                table = parts.spelled_out(sweep.changes.assign(iss=sweep.changes.iss.map(rounded)), "added", "removed")
                names = ["At about size", "From", "To", "Arrows added", "Arrows removed"]
                charts.table(table.set_axis(names, axis=1), name="changes of network", hide_index=True)


def _verdicts(sweep: Sweep) -> None:
    verdicts = sweep.verdicts
    if len(verdicts) > _MOST_ROWS:
        verdicts = verdicts[~verdicts.verdict.isin([Verdict.NO_EVIDENCE, Verdict.FORBIDDEN])]
    st.markdown("**Verdict on each link**")
    probability = partial(st.column_config.NumberColumn, format="%.2f", width="small")
    charts.table(
        verdicts[["link", "verdict", "lowest", "highest", "explanation"]],
        name="verdicts",
        full=lambda: sweep.verdicts,
        hide_index=True,
        column_config={
            "link": "Link",
            "verdict": "Verdict",
            "lowest": probability("Lowest", help="The link's lowest probability over the plausible sizes."),
            "highest": probability("Highest", help="The link's highest probability over the plausible sizes."),
            "explanation": st.column_config.TextColumn("In words", width="large"),
        },
    )
    st.caption(
        "A link holds if it is more probable than not at every plausible size. “No evidence” does not mean unrelated."
        + (" Pairs with no evidence are not listed." if len(verdicts) < len(sweep.verdicts) else "")
    )
