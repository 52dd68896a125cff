"""The networks that explain the table best, and how sure each arrow is."""

import streamlit as st

from cgapp.ui import shell, widgets
from cgapp.ui.constraints.allowed import unexaminable
from cgapp.ui.networks import gallery, leading, links, searching
from cgapp.ui.ranking import ranking

shell.page("Networks")

outcome = ranking()
with st.container():
    if outcome:
        leading.show(outcome.value)
    unexaminable(key="networks_binning")

if outcome is None:  # the settings may be what stands in the way
    searching.settings()
    st.stop()

chosen, pane = widgets.tabs(["Gallery", "Table", "Arrow probabilities", "Bootstrap", "Search"], key="networks_tab")
with pane, shell.guard():
    if chosen == "Gallery":
        gallery.gallery(outcome.value)
    elif chosen == "Table":
        gallery.table(outcome.value)
    elif chosen == "Arrow probabilities":
        links.probabilities()
    elif chosen == "Bootstrap":
        links.stability()
    else:
        searching.settings()
        searching.trace(outcome.value)
