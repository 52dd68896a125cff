"""The path of the answer over the imaginary sample size."""

from dataclasses import replace
from functools import partial

import streamlit as st

from cgapp.analysis import Sweep, default_sizes, sensitivity, skewed_arrows
from cgapp.analysis.sizes import lowest_size
from cgapp.analysis.verdicts import ABSENT
from cgapp.analysis.wording import size_text
from cgapp.formats import sweep_charts
from cgapp.ui import charts, jobs, state, text, widgets
from cgapp.ui.lab import parts
from cgapp.ui.scheduler import Job

_MOST_ROWS = 500


def show_path() -> None:
    """The sweep: started unasked, and drawn as its points arrive."""
    analysis, sizes, probabilities = state.current(), _sizes(), parts.wants_probabilities()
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
    inputs = (replace(analysis.prior, iss=1), analysis.rules, sizes, probabilities, seed, effort)
    outcome = jobs.result(
        "sweep", inputs, work, button="Run the sweep", auto=parts.start_rule("sweep", inputs), preview=_preview
    )
    if outcome:
        _results(outcome.value)
    _options(sizes)


def _sizes() -> tuple[float, ...]:
    """The sizes to sweep. They stay as they are while the visitor's own size is one of them."""
    analysis, memory, sweep = state.current(), state.memory(), parts.current_sweep()
    low, high = memory.get("lab_range", (None, None))
    if low is not None and low < lowest_size(analysis.data, analysis.prior) / 1.05:
        low = high = None
    wish = (low, high, memory.get("lab_points", _usual_points()))
    if sweep and memory.get("lab_planned") == (wish, sweep.planned) and analysis.prior.iss in sweep.planned:
        return sweep.planned
    sizes = default_sizes(analysis.data, analysis.prior, wish[2], low=low, high=high)
    memory["lab_planned"] = (wish, sizes)
    return sizes


def _usual_points() -> int:
    variables = len(state.current().data.variables)
    return 25 if variables <= 25 else 13 if variables <= 60 else 7


def _preview(sweep: Sweep) -> None:
    with st.columns([5, 2], gap="medium")[0]:
        charts.show(sweep_charts.link_heatmap(sweep), name="links so far", frame=sweep.summary, alt="The sweep so far")


def _results(sweep: Sweep) -> None:
    own = sweep.at(state.current().prior.iss)
    parts.settle_positions(own.best)
    chosen = sweep.at(state.memory().get("lab_size", own.iss)).iss
    headline, *details = sweep.sentences_at(state.current().prior.iss)
    st.markdown(f"##### {text.plain(headline)}", anchors=False)
    missed = bool((sweep.odds.log_odds > 1e-6).any())
    parts.caveats(sweep.caveats, settled=sweep.summary.converged.all() and not missed)
    left, right = st.columns([5, 2] if len(sweep.data.variables) <= parts.SMALL else [3, 2], gap="medium")
    with left:
        _heatmap(sweep, chosen)
        st.markdown("\n".join(f"- {text.plain(sentence)}" for sentence in details))
    with right, st.container(border=True, key="lab_point"):
        _point(sweep, chosen)
    _curves(sweep)
    _leaders(sweep)
    _verdicts(sweep)


def _heatmap(sweep: Sweep, chosen: float) -> None:
    def choose() -> None:
        for cell in st.session_state["lab_heatmap"].selection.get("size", ()):
            state.memory()["lab_size"] = cell["iss"]

    variable = None
    if len(sweep.data.variables) > parts.SMALL:
        variable = widgets.kept(
            st.selectbox,
            "Links to show",
            key="lab_variable",
            default=None,
            options=[None, *sweep.data.variables],
            format_func=lambda name: "Links of all variables" if name is None else f"Links of {name}",
            label_visibility="collapsed",
            width=280,
        )
    charts.show(
        sweep_charts.link_heatmap(sweep, chosen=chosen, variable=variable),
        name="link probabilities",
        frame=lambda: sweep.links,
        alt="Heat map of each link's probability against the imaginary sample size",
        key="lab_heatmap",
        on_select=choose,
    )
    omitted = int((sweep.verdicts.verdict != "forbidden").sum()) - len(sweep_charts.shown_links(sweep, variable))
    st.caption(
        "The imaginary sample size is how many rows the prior is worth; "
        f"the table has {sweep.data.rows:,}. A link is an arrow in either direction; a bar marks where its "
        "probability crosses one half. Dots are the links of the best network: click a column to see it."
        + (f" Not shown: {text.count(omitted, 'other pair')}." if omitted else "")
    )


def _point(sweep: Sweep, chosen: float) -> None:
    analysis, arrows = state.current(), sweep.best(chosen)
    own = sweep.at(analysis.prior.iss)
    label = sweep.summary.network[sweep.sizes.index(chosen)]
    st.markdown(f"**Network {label}** is best at size {size_text(chosen)}, with {text.count(len(arrows), 'arrow')}.")
    if len(sweep.sizes) > 1:
        widgets.bound(
            st.select_slider,
            "Size to show",
            key="lab_size",
            value=chosen,
            change=lambda size: state.memory().update(lab_size=size),
            options=sweep.sizes,
            format_func=size_text,
            label_visibility="collapsed",
        )
    changes = parts.differences(sweep.at(chosen).ranking.networks[0], own.ranking.networks[0])
    parts.draw(arrows, key="lab_graph", changes=changes, adopt=chosen)
    if words := changes.in_words(3):
        st.caption(f"Against the best at size {size_text(own.iss)}: {text.plain(words)}")
    # Past these limits it would hold up the page; "Why this arrow?" does it in the background.
    if sweep.data.rows * len(arrows) <= 2_000_000 and len(arrows) <= 150:
        skewed = skewed_arrows(sweep.data, arrows, replace(sweep.prior, iss=chosen))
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
            "Evidence",
            sweep_charts.evidence_chart,
            sweep.summary,
            "The log probability of the data. Where it is highest, the prior suits the data best.",
        ),
    ]
    with st.container(horizontal=True, gap="medium", key="lab_panels"):
        for title, chart, frame, caption in panels:
            with st.container():
                st.markdown(f"**{title}**")
                charts.show(chart(sweep), name=title.lower(), frame=frame, alt=f"{title} against the sample size")
                st.caption(caption)


def _leaders(sweep: Sweep) -> None:
    """What each letter of the odds chart stands for."""
    point, summary = sweep.at(state.current().prior.iss), sweep.summary
    small = len(sweep.data.variables) <= parts.SMALL
    st.markdown(f"**The leading networks, against the best at size {size_text(point.iss)}**")
    lines = []
    with st.container(horizontal=True, gap="medium"):
        for label in sweep.odds.network.unique():
            arrows, sizes = sweep.networks[label], summary.iss[summary.network == label]
            changes = parts.differences(sweep.classes[label], point.ranking.networks[0])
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


def _verdicts(sweep: Sweep) -> None:
    verdicts = sweep.verdicts
    if len(verdicts) > _MOST_ROWS:
        verdicts = verdicts[~verdicts.verdict.isin([ABSENT, "forbidden"])]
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
            "lowest": probability("Lowest", help="The link's lowest probability over the sizes."),
            "highest": probability("Highest", help="The link's highest probability over the sizes."),
            "explanation": st.column_config.TextColumn("In words", width="large"),
        },
    )
    st.caption(
        "A link holds if it is more probable than not at every size, and flips where its probability crosses one half."
        + (" Pairs that are absent at every size are not listed." if len(verdicts) < len(sweep.verdicts) else "")
    )


def _options(sizes: tuple[float, ...]) -> None:
    options = st.expander("Options of the sweep", key="lab_options", on_change="rerun")
    if not options.open:  # a widget that starts out hidden misses its value, and later reports a blank one
        return
    analysis = state.current()
    lowest = lowest_size(analysis.data, analysis.prior)
    top = max(100 * analysis.data.rows, 10 * sizes[-1])
    stops = sorted({sizes[0], sizes[-1], *(stop for stop in parts.ROUND_SIZES if lowest <= stop <= top)})

    def end(label: str, place: int, options: list[float]) -> None:
        def change(new: float) -> None:
            state.memory()["lab_range"] = (sizes[0], new) if place else (new, sizes[-1])

        widgets.bound(
            st.selectbox,
            label,
            key=f"lab_end_{place}",
            value=sizes[place],
            change=change,
            options=options,
            format_func=size_text,
        )

    with options:
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            end("Smallest size", 0, [stop for stop in stops if stop < sizes[-1]])
            end("Largest size", -1, [stop for stop in stops if stop > sizes[0]])
            widgets.kept(
                st.segmented_control,
                "Points",
                key="lab_points",
                default=_usual_points(),
                options=[7, 13, 25, 49],
                required=True,
            )
            widgets.kept(
                st.selectbox, "Search at each size", key="lab_effort", default="Quick", options=list(parts.EFFORTS)
            )
            widgets.kept(
                st.toggle,
                "Compute arrow probabilities",
                key="lab_probabilities",
                default=parts.wants_probabilities(),
                help="Without them the sweep follows the best network alone, which is much faster on a wide table.",
            )
        if lowest:
            st.caption(f"The {analysis.prior.scale} scale allows no size much below {size_text(lowest)}.")
