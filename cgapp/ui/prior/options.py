"""The prior's scale and other options (Bøttcher §7.1), and the prior over networks (§8.4)."""

from typing import Any

import streamlit as st

from cgapp.analysis import overruled_beliefs
from cgapp.graph import Arrow, checked_arrows
from cgapp.ui import editing, shell, state, text, widgets

_SCALES = {
    "proportional": ("Proportional", "Φ = νΣ. Valid for any imaginary sample size; the default."),
    "bottcher": ("Bøttcher", "Φ = (ν − 1)Σ. Needs over 1 imaginary row in every combination of levels."),
    "heckerman": ("Heckerman", "Φ = ν(ρ − 2)/(ν + 1) · Σ. Needs over 2 in every combination of levels."),
}
_KINDS = {
    "Sparse": "A variable is slow to get a first parent, and readier to get more; the default.",
    "Uniform": "Every network is equally probable beforehand, as in the paper.",
    "My own odds": "Each arrow multiplies a network’s prior by a number that you choose.",
}


def show_scale() -> None:
    """How the prior network becomes a prior on parameters."""
    left, right = st.columns(2, gap="large")
    with left:
        _field(
            st.radio,
            "Scale",
            "scale",
            options=list(_SCALES),
            format_func=lambda scale: _SCALES[scale][0],
            captions=[caption for _, caption in _SCALES.values()],
        )
        st.caption(
            "The scale turns the prior network’s covariances Σ into the prior’s Φ. It matters most for few rows. "
            "Unless you have chosen a model above, the last two scales bring Bøttcher’s with them."
        )
    with right:
        _field(st.toggle, "One variance for all of a variable’s configurations", "shared_variance")
        _field(
            st.toggle,
            "Observed frequencies, not equal ones, for discrete variables without parents",
            "observed_frequencies",
        )
        with st.container(horizontal=True):
            for label, name in (("Imaginary rows for means (ν)", "nu"), ("Imaginary rows for variances (ρ)", "rho")):
                _field(st.number_input, label, name, optional=True, format="%g", step=1.0, placeholder="automatic")
        st.caption("Left empty, both equal the imaginary sample size, or are chosen from the table if that is.")
        if state.current().data.discrete and state.current().data.continuous:
            _field(
                st.number_input,
                "Imaginary rows for a logistic regression’s slopes (κ)",
                "kappa",
                optional=True,
                format="%g",
                step=1.0,
                placeholder=f"automatic: {text.number(state.current().prior.slope_rows)}",
                help="The more there are, the nearer to 1 the odds ratios are held.",
            )
    shell.messages("prior_options")


def show_dag_prior() -> None:
    """How probable each network is before the data."""
    data, prior = state.current().data, state.current().prior
    odds = prior.odds_per_arrow(len(data.variables))
    left, right = st.columns([2, 3], gap="large")
    with left:
        kind = widgets.bound(
            st.radio,
            "DAG prior",
            key="prior_kind",
            value="Sparse" if prior.arrow_odds is None else "Uniform" if prior.arrow_odds == 1 else "My own odds",
            change=lambda kind: widgets.change_prior(
                arrow_odds={"Sparse": None, "Uniform": 1.0}.get(kind, min(odds, 0.5)), arrow_growth=None
            ),
            options=list(_KINDS),
            captions=list(_KINDS.values()),
            help="A DAG is a network of arrows without cycles. This is how probable each is before the data are seen.",
        )
        if kind == "My own odds":
            _field(st.number_input, "Odds per arrow", "arrow_odds", format="%g", step=0.1, width=200)
        further = (
            f" A second has {1 + prior.growth:g} times those odds, a third {1 + 2 * prior.growth:g} times, and so on, "
            "so that the data decide how many it has."
        )
        arrow = "A variable’s first parent" if prior.growth else "An arrow"
        st.caption(
            f"{arrow} has prior odds {text.number(odds, 3)}, a belief of {text.number(odds / (1 + odds), 2)}."
            + further * bool(prior.growth)
        )
    with right:
        _beliefs()
    shell.messages("prior_options")


def belief_notes() -> None:
    """Say which beliefs the rules leave without effect."""
    analysis = state.current()
    if analysis.prior.beliefs and (notes := overruled_beliefs(analysis.data, analysis.prior, analysis.rules)):
        st.warning("  \n".join(map(text.plain, notes.values())), icon=":material/block:")


def _beliefs() -> None:
    beliefs = state.current().prior.beliefs

    def believe(arrow: Arrow) -> None:
        checked_arrows(state.current().data, [arrow])
        widgets.change_prior(beliefs={**beliefs, arrow: st.session_state["belief"]})

    st.markdown("**Beliefs in single arrows.** A belief is the probability that you give one arrow, before the data.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = editing.arrow_picker("belief_arrow")
        widgets.kept(st.number_input, "Belief", key="belief", default=0.9, format="%g", step=0.05, width=90)
        st.button("Set belief", on_click=shell.action(lambda: believe(chosen()), at="prior_options"))
    belief_notes()
    editing.arrow_list(
        "Beliefs",
        list(beliefs),
        key=f"beliefs_{hash(tuple(beliefs.values()))}",
        keep=lambda arrows: widgets.change_prior(beliefs={arrow: beliefs[arrow] for arrow in arrows}),
        describe=lambda arrow: f"{text.arrow(arrow)}: {text.number(beliefs.get(arrow, 0))}",
    )


def _field(widget: Any, label: str, name: str, **options: Any) -> None:
    widgets.bound(
        widget,
        label,
        key=f"prior_{name}",
        value=getattr(state.current().prior, name),
        change=lambda new: widgets.change_prior(**{name: new}),
        at="prior_options",
        **options,
    )
