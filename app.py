"""The app's pages. Run it with `cgapp`, or with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from cgapp.ui import shell

PAGES = {
    "Data": "table",
    "Prior": "draw",
    "Constraints": "rule",
    "Networks": "account_tree",
    "Sensitivity": "tune",
    "Model": "query_stats",
    "Export": "download",
    "Lessons": "school",
}

shell.run(
    [
        st.Page(f"pages/{title.lower()}.py", title=title, icon=f":material/{icon}:")
        for title, icon in PAGES.items()
        if (Path(__file__).parent / f"pages/{title.lower()}.py").exists()
    ]
)
