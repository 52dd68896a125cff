"""Saving the analysis, and taking its results to other programs."""

import streamlit as st

from cgapp.ui import shell

shell.page("Export", "Keep the whole analysis in one file, write it up, or take a network to another program.")

from cgapp.ui import widgets  # noqa: E402 - the title appears while the engine loads
from cgapp.ui.exchange import exporting, saving  # noqa: E402
from cgapp.ui.ranking import ranking  # noqa: E402

save, reopen, report = st.columns(3, border=True)
with shell.guard():
    # Its progress shows under the cards, but they need its result.
    ranking(stale="The ranked networks and the report need a new search. Saving and the other files are up to date.")
with save, shell.guard():
    st.markdown("**Save**")
    st.caption("One file with your table and every choice. It opens to the same result.")
    saving.save_button()
with reopen, shell.guard():
    st.markdown("**Open**")
    st.caption("A saved analysis takes the place of the one that is open now.")
    saving.open_control()
with report, shell.guard():
    st.markdown("**Report**")
    st.caption("One page to read offline, send or print. It holds no rows.")
    exporting.report()

PANELS = {"A network": exporting.network, "Tables": exporting.tables, "Python script": exporting.script}
chosen, pane = widgets.tabs(list(PANELS), key="export_tab")
with pane, shell.guard():
    PANELS[chosen]()
