"""A visitor without a browser: it speaks Streamlit's protocol, so that thirty fit on the machine that they test."""

import time

import pyarrow as pa
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_PATIENCE = 120
_ENDINGS = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)


class Client:
    """One tab, on an open WebSocket to the server at `url`. `received` is every byte that it has been sent."""

    def __init__(self, url, connection):
        self._url, self._connection = url, connection
        self._session = self._page = self._polled = ""
        self._pages, self._drawn = {}, {}
        self.received = bytearray()

    def go(self, title=""):
        """Open a page, or the first one. Like `enter`, it returns the seconds until the page is drawn."""
        self._page = self._pages[title] if title else ""
        return self._run()

    def enter(self, label, number):
        """Type a number into a box."""
        (box,) = (box for box in self._elements("number_input") if box.label == label)
        return self._run({"id": box.id, "double_value": number})

    def open_tab(self, label):
        """Choose among the page's tabs."""
        blocks = [delta.add_block for delta in self._drawn.values()]
        tabs = next(block for block in blocks if block.HasField("tab_container"))
        return self._run({"id": tabs.tab_container.id, "string_value": label})

    def upload(self, name, content):
        """Give a file to the page's first uploader."""
        self._send(file_urls_request={"request_id": "1", "file_names": [name], "session_id": self._session})
        (places,) = self._until(lambda message: message.HasField("file_urls_response")).file_urls_response.file_urls
        with requests.Session() as http:
            http.trust_env = False
            token = http.get(f"{self._url}/_stcore/health", timeout=_PATIENCE).cookies["_streamlit_xsrf"]
            options = {"files": {"file": (name, content)}, "headers": {"X-Xsrftoken": token}, "timeout": _PATIENCE}
            http.put(self._url + places.upload_url, **options).raise_for_status()
        file = {"name": name, "size": len(content), "file_id": places.file_id, "file_urls": places}
        state = {"uploaded_file_info": [file]}
        return self._run({"id": self._elements("file_uploader")[0].id, "file_uploader_state_value": state})

    @property
    def working(self):
        """Whether the page shows a running job."""
        return any("running_" in delta.add_block.id for delta in self._drawn.values())

    def wait(self, seconds=_PATIENCE):
        """Ask after a running job as the page does, until it ends or the time is up."""
        deadline = time.monotonic() + seconds
        while self.working and time.monotonic() < deadline:
            time.sleep(0.4)
            self._run(fragment_id=self._polled, is_auto_rerun=True)

    def tables(self):
        """The tables on the page."""
        return [pa.ipc.open_stream(table.arrow_data.data).read_pandas() for table in self._elements("dataframe")]

    def _elements(self, kind):
        elements = (delta.new_element for delta in self._drawn.values())
        return [getattr(element, kind) for element in elements if element.HasField(kind)]

    def _run(self, *widgets, **options):
        start = time.perf_counter()
        self._send(rerun_script={"page_script_hash": self._page, "widget_states": {"widgets": widgets}, **options})
        self._until(lambda message: message.HasField("script_finished") and message.script_finished in _ENDINGS)
        return time.perf_counter() - start

    def _send(self, **message):
        self._connection.send(BackMsg(**message).SerializeToString())

    def _until(self, is_last):
        while True:
            content = self._connection.recv(_PATIENCE)
            self.received += content
            message = ForwardMsg.FromString(content)
            if message.HasField("new_session"):
                self._session = message.new_session.initialize.session_id
            elif message.HasField("navigation"):  # opens every run of a whole page
                self._drawn = {}
                self._pages = {page.page_name: page.page_script_hash for page in message.navigation.app_pages}
            elif message.HasField("auto_rerun"):
                self._polled = message.auto_rerun.fragment_id
            elif message.HasField("delta"):
                self._drawn[tuple(message.metadata.delta_path)] = message.delta
            if is_last(message):
                return message
