"""`cgapp`: choose the address, start the server, say where it is and open the browser."""

import ipaddress
import socket
import threading
import time
import webbrowser
from collections.abc import Iterable, Sequence

from cgapp.errors import InputError

LOOPBACK = "127.0.0.1"
_OWN_NAMES = ("localhost", LOOPBACK, "::1")
_EVERYWHERE = ("0.0.0.0", "::")
_USUAL_PORTS = range(8501, 8601)


def serve(host: str, port: int | None, also_allowed: Sequence[str], *, open_browser: bool) -> None:
    """Serve on `host` until interrupted. With `port=None`, take the first free one from 8501."""
    port = _free_port(host, _USUAL_PORTS if port is None else [port])
    shared = shared_addresses(host)
    machine = socket.gethostname()
    named = [machine, f"{machine.split('.')[0]}.local"] if shared else []
    own = "localhost" if host in (*_EVERYWHERE, "localhost", LOOPBACK) else host
    lines = [f"cgapp is running at {_url(own, port)}"]
    if shared:
        lines += [f"Others on your network can open {_url(address, port)}" for address in shared]
        lines.append("There is no log-in: anyone who can reach this machine can use the app, each with their own data.")
    elif host in _EVERYWHERE:
        lines.append("This machine is on no network, so nobody else can open it.")
    lines += [f"It also answers to the name {name}" for name in also_allowed] + ["Press Ctrl-C to stop."]

    def announce() -> None:
        while not _listening({"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host), port):
            time.sleep(0.05)
        print(*lines, sep="\n", flush=True)
        if open_browser:
            webbrowser.open(_url(own, port))

    from cgapp.ui.launch import run_server

    threading.Thread(target=announce, daemon=True).start()
    run_server(host, port, [*_OWN_NAMES, own, *shared, *named, *also_allowed])


def shared_addresses(host: str) -> list[str]:
    """Where other machines reach a server that listens on `host`, from the network interfaces alone."""
    if host not in _EVERYWHERE:
        return [] if host in _OWN_NAMES or host.startswith("127.") else [host]
    import psutil

    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family in (socket.AF_INET, _family(host))
    ]
    return [str(address) for address in found if not (address.is_loopback or address.is_link_local)]


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _free_port(host: str, ports: Iterable[int]) -> int:
    for port in ports:
        try:
            socket.create_server((host, port), family=_family(host)).close()
        except (OSError, OverflowError) as error:
            problem = str(getattr(error, "strerror", error)).split(" (while")[0]
        else:
            return port
    raise InputError(
        f"Cannot listen on {host}, port {port}: {problem}. "
        "Give --port a free port, and --host an address of this machine."
    )


def _listening(host: str, port: int) -> bool:
    with socket.socket(_family(host)) as probe:
        return probe.connect_ex((host, port)) == 0
