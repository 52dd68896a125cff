"""The first minute: the first page, the first result of a new installation, a changed setting, and the command.

Run with `python -m benchmarks.startup`. It needs Chromium. A new installation is an empty folder of compiled kernels.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import browser, command, row, server, since_gesture
from cgapp.data import examples
from tests.browser.driving import settle


def first_result(tab, label, most, **environment):
    """From the start of the process, as a visitor who goes straight from the first page to the networks."""
    start = time.perf_counter()
    with server(**environment) as (url, _):
        tab.goto(url)
        tab.get_by_role("heading", name="Data", level=1).wait_for()
        row(f"{label}: first page appears", time.perf_counter() - start, most=3)
        settle(tab, jobs=False)
        row(f"{label}: first page complete", time.perf_counter() - start - 0.25)  # less the wait for quiet
        tab.get_by_test_id("stTopNavLink").filter(has_text="Networks", visible=True).click()
        tab.get_by_text("This ranking is proven").wait_for()
        row(f"{label}: first result", time.perf_counter() - start, most=most)
        if not environment:
            changed_setting(tab)
        tab.close()  # or it would reconnect to the next server, and be its first visitor


def changed_setting(tab):
    settle(tab)
    box, times = tab.get_by_label("Exact size", exact=True), []
    for size in range(20, 220, 20):
        box.fill(str(size))
        box.press("Enter")
        times.append(since_gesture(tab))
    row("a changed setting on the rats, median of 10", statistics.median(times), most=0.5)
    row("a changed setting on the rats, slowest", max(times), most=0.5)


def main():
    command("compile")
    with tempfile.TemporaryDirectory() as folder:
        examples.rats().to_csv(rats := Path(folder, "rats.csv"), index=False)
        runs = [command("learn", rats, "--quiet") for _ in range(5)]
        seconds = statistics.median(run.seconds for run in runs)
        row("cgapp learn on the rats, median of 5", seconds, most=2, megabytes=runs[0].megabytes)
        check = "import sys, cgapp; cgapp.learn, cgapp.fit, cgapp.sensitivity; sys.exit('streamlit' in sys.modules)"
        row(
            "imports of Streamlit by the library",
            subprocess.run([sys.executable, "-c", check]).returncode,
            "  ",
            most=0,
        )
        with browser() as new_tab:
            first_result(new_tab(), "kernels cached", None)
            first_result(new_tab(), "new installation", 20, NUMBA_CACHE_DIR=str(Path(folder, "kernels")))


if __name__ == "__main__":
    main()
