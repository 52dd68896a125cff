"""Which workspace belongs to the browser tab that is being served.

The tab keeps its workspace's token in session storage, which outlives a refresh, and which no URL, other tab or
other site can reach. A cookie that holds no secret says that there may be such a token, so that only a returning
browser waits for the question to be asked.
"""

import threading
from functools import cache

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cgapp.ui.assets import asset
from cgapp.ui.workspaces import Limits, Workspace, Workspaces

_TOKEN, _SETTLED, _COMPONENT = "visitor_token", "visitor_settled", "visitor"
_CREATING = threading.Lock()


def workspaces() -> Workspaces:
    """The server's one store of workspaces."""
    with _CREATING:
        return _workspaces()


def workspace() -> Workspace:
    """This tab's workspace; a new one if it has none."""
    return _claim(st.session_state.get(_TOKEN, ""))


def recognise() -> bool:
    """Tie this session to the tab's workspace. False while the browser has yet to say which that is."""
    kept = (st.session_state.get(_COMPONENT) or {}).get("kept")
    if kept is not None and not st.session_state.get(_SETTLED):
        token = str(kept["token"])
        if token and not workspaces().knows(token):
            st.toast("Your earlier analysis is no longer on the server. If you saved it, upload the file.")
        _claim(token)
        st.session_state[_SETTLED] = True
    settled = st.session_state.get(_SETTLED, False)
    waiting = not settled and _TOKEN not in st.session_state and "cgapp_returning" in st.context.cookies
    st.components.v2.component("cgapp_visitor", js=asset("visitor.js"))(
        key=_COMPONENT,
        data={"token": None if waiting else workspace().token, "settled": settled},
        on_kept_change=lambda: None,
    )
    return not waiting


def take_upload(key: str) -> UploadedFile | None:
    """The file in the uploader with this key, for use once: Streamlit would keep it until the visitor left."""
    file, context = st.session_state.get(key), get_script_run_ctx()
    if file is not None and context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return file


def _claim(token: str) -> Workspace:
    context = get_script_run_ctx()
    session = context.session_id if context else ""
    space = workspaces().claim(token, session) or workspaces().create(session)
    st.session_state[_TOKEN] = space.token
    return space


@cache
def _workspaces() -> Workspaces:
    store = Workspaces(_is_connected, _release, Limits())
    threading.Thread(target=store.keep_tidy, name="cgapp-tidy", daemon=True).start()
    return store


def _is_connected(session: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session)


def _release(session: str) -> None:
    """Close a session that has no browser. Streamlit would hold its uploads until some later visitor left."""
    if runtime.exists():
        runtime.get_instance().clear_user_info_for_session(session)
