"""Why this arrow? The evidence on one pair of variables."""

import math

import pandas as pd
import streamlit as st

from cgapp.analysis import ArrowReasons, default_sizes, explain_arrow, skewed_arrows
from cgapp.analysis.parts import unit_name
from cgapp.analysis.sizes import rounded
from cgapp.drawing.pair_charts import MOST_LEVELS, factor_chart, pair_chart, pair_table
from cgapp.graph import Arrow, Arrows
from cgapp.ui import charts, jobs, state, text, widgets
from cgapp.ui.ranking import ranking
from cgapp.ui.scheduler import Job
from cgapp.ui.sensitivity import parts
from cgapp.ui.sizes import own_size
from cgapp.words import size_text
from cgapp.words.sweeps import Verdict


def show_arrow() -> None:
    """The Bayes factors for a pair against the size, beside a plot of the two."""
    analysis = state.current()
    data, prior = analysis.data, analysis.prior
    if len(data.variables) < 2:
        st.info("An arrow needs two variables, and this table has one.")
        return
    if not ranking():
        return
    network, first, second = _choose()

    def work(job: Job) -> tuple[ArrowReasons, pd.DataFrame, pd.DataFrame]:
        # Steck's approximation is for sizes far above the number of rows, so a discrete pair's curve goes that far.
        far = 100 * data.cases if {first, second} <= set(data.discrete) else 0
        sizes = default_sizes(data, prior, 41, high=max(default_sizes(data, prior)[-1], rounded(far, 2)))
        reasons = explain_arrow(data, network, first, second, prior, analysis.rules, iss=sizes, progress=job)
        return reasons, skewed_arrows(data, network, prior), pair_table(data, *reasons.arrow)

    found = jobs.value("why", (prior, analysis.rules, network, first, second), work)
    if not found:
        return
    reasons, skewed, table = found
    pair = reasons.arrow
    st.markdown(text.plain(reasons.verdict))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        curve, names = reasons.curve, reasons.curve.comparison.unique()
        if len(names) == 3 and curve.log_factor[curve.comparison == names[2]].abs().max() < 1e-6:
            curve = curve[curve.comparison == names[0]]  # the two directions tie, and their lines coincide
        chart = factor_chart(curve, {f"your size: {size_text(own_size())}": own_size()})
        charts.show(chart, name="Bayes factors", frame=reasons.curve, alt="Bayes factors against the size")
        st.caption(
            "A Bayes factor is how many times more probable the data are one way than the other. Above zero they "
            "favour the arrow: by 3 to 1 at a log of 1.1, and by 20 to 1 at 3."
        )
    with right:
        named = table.rename(columns={"x": pair[0], "y": pair[1]})
        charts.show(pair_chart(data, *pair, table), name="the pair", frame=named, alt="The two variables")
        st.caption(_plot_caption(reasons, pair, table))
    _moves(reasons)
    _skew(reasons, skewed)


def _choose() -> tuple[Arrows, str, str]:
    names = state.current().data.variables
    left, middle, right = st.columns(3)
    with right:
        _, network = widgets.network_box("Within", parts.network_choices(), key="sensitivity_within")
    start = _suggestion(network)
    with left:
        first = widgets.box("One variable", names, key="sensitivity_first", default=start[0])
    others = [name for name in names if name != first]
    with middle:
        default = next(name for name in (start[1], start[0]) if name != first)
        second = widgets.box("The other", others, key="sensitivity_second", default=default)
    return network, first, second


def _suggestion(network: Arrows) -> Arrow:
    """A pair worth asking about: one that depends on the prior, or else any arrow."""
    sweep, names = parts.current_sweep(), state.current().data.variables
    if sweep and len(swayed := sweep.verdicts[sweep.verdicts.verdict == Verdict.DEPENDS]):
        return swayed.parent.iloc[0], swayed.child.iloc[0]
    return network[0] if network else (names[0], names[1])


def _plot_caption(reasons: ArrowReasons, pair: Arrow, table: pd.DataFrame) -> str:
    data = state.current().data
    if "rows" in table:
        words = f"{unit_name(data).capitalize()}s in each cell, shaded by their share of the column."
    else:
        words = f"One dot a {'case' if data.layout.counts else 'row'}"
        words += f", for {len(table):,} of them" if len(table) < max(data.rows, data.cases) else ""
        words += "; the bar is the mean." if pair[0] in data.discrete else "."
    if any(len(data.levels.get(name, ())) > MOST_LEVELS for name in pair):
        words += f" Only the {MOST_LEVELS} most common levels are shown."
    if reasons.given:
        words += f" The Bayes factor also allows for {text.plain(text.listing(reasons.given))}; this plot does not."
    return words


def _moves(reasons: ArrowReasons) -> None:
    moves = reasons.moves

    def shown(logs: pd.Series) -> list[str]:
        return ["–" if math.isnan(log) else text.odds(log) for log in logs]

    st.markdown(f"**Each possible change, at size {size_text(own_size())}**")
    table = {
        "Change": [f"{move.capitalize()} {parent} → {child}" for move, parent, child in moves.to_numpy()[:, :3]],
        "Bayes factor": shown(moves.log_factor),
        "Its logarithm": ["–" if math.isnan(log) else text.number(round(log, 2)) for log in moves.log_factor],
        "With the DAG prior": shown(moves.log_odds),
        "Note": moves.obstacle.where(moves.obstacle != "", moves.log_odds.map(_effect)),
    }
    charts.table(pd.DataFrame(table), name="changes", full=lambda: moves, hide_index=True)


def _effect(log_odds: float) -> str:
    if abs(log_odds) < 1e-6:
        return "A tie: the networks are equivalent."
    return f"Makes the network {'more' if log_odds > 0 else 'less'} probable."


def _skew(reasons: ArrowReasons, skewed: pd.DataFrame) -> None:
    if steck := reasons.uniformity:
        st.markdown("**What a very large size would decide**")
        with st.container(horizontal=True):
            st.metric(
                "Uniformity measure U", text.number(steck.u, 3), help="Grows with dependence, and with uneven margins."
            )
            st.metric("Parameters the arrow adds, d_F", f"{steck.degrees:,}")
            st.metric("N·U − d_F", f"{steck.margin:,.1f}", help="N is the number of rows.")
        side = "positive, so the data favour" if steck.margin > 0 else "not positive, so the data do not favour"
        st.caption(
            f"N·U − d_F is {side} the arrow at sizes far above the number of rows. U grows with dependence but also "
            "with uneven margins, so this can happen between independent variables."
        )
    arrows = list(zip(skewed.parent, skewed.child, strict=True))
    if reasons.from_skew and reasons.arrow not in arrows:
        arrows.insert(0, reasons.arrow)
    if arrows:
        st.warning(
            f"Favoured only because of skewed margins: {text.plain(text.listing(map(text.arrow, arrows)))}. The prior "
            "expects all levels to be equally common. The data show no clear dependence, and with the observed "
            "frequencies on the Prior page the support goes.",
            icon=":material/balance:",
        )
