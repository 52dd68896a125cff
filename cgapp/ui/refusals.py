"""Keeping tracebacks off the page, and saying why something was refused where the visitor is looking."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from cgapp.errors import InputError
from cgapp.ui import text
from cgapp.ui.scheduler import UNEXPECTED

_KEY = "refusal"
_GESTURE_SECONDS = 1.0


@dataclass
class _Refusal:
    message: str
    at: str
    made: float = field(default_factory=time.monotonic)
    drawn: bool = False  # in this run of the page
    is_recent: bool = True  # when this run began


@contextmanager
def guard() -> Iterator[None]:
    """Show a failure inside the block as a message, and carry on after the block."""
    try:
        yield
    except Exception as error:
        _show(in_words(error))


def action(function: Callable[..., object], *args: Any, at: str = "", **kwargs: Any) -> Callable[[], None]:
    """A widget callback whose failure is shown under the page's title, or by `messages(at)`."""

    def callback() -> None:
        if (earlier := st.session_state.get(_KEY)) and earlier.at == at:
            del st.session_state[_KEY]
        try:
            function(*args, **kwargs)
        except Exception as error:
            st.session_state[_KEY] = _Refusal(in_words(error), at)

    return callback


def messages(at: str = "") -> None:
    """Show, here, why the last `action` with this `at` was refused. If this is off the screen, page.js floats it."""
    refusal = st.session_state.get(_KEY)
    slot = st.empty()  # always there, so that what follows keeps its place and is not drawn anew
    if refusal and refusal.at == at and not refusal.drawn:
        with slot.container(key=f"alert_{int(refusal.made * 1000)}"):
            _show(refusal.message)
        refusal.drawn = True


def is_recent() -> bool:
    """Whether the gesture that caused this run was refused too. A click that leaves a box first submits the box."""
    refusal = st.session_state.get(_KEY)
    return refusal is not None and refusal.is_recent


def keep_for_next_run() -> None:
    """Before a run that the visitor did not ask for, which would take the message away while they read it."""
    if refusal := st.session_state.get(_KEY):
        refusal.drawn = False


@contextmanager
def page_run() -> Iterator[None]:
    """Around a page: a refusal lasts until the visitor's next gesture, and shows even if its place is not drawn."""
    if refusal := st.session_state.get(_KEY):
        refusal.is_recent = time.monotonic() - refusal.made < _GESTURE_SECONDS
        if refusal.drawn and not refusal.is_recent:
            del st.session_state[_KEY]
        refusal.drawn = False
    yield
    if refusal := st.session_state.get(_KEY):
        messages(refusal.at)


def in_words(error: Exception) -> str:
    """What the visitor is told. The details of an unexpected failure go to the log instead."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("A page failed", exc_info=error)
    return UNEXPECTED


def _show(message: str) -> None:
    st.error(text.plain(message), icon=":material/error:")
