"""The Lessons page. A lesson keeps its settings in the address, and never touches the visitor's analysis."""

import streamlit as st

from cgapp.ui import widgets
from cgapp.ui.lessons import adjusting, equivalence, forms, optimum, parts, rats, recovery, skew, updating

LESSONS = {
    "rats": rats,
    "updating": updating,
    "equivalence": equivalence,
    "skew": skew,
    "optimum": optimum,
    "recovery": recovery,
    "forms": forms,
    "adjusting": adjusting,
}

# Large enough for the back of a classroom.
_STYLE = """<style>
.st-key-lesson :is([data-testid=stMarkdownContainer], [data-testid=stCaptionContainer]) p { font-size: 1.2rem; }
.st-key-lesson [data-testid=stCaptionContainer] p, .st-key-lesson button p { font-size: 1.05rem !important; }
.st-key-lesson [data-testid=stMetricValue] p { font-size: 1.9rem !important; }
.st-key-lesson h2 { padding-block: 0.2rem 0.6rem; }
@media (max-width: 1000px) { .st-key-lesson [data-testid=stColumn] { min-width: 100%; } }
</style>"""


def show_lessons() -> None:
    """The choice of lesson, and the one that the address names."""
    names = list(LESSONS)
    name = st.query_params.get("lesson", "")
    name = name if name in LESSONS else names[0]
    st.html(_STYLE)
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        widgets.bound(
            st.segmented_control,
            "Lesson",
            key="lesson_choice",
            value=name,
            change=_open,
            options=names,
            format_func=lambda each: f"{names.index(each) + 1} · {LESSONS[each].NAME}",
            required=True,
            wrap=True,
            label_visibility="collapsed",
        )
        tools = st.container(horizontal=True, width="content", gap="xsmall")
        tools.button(
            "Reset", icon=":material/restart_alt:", on_click=_open, args=[name], help="Back to this lesson's start."
        )
    with st.container(key="lesson"), parts.downloadable(tools, name):
        side, stage = st.columns([1, 2], gap="large")
        side.header(LESSONS[name].TITLE, anchor=False)
        LESSONS[name].show(side, stage)
    st.caption("The address in your browser holds this lesson and its settings: copy it to share them.")


def _open(name: str) -> None:
    st.query_params.from_dict({"lesson": name})
