"""Runs the app's server in this process."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from streamlit import net_util

import cgapp


def app_script() -> Path:
    """app.py: inside the package once installed, beside it in a checkout."""
    package = Path(cgapp.__file__).parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def stay_offline() -> None:
    """Stop Streamlit from asking the internet for this machine's address.

    It does so, with no option against it, whenever a page from another site tries to connect.
    """
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


def run_server(address: str, port: int, allowed_hosts: Sequence[str]) -> NoReturn:
    """Serve until interrupted, then end the process. Other options come from .streamlit/config.toml."""
    from streamlit.web.cli import main

    from cgapp.ui.visitor import workspaces

    stay_offline()
    storage = workspaces().storage  # from now on it deletes what has expired, whether or not anyone comes
    options = [f"--server.address={address}", f"--server.port={port}"]
    options += [f"--server.allowedHosts={host}" for host in allowed_hosts]
    # The command prints the addresses and opens the browser itself.
    options += ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
    main(["run", str(app_script()), *options], prog_name="cgapp", standalone_mode=False)
    if storage:
        storage.flush()
    os._exit(0)  # a normal exit would wait for the thread pool, and so for a visitor's sweep
