"""Drawing the prior network, and its live score."""

from collections.abc import Iterable

import streamlit as st

from cgapp.analysis import uses_data_twice
from cgapp.graph import Arrow, checked_prior_network
from cgapp.ui import editing, graph, jobs, shell, state, text
from cgapp.ui.scheduler import Job


def set_network(arrows: Iterable[Arrow]) -> None:
    """Make `arrows` the prior network, or refuse them with the reason."""
    analysis = state.current()
    state.update(prior=analysis.prior.with_network(checked_prior_network(analysis.data, arrows)))


def editor() -> None:
    """The drawing, with its buttons below it."""
    network = state.current().prior.network
    graph.editor(network, key="prior_graph", add=_add, remove=_remove)
    with st.container(horizontal=True, vertical_alignment="center"):
        editing.clear_button((lambda: set_network(())) if network else None)
        st.space("stretch")
        shell.link("networks", "Find the networks", primary=True)


def arrow_list() -> None:
    """The same edits from the keyboard."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = editing.arrow_picker("prior_arrow")
        st.button("Add arrow", icon=":material/add:", on_click=shell.action(lambda: _add(chosen()), at="prior_list"))
    shell.messages("prior_list")
    editing.arrow_list(
        "Arrows of the prior network", state.current().prior.network, key="prior_arrows", keep=set_network
    )


def live_score() -> None:
    """How well the drawn network fits, against the one with no arrows."""
    data, prior = state.current().data, state.current().prior

    def scores(job: Job) -> tuple[float, float]:
        job(0.0, "Scoring")
        from cgapp.search import score

        return score(data, prior.network, prior), score(data, (), prior)

    drawn, empty = jobs.value("drawn_score", (prior,), scores) or (None, None)
    with st.container(gap=None):
        st.metric(
            "Log score of the drawn network",
            None if drawn is None else f"{drawn:,.2f}".replace("-", "−"),
            help="The logarithm of the probability of your table under this network and this prior. Higher is better.",
        )
        if drawn is not None and empty is not None and prior.network:
            st.caption(f"The data are {text.odds(drawn - empty)} times as probable under it as with no arrows.")
        else:
            st.caption("Higher is better. Draw an arrow to see it change.")


def cautions() -> None:
    """What a drawn arrow does and does not do."""
    prior = state.current().prior
    st.caption(
        "A drawn arrow is **not required**. It shapes the parameter prior, so it counts for more the larger the size; "
        "to insist, use a constraint or a belief."
    )
    if fitted := sorted({child for _, child in prior.network} - set(prior.parameters)):
        st.warning(
            f"**The data are being used twice.** The prior for {text.plain(text.listing(fitted, 3))} is fitted to "
            "the same rows that score the networks (Bøttcher §9.2). Keep the size small, or enter your own parameters.",
            icon=":material/repeat:",
        )
    elif uses_data_twice(state.current().data, prior):
        st.caption("The data are used twice, slightly: the prior takes its means, variances or frequencies from them.")


def _add(arrow: Arrow) -> None:
    set_network((*state.current().prior.network, arrow))


def _remove(arrow: Arrow) -> None:
    set_network(other for other in state.current().prior.network if other != arrow)
