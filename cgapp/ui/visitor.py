"""Which workspace belongs to the browser tab that is being served.

The tab keeps its workspace's token in session storage, which outlives a refresh, and which no URL, other tab or
other site can reach. The browser keeps the token of its stored analyses in local storage. A cookie that holds no
secret says that there may be such tokens, so that only a returning browser waits for the question to be asked.
"""

import atexit
import threading
from functools import cache
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cgapp.errors import InputError
from cgapp.ui import text
from cgapp.ui.assets import asset
from cgapp.ui.history import History, new_key
from cgapp.ui.storage import Storage, configured_folder
from cgapp.ui.workspace import Workspace
from cgapp.ui.workspaces import Limits, Workspaces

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
    # A page that reconnects repeats its last answer, which is out of date; only one to this session's question counts.
    question = st.session_state.setdefault("visitor_question", new_key())
    kept = (st.session_state.get(_COMPONENT) or {}).get("kept") or {}
    if kept.get("question") == question and not st.session_state.get(_SETTLED):
        st.session_state[_SETTLED] = True
        _welcome_back(kept)
    data = {"question": question, "settled": st.session_state.get(_SETTLED, False)}
    waiting = not data["settled"] and _TOKEN not in st.session_state and "cgapp_returning" in st.context.cookies
    if not waiting:
        space = workspace()
        data |= {"token": space.token, "browser": space.browser, "analysis": space.stored_as.get(space.key, "")}
    component = st.components.v2.component("cgapp_visitor", js=asset("visitor.js"))
    component(key=_COMPONENT, data=data, on_kept_change=lambda: None)
    return not waiting


def _welcome_back(kept: dict[str, Any]) -> None:
    """Find the tab's workspace or, after a restart or a long absence, open its analysis from disk."""
    token, browser, name = (str(kept.get(key) or "") for key in ("token", "browser", "analysis"))
    space = _claim(token)
    if len(browser) >= len(space.browser):  # a shorter one is not ours, and could be guessed
        space.browser = browser
    if name and space.history is None:
        try:
            workspaces().move(space, History.starting(workspaces().reopened(space, name)))
        except InputError as error:
            space.warn(f"**The analysis that this tab had open could not be brought back.** {text.plain(error)}")


def take_upload(key: str) -> UploadedFile | None:
    """The file in the uploader with this key, for use once: Streamlit would keep it until the visitor left."""
    file, context = st.session_state.get(key), get_script_run_ctx()
    if not isinstance(file, UploadedFile):  # a page that is slow to empty the uploader reports the taken file again
        return None
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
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
    limits, folder, storage = Limits(), configured_folder(), None
    if folder:
        storage = Storage(folder, limits.keep_stored_for, limits.disk_bytes)
        threading.Thread(target=storage.keep_writing, name="cgapp-storage", daemon=True).start()
        atexit.register(storage.flush)
    store = Workspaces(_is_connected, _release, limits, storage)
    threading.Thread(target=store.keep_tidy, name="cgapp-tidy", daemon=True).start()
    return store


def _is_connected(session: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session)


def _release(session: str) -> None:
    """Close a session that has no browser. Streamlit would hold its uploads until some later visitor left."""
    if runtime.exists():
        runtime.get_instance().clear_user_info_for_session(session)
