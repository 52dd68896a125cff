"""Which network the page is about, and whether others are averaged in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import streamlit as st

from cgapp.graph import Arrows
from cgapp.model import Average, Model, Predictor, average, fit
from cgapp.ui import jobs, sizes, state, text, widgets
from cgapp.ui.model import adding, uploads
from cgapp.ui.ranking import ranking

if TYPE_CHECKING:
    from cgapp.search import Ranking

Fitted = TypeVar("Fitted", Model, Average)
NETWORK = "model_network"
_WEIGHTS = {False: "By posterior mass", True: "Equal prior per class"}


@dataclass(frozen=True)
class Choice:
    """The fitted network, and what it was chosen from."""

    label: str
    model: Model
    networks: dict[str, Arrows]
    ranking: Ranking | None
    added: uploads.Upload | None


def choose() -> Choice | None:
    """The bar above the tabs. None while there is nothing to fit, or the fit is under way."""
    analysis, outcome = state.current(), ranking()
    if outcome is None and not analysis.prior.network and not analysis.named:
        st.caption("The best network is fitted here once the search has found it.")
        return None
    networks = widgets.known_networks(outcome.value if outcome else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        label, arrows = widgets.network_box(
            "Network", networks, key=NETWORK, sizes=True, label_visibility="collapsed", width=270
        )
        summary = st.container()
        added = adding.control()
    inputs = arrows, analysis.prior, added and added.identity
    model = jobs.value("model", inputs, lambda job: _with_rows(fit(analysis.data, arrows, analysis.prior), added))
    if model is None:
        return None
    with summary, st.container(horizontal=True, vertical_alignment="center"):
        words = f"Fitted to {analysis.data.extent}"
        if added:
            more = "more" if analysis.data.weights is None else "more rows"
            words += f" and **{model.rows - analysis.data.rows:,} {more}** from {text.plain(added.name)}"
            gaps = len(added.table) - model.rows + analysis.data.rows
            if gaps and analysis.data.source is None and not analysis.data.layout.counts:  # else other rows go too
                words += f" ({gaps:,} with gaps left out)"
        st.markdown(f"{words}, with a prior worth {sizes.sized_prior().sizes.in_words()}.", width="content")
        if added:
            adding.append_or_remove(added)
    return Choice(label, model, networks | {label: arrows}, outcome.value if outcome and outcome.fresh else None, added)


def predictor(choice: Choice) -> Predictor | None:
    """The chosen network or, if the visitor asks for it here, the average over the best few. None until fitted."""
    found, data = choice.ranking, state.current().data
    if found is None or len(found.networks) < 2:
        return choice.model
    about = "Answer with the weighted average of the best few networks, which often predicts better than any one."
    if not widgets.kept(st.toggle, "Average networks", key="model_average", default=False, help=about):
        return choice.model
    most = len(found.networks)
    count = widgets.kept(
        st.select_slider, "Networks in the average", key="model_k", default=min(most, 6), options=range(1, most + 1)
    )
    equal = widgets.box(
        "Weight of each network",
        _WEIGHTS,
        key="model_equal",
        format_func=_WEIGHTS.get,
        help="A network stands for its class: all that state the same independences. By posterior mass, a large "
        "class counts for more; with equal prior weight it does not.",
    )
    blend = jobs.value(
        "model_blend",
        (found.networks, found.prior, count, equal, choice.added and choice.added.identity),
        lambda job: _with_rows(average(data, found, count, equal_classes=equal), choice.added),
    )
    if blend:
        st.caption(f"Weights, best first: {text.listing((f'{weight:.0%}' for weight in blend.weights), 6)}.")
    return blend


def _with_rows(fitted: Fitted, added: uploads.Upload | None) -> Fitted:
    return fitted.update(added.table) if added else fitted
