"""What the whole-product benchmarks share: a server, a browser with a stopwatch, and a gauge of memory."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

import psutil

from tests.browser.driving import settle

COMMAND = [sys.executable, "-m", "cgapp"]

# Notes the moment of each gesture inside the page, so that the driver's own delays are not counted.
_STOPWATCH = """for (const kind of ["click", "keydown", "change"])
    addEventListener(kind, () => window.gestureAt = performance.now(), true)"""


@contextmanager
def server(**environment):
    """A new `cgapp` on a free loopback port: its address and its process."""
    command, variables = [*COMMAND, "--no-browser"], os.environ | {"STREAMLIT_LOGGER_LEVEL": "error"} | environment
    with (
        TemporaryDirectory() as store,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables | {"CGAPP_STORE": store}) as process,
    ):
        try:
            port = re.search(r":(\d+)", process.stdout.readline())[1]
            yield f"http://127.0.0.1:{port}", psutil.Process(process.pid)
        finally:
            process.kill()


@contextmanager
def browser():
    """A function that gives an empty tab of a new visitor."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-headless-shell")

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program) as chromium,
    ):

        def new_tab():
            tab = chromium.new_page(viewport={"width": 1366, "height": 768})
            tab.set_default_timeout(180_000)
            tab.add_init_script(_STOPWATCH)
            return tab

        yield new_tab


def since_gesture(tab, **waiting):
    """Seconds from the last click or key to the moment that the page came to rest."""
    settle(tab, **waiting)
    return max(0.0, tab.evaluate("window.quietSince - window.gestureAt")) / 1000


class Gauge:
    """The `seconds` that a block takes, and the most resident memory of a process meanwhile, in `megabytes`."""

    def __init__(self, process=None):
        self._process, self._done = process or psutil.Process(), threading.Event()
        self.seconds = self.megabytes = 0.0

    def __enter__(self):
        self._watcher, self._start = threading.Thread(target=self._watch), time.perf_counter()
        self._watcher.start()
        return self

    def __exit__(self, *_):
        self.seconds = time.perf_counter() - self._start
        self._done.set()
        self._watcher.join()

    def _watch(self):
        with suppress(psutil.NoSuchProcess):
            while True:
                self.megabytes = max(self.megabytes, self._process.memory_info().rss / 1e6)
                if self._done.wait(0.02):
                    return


def command(*arguments):
    """The gauge of one run of `cgapp`."""
    process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    with Gauge(process) as gauge:
        if process.wait():
            raise SystemExit(f"cgapp {' '.join(map(str, arguments))} failed")
    return gauge


def row(name, value, unit="s", *, most=None, megabytes=None):
    """Print one line of results; `most` is the target."""
    memory = "" if megabytes is None else f"{megabytes:,.0f} MB"
    verdict = "" if most is None else f"{'met' if value <= most else 'MISSED'}: {most:,.4g} {unit}"
    print(f"  {name:<56}{value:>9,.{2 if unit in 's×' else 0}f} {unit:<3}{memory:>9}  {verdict}".rstrip(), flush=True)
