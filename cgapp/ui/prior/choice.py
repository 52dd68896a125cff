"""Why the table's own sizes are what they are."""

import altair as alt
import streamlit as st

from cgapp.drawing.size_charts import flags, lines, value_axis
from cgapp.ui import charts, jobs, state
from cgapp.words import number

_DEPTH = 40


def show() -> None:
    """The evidence for each size, for the categories and for the measurements, with the chosen ones marked."""
    from cgapp.search import chosen_sizes, evidence_for_sizes

    data = state.current().data
    found = jobs.value("size_evidence", (), lambda job: (evidence_for_sizes(data, progress=job), chosen_sizes(data)))
    if found is None:
        return
    evidence, chosen = found
    evidence = evidence.dropna(axis="columns")
    frame = evidence.rename(columns={"size": "iss"}).melt("iss", var_name="series")
    marks = {f"{kind}: {number(size)}": size for kind, size in chosen._asdict().items() if kind in evidence}
    span = (frame.iss.min(), frame.iss.max())
    y = value_axis("Log evidence, from its highest", scale={"domain": [-_DEPTH, 2], "nice": False})
    left, right = st.columns([3, 2], gap="large")
    with left:
        chart = alt.layer(lines(frame, span, y, point=True), *flags(marks, span), height=280)
        charts.show(chart, name="evidence for sizes", frame=evidence, alt="The evidence for each imaginary sample size")
    with right:
        st.markdown(
            "Each curve shows how probable **your table** is under each size, and the size is taken from its top. "
            "Closely related measurements call for a small one; weak relations and even categories for a large one."
        )
        st.caption(
            "The size stops short of the top where it would fit some one variable badly, and at a tenth of your rows. "
            "Your prior network and constraints have no part in the choice. The method is Steck’s (2008)."
        )
