"""One arrow explained: a sentence, the data behind it, and the small print folded away."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from cgapp.data import Dataset
from cgapp.drawing.pair_charts import MOST_DOTS, MOST_LEVELS, pair_chart, risk_chart, share_chart
from cgapp.graph import Arrow, Arrows
from cgapp.model import ArrowEffect, Model, adjusted_data, describe_arrow, fit
from cgapp.prior import Prior
from cgapp.ui import charts, jobs, state, text, widgets

_HEIGHT = 260


def show_arrow(data: Dataset, arrows: Arrows, prior: Prior, arrow: Arrow, notes: Sequence[str] = ()) -> None:
    """For a page that has not fitted the network. An arrow's size depends on its child's family alone."""
    family = tuple(other for other in arrows if other[1] == arrow[1])
    if found := jobs.value("arrow", (family, prior, arrow), lambda job: _explained(fit(data, family, prior), arrow)):
        _show(data, family, arrow, found[0].within(arrows), found[1], notes)


def show_parents(model: Model, child: str, *, key: str) -> None:
    """One of the arrows into `child`, and a choice among them that `state.memory` holds under `key`."""
    family = tuple(arrow for arrow in model.arrows if arrow[1] == child)
    if not family:
        return
    arrow = chosen if (chosen := state.memory().get(key)) in family else family[0]
    if len(family) > 1:
        widgets.bound(
            st.pills,
            f"Parents of {text.plain(child)}",
            key="explained_parent",
            value=arrow[0],
            change=lambda new: state.memory().update({key: (new, child)}),
            options=[parent for parent, _ in family],
            format_func=text.plain,
            required=True,
            wrap=True,
        )
    notes = ["Required by your rules, and so no finding."] * (arrow in state.current().rules.required)
    found = state.recall("explained_arrow", (model, arrow), lambda: _explained(model, arrow))
    _show(model.data, family, arrow, *found, notes)


def _explained(model: Model, arrow: Arrow) -> tuple[ArrowEffect, pd.DataFrame]:
    return describe_arrow(model, *arrow), adjusted_data(model, *arrow)


def _show(
    data: Dataset, family: Arrows, arrow: Arrow, effect: ArrowEffect, table: pd.DataFrame, notes: Sequence[str]
) -> None:
    parent, child = arrow
    st.markdown(text.plain(effect.sentence))
    for note in notes:
        st.caption(f":material/info: {text.plain(note)}")
    chart: Any
    if child in data.levels and parent not in data.levels:
        chart, caption = risk_chart(data, parent, child, table), "A dot is the share in a tenth of the rows"
    elif child in data.levels:
        chart, caption = share_chart(data, parent, child, table), "Shares of rows"
    else:
        dots = table.sample(min(len(table), MOST_DOTS), random_state=0)
        chart = pair_chart(data, parent, child, dots if effect.curved else dots.drop(columns="curve", errors="ignore"))
        chart.height = _HEIGHT
        noun, total = ("case", data.cases) if data.layout.counts else ("row", data.rows)
        caption = f"One dot a {noun}" + f" ({len(dots):,} of {total:,})" * (len(dots) < total)
    others = text.listing([other for other, _ in family if other != parent], 3)
    caption += f", adjusted for {others}." if others else "."
    if parent not in data.levels:
        caption += " The solid line is the model’s" + ("; the dashed one follows the data." if effect.curved else ".")
    else:
        caption += " A bar marks the mean." * (child not in data.levels) + " The sentence weighs the prior too."
    if len(data.levels.get(parent, ())) > MOST_LEVELS:
        caption += f" Only the {MOST_LEVELS} most common levels are shown."
    charts.show(chart, name="data behind the arrow", frame=table, alt=f"{child} against {parent}", caption=caption)
    if effect.notes:
        with st.expander("More about this arrow", type="compact"):
            st.markdown("\n".join(f"- {text.plain(note)}" for note in effect.notes))
