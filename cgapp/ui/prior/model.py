"""The choice between the default model, the additive one and Bøttcher's."""

import streamlit as st

from cgapp.ui import shell, state, widgets
from cgapp.words.forms import MODELS

_LABELS = {"either": "Default", "additive": "Additive", "separate": "Bøttcher’s"}


def control() -> None:
    """A row of buttons, and what the chosen model does. With one type of variable all models are the same."""
    data, regression = state.current().data, str(state.current().prior.regression)
    if not (data.discrete and data.continuous):
        return
    with st.container(gap="xsmall"):
        widgets.bound(
            st.segmented_control,
            "Model",
            key="prior_regression",
            value=regression,
            change=lambda new: widgets.change_prior(regression=new),
            at="prior_model",
            options=list(_LABELS),
            format_func=_LABELS.get,
            required=True,
        )
        shell.messages("prior_model")
        st.caption(MODELS[regression].meaning)
