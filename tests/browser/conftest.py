"""One server and one Chromium for all browser tests; each test is a new visitor."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.browser.driving import assert_no_failure, settle

ROOT = Path(__file__).parents[2]
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the first is the quickest


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The browser tests need Chromium: {reason}")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, (*BROWSERS, playwright.chromium.executable_path))), None)
        if path is None:
            unavailable("install it, or run `playwright install chromium`.")
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """The app's address. CGAPP_URL names a server that is already running."""
    if "CGAPP_URL" in os.environ:
        yield os.environ["CGAPP_URL"]
        return
    with serving(free_port(), tmp_path_factory.mktemp("server")) as (url, _):
        yield url


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(port, folder, **environment):
    """A server that keeps its log and its analyses in `folder`: its address and its process. It ends by a kill."""
    url, log = f"http://127.0.0.1:{port}", folder / "log"
    command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}", "--server.headless=true"]
    options = {"cwd": ROOT, "env": os.environ | {"CGAPP_STORE": str(folder / "store")} | environment}
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            wait_until_healthy(url, process, log)
            yield url, process
        finally:
            process.kill()
            print(log.read_text())


def wait_until_healthy(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.1)
    pytest.fail(f"The server did not start:\n{log.read_text()}")


@pytest.fixture
def visit(browser, server):
    """Opens the app as a new visitor. The test fails if a page asks an outside address or ends on a failure."""
    contexts, outside = [], []

    def note(url):
        if urlsplit(url).scheme not in ("data", "blob", "file") and urlsplit(url).netloc != urlsplit(server).netloc:
            outside.append(url)

    def open_page(path="", *, dark=False, width=1366, height=768):
        scheme = "dark" if dark else "light"
        context = browser.new_context(viewport={"width": width, "height": height}, color_scheme=scheme)
        contexts.append(context)
        context.on("request", lambda request: note(request.url))
        page = context.new_page()
        page.on("websocket", lambda connection: note(connection.url))
        page.goto(f"{server}/{path.lstrip('/')}")
        page.get_by_role("heading", level=1).first.wait_for()
        settle(page)
        return page

    yield open_page
    try:
        assert not outside, f"The page contacted outside addresses: {outside}"
        for page in (page for context in contexts for page in context.pages):
            assert_no_failure(page)
    finally:
        for context in contexts:
            context.close()


@pytest.fixture
def app(visit):
    """A new visitor on the first page."""
    return visit()
