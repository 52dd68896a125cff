"""Getting the file of a download button to the browser.

This stands in for Streamlit's own handler. That one's file is deleted after any two runs of anyone's page, its
address is a hash of the content, and it does not say why a file could not be made.
"""

import asyncio
import secrets
from typing import Any

from streamlit import runtime
from streamlit.proto.ForwardMsg_pb2 import BackendOperationResponse, DeferredFileResponsePayload
from streamlit.runtime.backend_operation_handler import DeferredFileHandler
from streamlit.runtime.download_data_util import convert_data_to_bytes_and_infer_mime
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryFile

from cgapp.errors import InputError
from cgapp.ui.refusals import in_words

_SECONDS_TO_FETCH = 60


def deliver_downloads() -> None:
    """From now on, for all visitors."""
    DeferredFileHandler.handle = _handle  # type: ignore[method-assign]


async def _handle(self: DeferredFileHandler, request: Any, session_id: str) -> BackendOperationResponse:
    """Make the file of the button that was clicked, and answer with the random address at which it waits."""
    manager: Any = runtime.get_instance().media_file_mgr
    try:
        file = await asyncio.to_thread(_made, manager._deferred_callables.get(request.deferred_file.file_id))
    except Exception as error:
        return BackendOperationResponse(request_id=request.request_id, error_msg=in_words(error))
    storage, address = manager._storage, secrets.token_hex(28)
    storage._files_by_id[address] = file
    asyncio.get_running_loop().call_later(_SECONDS_TO_FETCH, storage.delete_file, address)
    payload = DeferredFileResponsePayload(url=storage.get_url(address))
    return BackendOperationResponse(request_id=request.request_id, deferred_file=payload)


def _made(button: dict[str, Any] | None) -> MemoryFile:
    if button is None:
        raise InputError("The page was changing. Click again.")
    content, mime = convert_data_to_bytes_and_infer_mime(button["callable"](), TypeError("A file is text or bytes."))
    return MemoryFile(content, button["mimetype"] or mime, MediaFileKind.DOWNLOADABLE, button["filename"])
