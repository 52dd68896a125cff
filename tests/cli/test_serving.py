"""Every connection here goes to 127.0.0.1; other names appear only in the Host header."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest

from cgapp.cli import main
from cgapp.cli.serving import shared_addresses
from cgapp.ui.launch import stay_offline

ACCEPTED, REFUSED = 101, 403


@contextmanager
def started(*options, folder):
    """The server's process, its port, and what it printed."""
    command = [sys.executable, "-m", "cgapp", "--no-browser", *options]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                printed += process.stdout.readline() or pytest.fail(f"The server ended after: {printed}")
            yield process, int(re.search(r"http://localhost:(\d+)", printed)[1]), printed
        finally:
            process.kill()


def handshake(port, host):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    headers = {"Host": f"{host}:{port}", "Origin": f"http://{host}:{port}", "Upgrade": "websocket"}
    headers |= {"Connection": "Upgrade", "Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Version": "13"}
    try:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_by_default_it_listens_on_loopback_and_answers_to_its_own_names_only(tmp_path):
    with started(folder=tmp_path) as (process, port, printed):
        listening = [one.laddr for one in psutil.Process(process.pid).net_connections() if one.status == "LISTEN"]
        assert listening == [("127.0.0.1", port)]
        assert "Others" not in printed
        answers = [handshake(port, host) for host in ("localhost", "127.0.0.1", "rebound.example")]
        assert answers == [ACCEPTED, ACCEPTED, REFUSED]
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_with_host_it_prints_addresses_that_the_allow_list_accepts(tmp_path):
    with started("--host", "--allow-host", "class.example", folder=tmp_path) as (_, port, printed):
        addresses = re.findall(rf"can open http://(.*):{port}", printed)
        assert addresses == shared_addresses("0.0.0.0")
        assert {handshake(port, host) for host in [*addresses, "class.example", "localhost"]} == {ACCEPTED}
        assert handshake(port, "rebound.example") == REFUSED


def test_shared_addresses_are_those_of_running_interfaces(monkeypatch):
    interfaces = {"lo": "127.0.0.1", "wifi": "192.0.2.7", "down": "192.0.2.8", "unplugged": "169.254.0.9"}
    entries = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in interfaces.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "down") for name in entries}
    )
    assert shared_addresses("0.0.0.0") == ["192.0.2.7"]
    assert shared_addresses("teacher.example") == ["teacher.example"]
    assert shared_addresses("127.0.0.1") == []


def test_a_port_in_use_gives_a_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(taken.getsockname()[1])]) == 2
    assert "Give --port a free port" in capsys.readouterr().err


def test_a_foreign_origin_is_refused_without_a_look_at_the_internet(monkeypatch):
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    monkeypatch.setattr("requests.get", lambda *_, **__: pytest.fail("asked the internet"))
    monkeypatch.setattr("socket.socket", lambda *_, **__: pytest.fail("opened a socket"))
    stay_offline()
    assert not is_url_from_allowed_origins("http://elsewhere.example")
