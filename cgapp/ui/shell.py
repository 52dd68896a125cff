"""The frame around every page."""

import runpy
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cgapp.ui import compiling, recent, refusals, text, undoing, visitor
from cgapp.ui.assets import asset
from cgapp.ui.launch import stay_offline
from cgapp.ui.refusals import action as action
from cgapp.ui.refusals import guard as guard
from cgapp.ui.refusals import messages as messages

P = ParamSpec("P")
_FRAMED = ContextVar("framed", default=False)


def run(pages: Sequence[st.Page]) -> None:
    """Draw the frame, and inside it the page that the visitor has chosen."""
    stay_offline()
    st.set_page_config(page_icon=asset("logo.svg"), layout="wide")
    chosen = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{chosen.title} · cgapp")
    st.logo(asset("logo.svg"))
    with st.container(key="plumbing"):
        st.html(f"<style>{asset('shell.css')}</style>")
        recognised = visitor.recognise()
        st.components.v2.component("cgapp_page", js=asset("page.js"))(key="page", data={"lost": _lost_connection()})
        if st.session_state.pop("scroll", False):  # the comment makes each request a new element, which runs anew
            st.html(f"<script>{asset('to-top.js')} // {time.time()}</script>", unsafe_allow_javascript=True)
    if not recognised:
        return
    framed = _FRAMED.set(True)
    try:
        with refusals.page_run(), guard():
            chosen.run()
    finally:
        _FRAMED.reset(framed)
        compiling.start()


def page(title: str, lead: str = "", *, summary: bool = True) -> None:
    """Begin a page with its title, one sentence, and a reminder of what is being analysed."""
    if not _FRAMED.get():  # on a fresh server, Streamlit answers a deep link with the page alone
        context = get_script_run_ctx()
        assert context is not None
        runpy.run_path(context.main_script_path)
        st.stop()
    with st.container(key="heading", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", key="title_row"):
            st.title(title, anchor=False, width="content")
            if summary:
                st.caption(_summary(), width="content")
            undoing.buttons()
        if lead:
            st.markdown(lead)
        for notice in st.session_state.pop("notices", []):
            st.toast(notice, duration="long")
        undoing.notices()
        recent.offer()
        messages()


def drawing_and_words(widths: Sequence[int] = (7, 4), *, key: str = "") -> Sequence[DeltaGenerator]:
    """A wide column for a graph and a narrow one beside it, which goes below on a tablet."""
    return st.container(key=f"drawing_and_words{key}").columns(widths, gap="medium")


def fragment(function: Callable[P, None]) -> Callable[P, None]:
    """`st.fragment`, guarded: a fragment reruns outside the page's own guard."""

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        with guard():
            function(*args, **kwargs)

    return st.fragment(guarded)


def scroll_to_top() -> None:
    """From a callback: bring the top of the page into view."""
    st.session_state["scroll"] = True


def link(name: str, label: str, *, primary: bool = False) -> None:
    """A way on to another page, unless the same click left a box whose value was refused."""
    kind: Any = "primary" if primary else "secondary"
    if st.button(label, type=kind, icon=":material/arrow_forward:", icon_position="right") and not refusals.is_recent():
        st.session_state["followed_link"] = name
        st.switch_page(f"pages/{name}.py")


def came_by_link(name: str) -> bool:
    """Whether the visitor has just pressed a `link` to that page. True only once."""
    return st.session_state.pop("followed_link", "") == name


def _summary() -> str:
    from cgapp.ui import state  # pandas loads after the frame is on its way to the browser

    data = state.current().data
    return (
        f"**{text.plain(data.name)}** · {data.extent} · "
        f"{len(data.discrete)} discrete and {len(data.continuous)} continuous variables"
    )


def _lost_connection() -> str:
    kept = (
        "Your analysis is kept" if visitor.workspaces().storage else "Unless cgapp has stopped, your analysis is kept"
    )
    return (
        "This page has lost its connection to cgapp. If cgapp runs on this computer, start it again; otherwise check "
        f"that you can reach the computer that it runs on. {kept}, and the page reconnects by itself."
    )
