"""Prior networks, scales, DAG priors or models side by side, each at several sizes."""

from dataclasses import replace

import altair as alt
import numpy as np
import streamlit as st

from cgapp.analysis import (
    PriorGrid,
    compare_priors,
    dag_priors,
    prior_networks,
    regressions,
    scales,
    transforms,
    uses_data_twice,
)
from cgapp.analysis.sizes import lowest_size, rounded
from cgapp.drawing.palette import TEXT
from cgapp.drawing.size_charts import ROW_LABELS, SIZE_TIP, Layers, probability_colour
from cgapp.graph import Arrows
from cgapp.progress import portion
from cgapp.search import Network
from cgapp.ui import charts, graph, jobs, state, text, widgets
from cgapp.ui.scheduler import Job
from cgapp.ui.sensitivity import parts
from cgapp.ui.sizes import own_size, sized_prior
from cgapp.words import size_text

_KINDS = {
    "Prior network": "The prior network says what the imaginary rows look like. Best and worst are the networks that "
    "do best and worst when the prior network is empty.",
    "Scale": "The scale sets the spread of the imaginary rows. Two of the three need more than one or two imaginary "
    "rows for every combination of levels.",
    "DAG prior": "The DAG prior is what each arrow costs before any data: nothing if uniform, more the wider the table "
    "if sparse, and ten times that if very sparse.",
    "Transforms": "A skewed measurement is put on a scale where it is nearer to a bell curve. Without that, its few "
    "largest values can make a link by themselves.",
    "Model": "Groups may only shift a measurement (additive), or each have a regression of their own (separate, which "
    "is Bøttcher’s model). The default weighs the two.",
}
_MOST_LINKS = 24


def show_priors() -> None:
    """The grid of priors and sizes."""
    analysis, probabilities = state.current(), parts.wants_probabilities()
    effort = parts.effort()
    data, prior, seed = analysis.data, sized_prior(), analysis.settings.seed
    kinds = [kind for kind in _KINDS if kind != "Model" or (data.discrete and data.continuous)]
    left, right = st.columns(2, gap="medium")
    with left:
        kind = widgets.switch("Vary", kinds, key="sensitivity_vary", wrap=True)
    with right:
        sizes = _choose_sizes()
    if not sizes:
        st.info("Choose at least one imaginary sample size.")
        return

    if kind == "Transforms" and len(transforms(data, prior)) == 1:
        st.info("No column has a transform, so there is nothing to compare. The Data page can give a column one.")
        return

    def work(job: Job) -> PriorGrid:
        if kind == "Prior network":
            priors = prior_networks(
                data, prior, analysis.rules, analysis.named, seed=seed, progress=portion(job, 0, 0.2)
            )
        elif kind == "Transforms":
            priors = transforms(data, prior)
        elif kind == "Scale":
            priors = scales(replace(prior, regression=str(prior.regression)))  # else the model would vary with it
        else:
            priors = regressions(prior) if kind == "Model" else dag_priors(data, prior)
        report = portion(job, 0.2, 1)
        return compare_priors(
            data,
            priors,
            analysis.rules,
            iss=sizes,
            probabilities=probabilities,
            seed=seed,
            effort=effort,
            progress=report,
        )

    inputs = (prior, analysis.rules, dict(analysis.named), sizes, probabilities, seed, effort)
    name = f"priors_{list(_KINDS).index(kind)}"
    outcome = jobs.result(name, inputs, work, button="Compare the priors", auto=parts.start_rule(name, inputs))
    if outcome:
        grid = outcome.value
        st.markdown(text.plain(grid.verdict))
        parts.caveats(grid.caveats, settled=all(point.settled for point in grid.points.values()))
        chart = _heatmap(grid)
        charts.show(chart, name="priors side by side", frame=lambda: grid.links, alt="Each link under each prior")
        st.caption(
            f"{_KINDS[kind]} A link is supported if it is more probable than not, and bold if the best network has it."
            + " Not shown: the arrows that your rules require." * bool(grid.rules.required)
        )
        _gallery(grid, with_networks=kind == "Prior network")


def _choose_sizes() -> tuple[float, ...]:
    analysis = state.current()
    own, lowest = own_size(), lowest_size(analysis.data, sized_prior())
    # Bøttcher contrasts 12 with 2,000. On a larger table so large a size gives dense networks, slowly.
    large = max(2000.0 if len(analysis.data.variables) <= 5 else 100.0, rounded(10 * lowest, 1))
    other = large if own < large / 2 else max(2.0, lowest)
    stops = (stop for stop in parts.ROUND_SIZES if 0.1 <= stop <= 100 * max(large, analysis.data.cases))
    chosen = widgets.kept(
        st.multiselect,
        "Imaginary sample sizes",
        key="sensitivity_sizes",
        default=sorted({own, other}),
        options=sorted({own, other, *stops, *state.memory().get("sensitivity_sizes", ())}),
        format_func=lambda size: size_text(size, 10),
        max_selections=4,
        select_all=False,
    )
    return tuple(sorted(chosen))


def _heatmap(grid: PriorGrid) -> Layers:
    pairs, support = grid.paths.pairs, grid.paths.support
    usable = np.flatnonzero(pairs.rule == "")
    disputed = np.ptp((support >= 0.5) * 1, axis=0)
    if len(usable) > 12:
        interest = (disputed + np.ptp(support, axis=0) + support.mean(axis=0))[usable]
        usable = usable[np.argsort(-interest)[: min(_MOST_LINKS, max(6, int((interest > 0.2).sum())))]]
    shown = usable[np.argsort(-support.mean(axis=0)[usable], kind="stable")]
    cells = grid.cells.assign(column=[_column(label, size) for label, size in grid.points])
    frame = grid.paths.frame(cells, shown.tolist()).assign(support=lambda f: f.probability.fillna(f.in_best * 1.0))
    hidden = {label: grid.rules.unexaminable(grid.data, prior) for label, prior in grid.priors.items()}
    frame["unknown"] = [
        (parent, child) in hidden[label] for label, parent, child in frame[["prior", "parent", "child"]].to_numpy()
    ]
    columns = [_column(label, size) for size in grid.sizes for label in grid.priors if (label, size) in grid.points]
    above = {"orient": "top", "labelAngle": 0, "labelExpr": "split(datum.label, '\\n')", "labelPadding": 22}
    base = alt.Chart(frame[["prior", "iss", "column", "link", "support", "in_best", "unknown"]]).encode(
        x=alt.X("column:N", scale={"domain": columns, "paddingInner": 0.03}, axis=ROW_LABELS | above),
        y=alt.Y("link:N", scale={"domain": pairs.link.iloc[shown].tolist(), "paddingInner": 0.1}, axis=ROW_LABELS),
        tooltip=["link:N", "prior:N", SIZE_TIP],
    )
    numbers = base.encode(text=alt.Text("support:Q", format=".2f"))
    sampled = next(iter(grid.points.values())).probabilities
    return alt.layer(
        base.mark_rect().encode(color=probability_colour(legend=bool(sampled))),
        numbers.transform_filter("datum.in_best").mark_text(color=TEXT, fontSize=13, fontWeight="bold"),
        numbers.transform_filter("!datum.in_best && !datum.unknown").mark_text(color=TEXT, fontSize=12),
        base.transform_filter("datum.unknown").mark_text(color=TEXT, fontSize=12, text="cannot be examined"),
        height={"step": 32 if len(shown) <= 8 else 22},
    )


def _column(label: str, size: float) -> str:
    return f"{label}\nsize {size_text(size, 6)}"


def _gallery(grid: PriorGrid, *, with_networks: bool) -> None:
    """For each prior, the leading networks at each size."""
    reference = next(iter(grid.points.values())).ranking.networks[0]
    state.settle_positions(reference.arrows)
    small = parts.is_small()
    label, size = next(iter(grid.points))
    st.markdown("**The leading networks under each prior, with their odds**")
    st.caption(f"Differences are from the best network for {text.plain(label)} at size {size_text(size)}.")
    for label, prior in grid.priors.items():
        with st.container(border=True, horizontal=True, gap="medium"):
            with st.container(width=170, gap="xsmall"):
                st.markdown(f"**{text.plain(label)}**")
                if with_networks:
                    _prior_network(tuple(prior.network), twice=uses_data_twice(grid.data, prior), small=small)
            for size in grid.sizes:
                with st.container(width=450, gap="xsmall"):
                    st.markdown(f"Size {size_text(size, 6)}")
                    _cell(grid, label, size, reference, small=small)
    if any(uses_data_twice(grid.data, prior) for prior in grid.priors.values()):
        st.caption(
            "The data are used twice wherever the prior network's parameters are fitted to this same table. "
            "With arrows in the prior network and a large size, that makes those arrows look surer than they are."
        )
    with st.expander("All rankings"):
        charts.table(parts.spelled_out(grid.rankings, "arrows"), name="rankings by prior", hide_index=True)


def _prior_network(arrows: Arrows, *, twice: bool, small: bool) -> None:
    if small:
        graph.picture(arrows, alt="The prior network")
    else:
        st.caption(f"{text.count(len(arrows), 'arrow')} in the prior network" if arrows else "No arrows")
    if twice:
        st.caption("Uses the data twice" if arrows else "Uses the data twice, for margins only")


def _cell(grid: PriorGrid, label: str, size: float, reference: Network, *, small: bool) -> None:
    if (label, size) in grid.skipped:
        st.caption(f"Skipped. {text.plain(grid.skipped[label, size])}")
        return
    networks = grid.points[label, size].ranking.networks
    if small:
        with st.container(horizontal=True, gap="small"):
            for network in networks[:3]:
                with st.container(width=138, gap=None):
                    parts.thumbnail(network.arrows, graph.differences(network, reference))
                    st.markdown(text.odds(network.log_odds), text_alignment="center")
        return
    changes = text.plain(graph.differences(networks[0], reference).in_words(3)) or "No difference."
    runner_up = f" The runner-up has odds of {text.odds(networks[1].log_odds)}." if len(networks) > 1 else ""
    st.caption(f"{text.count(len(networks[0].arrows), 'arrow')}. {changes}{runner_up}")
