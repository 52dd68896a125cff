"""Each feature through the page, the library and the command, on a small, a wide and a tall table, with peak memory.

Run with `python -m benchmarks.everything`; `--help` says how to run a part. The page needs Chromium. There, a click is
timed until the page is at rest with any job left running; the job, if one starts, is timed on a line of its own.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
from playwright.sync_api import TimeoutError as StillWorking
from pyarrow import csv

from benchmarks.harness import Gauge, browser, command, row, server, since_gesture
from cgapp.data import examples
from tests.browser.driving import settle

TABLES = {"small": (3, 5, 200), "wide": (120, 180, 5_000), "tall": (8, 12, 1_000_000)}
PAGES = ("Networks", "Data", "Prior", "Constraints", "Effect", "Model", "Export", "Sensitivity", "Lessons")
SWEEP = ("--quiet", "--sweep", "1,10,100")


def written(table, options, folder, fraction=1.0):
    discrete, continuous, rows = TABLES[table]
    scale = options.scale
    shape = (discrete * scale, continuous * scale, rows) if table == "wide" else (discrete, continuous, rows)
    shape = (*shape[:2], rows * scale * fraction) if table == "tall" else shape
    frame = examples.simulate(*map(round, shape), seed=options.seed)[0]
    path = Path(folder, f"{frame.shape[1]} columns, {len(frame):,} rows.csv")
    csv.write_csv(pa.Table.from_pandas(frame), path, csv.WriteOptions(quoting_style="none"))
    return path


def through_library(path, table, options):
    subprocess.run([sys.executable, "-m", "benchmarks.features", path, table], check=True)


def through_command(path, table, options):
    saved, wide = path.with_suffix(".cgapp"), table == "wide"
    run = command("learn", path, "--quiet", "--output", saved)
    row("file to ranking, and save", run.seconds, most=60 if wide else None, megabytes=run.megabytes)
    if wide:  # each of the others is several more such searches; the library's lines show them
        row("file to ranking: peak memory", run.megabytes, "MB", most=2000)
        return
    further = ("--probabilities", "--bootstrap", 2, "--cross-validate", 2)
    run = command("learn", saved, "--quiet", "--json", *further)
    row("saved file to probabilities, bootstrap, validation", run.seconds, megabytes=run.megabytes)
    run = command("learn", path, *SWEEP)
    row("file to a sweep of 3 sizes", run.seconds, most=30 if table == "tall" else None, megabytes=run.megabytes)
    if table == "tall":
        tenth = command("learn", written(table, options, path.parent, 0.1), *SWEEP)
        row("the same against a tenth of the rows: time", run.seconds / tenth.seconds, "×", most=12)
        row("the same against a tenth of the rows: memory", run.megabytes / tenth.megabytes, "×", most=12)


def through_page(path, table, options):
    with server() as (url, process), browser() as new_tab:
        tab = new_tab()

        def click(name, target, patience=options.patience):
            before = sum(process.cpu_times()[:2])
            with Gauge(process) as gauge:
                target.click()
                seconds = since_gesture(tab, jobs=False)
            name += f" (server CPU {sum(process.cpu_times()[:2]) - before:.2f} s)"
            running = tab.locator("[class*=st-key-running_]")
            starts_work = running.count() > 0
            row(name, seconds, most=None if starts_work else 0.5, megabytes=gauge.megabytes)
            if starts_work:
                with Gauge(process) as gauge:
                    try:
                        seconds, name = since_gesture(tab, timeout=patience), "    its job"
                    except StillWorking:
                        seconds, name = seconds + patience, "    its job, cancelled after"
                        running.get_by_role("button").evaluate_all("buttons => buttons.forEach(b => b.click())")
                        settle(tab)
                row(name, seconds, megabytes=gauge.megabytes)

        def link(title):
            return tab.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True)

        tab.goto(url)
        for title in (*PAGES, "Data"):  # on the rats, so that loading the program is not charged to the table
            link(title).click()
            tab.wait_for_function("title => document.title.startsWith(title)", arg=title)
            settle(tab)
        with Gauge(process) as gauge:
            tab.locator("input[type=file]").first.set_input_files(path)
            tab.get_by_role("heading", name=path.name).wait_for(timeout=60_000)
            seconds = since_gesture(tab, jobs=False)
        row("upload", seconds, megabytes=gauge.megabytes)
        settle(tab)
        for title in PAGES:
            click(title, link(title), 170 if title == "Networks" else options.patience)
            for name in tab.get_by_role("tab").all_inner_texts()[1:]:
                click(f"{title}: {name}", tab.get_by_role("tab", name=name, exact=True).first)


INTERFACES = {"page": through_page, "library": through_library, "command": through_command}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--interface", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--seed", type=int, default=41, help="another seed gives tables that nobody has tuned to")
    parser.add_argument("--scale", type=float, default=1.0, help="shrinks the wide and tall tables, for a quick check")
    parser.add_argument("--patience", type=float, default=3.0, help="seconds before a page's job is cancelled")
    options = parser.parse_args()
    command("compile")
    for table in options.table:
        with tempfile.TemporaryDirectory() as folder:
            path = written(table, options, folder)
            for interface in options.interface:
                print(f"\n{table} ({path.stem}) through the {interface}", flush=True)
                INTERFACES[interface](path, table, options)


if __name__ == "__main__":
    main()
