"""One arrow in words, for a page that has not fitted the network."""

import streamlit as st

from cgapp.data import Dataset
from cgapp.graph import Arrow, Arrows
from cgapp.model import describe_arrow, fit
from cgapp.prior import Prior
from cgapp.ui import jobs, text


def show_arrow(data: Dataset, arrows: Arrows, prior: Prior, arrow: Arrow) -> None:
    """The arrow's sign, size and interval. They depend on its child's family alone."""
    family = tuple(other for other in arrows if other[1] == arrow[1])
    effect = jobs.value("arrow", (family, prior, arrow), lambda job: describe_arrow(fit(data, family, prior), *arrow))
    if effect:
        st.markdown(text.plain(effect.text))
