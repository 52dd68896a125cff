"""The optimal imaginary sample size, with Steck's approximation beside it."""

import altair as alt
import pandas as pd
import streamlit as st

from cgapp.analysis import OptimalSize, optimal_iss, uses_data_twice
from cgapp.analysis.sizes import rounded
from cgapp.analysis.steck import is_uniform
from cgapp.drawing.palette import BLUE
from cgapp.drawing.size_charts import Layers, flags, lines, value_axis
from cgapp.ui import charts, jobs, state, text
from cgapp.ui.sensitivity import parts
from cgapp.ui.sizes import own_size, sized_prior
from cgapp.words import size_text


def show_optimum() -> None:
    """The evidence against the size, its peak, and a button to adopt it."""
    analysis = state.current()
    data, prior, seed = analysis.data, sized_prior(), analysis.settings.seed
    outcome = jobs.result(
        "optimum",
        (prior.at_size(1), analysis.rules, seed),  # adopting the optimum does not call for a new one
        lambda job: optimal_iss(data, prior, analysis.rules, seed=seed, progress=job),
        button="Find the optimal size",
    )
    if not outcome:
        return
    found = outcome.value
    state.settle_positions(found.network)
    headline, *reasons = found.sentences
    st.markdown(f"##### {text.plain(headline)}", anchors=False)
    left, right = parts.beside()
    with left:
        for reason in reasons:
            st.markdown(text.plain(reason))
        charts.show(_chart(found, own_size()), name="evidence", frame=found.curve, alt="The evidence against the size")
        st.caption(
            "The evidence is the probability of the data under this network, here as a log and relative to its highest "
            "value. A drop of 3 makes the data 20 times less probable."
        )
        _numbers(found)
    with right:
        st.markdown("**The network at the optimum**" if found.iss else "**The network with the highest evidence**")
        parts.draw(found.network, key="sensitivity_optimum_graph")
    twice = " The prior network was fitted to the same data, which pushes the optimum up."
    st.caption(
        "The best size for predicting the data need not be the best for finding the true arrows: a larger size lets "
        "weaker arrows in. The sizes of the categories and the measurements keep their ratio here."
        + (twice if prior.network and uses_data_twice(data, prior) else "")
    )
    with st.expander("Steps of the ascent"):
        st.caption(
            "From each start, the best network for a size and the best size for that network are found by turns, "
            "until a network repeats." + ("" if found.proven else " Not every search on the way was proven.")
        )
        names = ["Start", "Size searched", "Arrows", "Best size for them", "Log evidence", "With the DAG prior"]
        charts.table(found.steps.set_axis(names, axis=1).round(2), name="ascent", hide_index=True)


def _numbers(found: OptimalSize) -> None:
    analysis = state.current()

    def metric(label: str, size: float | None, meaning: str) -> None:
        st.metric(label, size_text(size) if size else "none", help=meaning)

    with st.container(horizontal=True, vertical_alignment="center"):
        if found.iss:
            parts.adopt_button(rounded(found.iss), key="sensitivity_adopt_optimum")
        metric("Optimal size", found.iss, "Found together with the network, by coordinate ascent.")
        metric("Your size", own_size(), "The imaginary sample size on the Prior page.")
        if analysis.data.discrete and analysis.data.continuous:
            metric("Discrete part alone", found.discrete_iss, "The exact optimum for the discrete variables.")
        if analysis.data.discrete:
            metric("Steck's approximation", found.approximation, "A closed form for the discrete variables alone.")
    if analysis.data.discrete and found.approximation is None:
        uniform = is_uniform(analysis.data, analysis.prior)
        st.caption(
            "The discrete variables are as even as the prior expects, so no finite size is best for them alone."
            if uniform
            else "Steck's approximation needs a prior under which all combinations of levels are equally probable."
        )


def _chart(found: OptimalSize, own: float) -> Layers:
    curve = found.curve
    marks = {"your size": own, "Steck's approximation": found.approximation, "optimum": found.iss}
    sizes = {f"{label}: {size_text(size)}": size for label, size in marks.items() if size}
    if found.iss:
        low, high = min(found.iss / 30, min(sizes.values()) / 2), max(found.iss * 30, max(sizes.values()) * 2)
        curve = curve[curve.iss.between(low, high)]
    span = (curve.iss.min(), curve.iss.max())
    frame = pd.DataFrame({"iss": curve.iss, "value": curve.log_score - curve.log_score.max()})
    # The far tails are so steep that they would flatten the peak.
    depth = max(-1.1 * frame.value.quantile(0.05), 0.1)
    y = value_axis("Log evidence, from its highest", scale={"domain": [-depth, 0.06 * depth], "nice": False})
    path = lines(frame, span, y, color=BLUE)
    return alt.layer(path, *flags(sizes, span), height=300)
