"""The app's pages. Run it with `cgapp`, or with `streamlit run app.py`."""

import streamlit as st

from cgapp.ui import shell

PAGES = {
    "Data": "table",
    "Prior": "draw",
    "Constraints": "rule",
    "Networks": "account_tree",
    "Effect": "trending_up",
    "Sensitivity": "tune",
    "Model": "query_stats",
    "Export": "download",
    "Lessons": "school",
}

shell.run([st.Page(f"pages/{name.lower()}.py", title=name, icon=f":material/{icon}:") for name, icon in PAGES.items()])
