"""The frame around every page, and the guard that keeps tracebacks off it."""

import logging
import runpy
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cgapp.errors import InputError
from cgapp.ui import canvas, compiling, text, visitor
from cgapp.ui.assets import asset
from cgapp.ui.launch import stay_offline
from cgapp.ui.scheduler import UNEXPECTED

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
        canvas.load_library()
        if st.session_state.pop("scroll", False):  # the comment makes each request a new element, which runs anew
            st.html(f"<script>{asset('to-top.js')} // {time.time()}</script>", unsafe_allow_javascript=True)
    if not recognised:
        return
    framed = _FRAMED.set(True)
    try:
        with guard():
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
        with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
            st.title(title, anchor=False, width="content")
            if summary:
                st.caption(_summary(), width="content")
        if lead:
            st.markdown(lead)
        for notice in st.session_state.pop("notices", []):
            st.toast(notice, duration="long")
        messages()


def drawing_and_words(widths: Sequence[int] = (7, 4)) -> Sequence[DeltaGenerator]:
    """A wide column for a graph and a narrow one beside it, which goes below on a tablet."""
    return st.container(key="drawing_and_words").columns(widths, gap="medium")


@contextmanager
def guard() -> Iterator[None]:
    """Show a failure inside the block as a message, and carry on after the block."""
    try:
        yield
    except Exception as error:
        _show(_message(error))


def fragment(function: Callable[P, None]) -> Callable[P, None]:
    """`st.fragment`, guarded: a fragment reruns outside the page's own guard."""

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        with guard():
            function(*args, **kwargs)

    return st.fragment(guarded)


def action(function: Callable[..., object], *args: Any, at: str = "", **kwargs: Any) -> Callable[[], None]:
    """A widget callback whose failure is shown under the page's title, or by `messages(at)`."""

    def callback() -> None:
        try:
            function(*args, **kwargs)
        except Exception as error:
            st.session_state[f"refusal_{at}"] = _message(error)

    return callback


def messages(at: str = "") -> None:
    """Show, here, why the last `action` with this `at` was refused."""
    message = st.session_state.pop(f"refusal_{at}", None)
    slot = st.empty()  # always there, so that what follows keeps its place and is not drawn anew
    if message:
        with slot:
            _show(message)


def scroll_to_top() -> None:
    """From a callback: bring the top of the page into view."""
    st.session_state["scroll"] = True


def link(name: str, label: str, *, primary: bool = False) -> None:
    """A way on to another page."""
    kind: Any = "primary" if primary else "secondary"
    if st.button(label, type=kind, icon=":material/arrow_forward:", icon_position="right"):
        st.switch_page(f"pages/{name}.py")


def _summary() -> str:
    from cgapp.ui import state  # pandas loads after the frame is on its way to the browser

    data = state.current().data
    return (
        f"**{text.plain(data.name)}** · {text.count(data.rows, 'row')} · "
        f"{len(data.discrete)} discrete and {len(data.continuous)} continuous variables"
    )


def _message(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("A page failed", exc_info=error)
    return UNEXPECTED


def _show(message: str) -> None:
    st.error(text.plain(message), icon=":material/error:")
