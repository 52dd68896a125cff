"""Sweeps and the rest of the sensitivity analysis in the library, and each lesson's controls in the browser.

Run with `python -m benchmarks.sweeps [SEED]`.
"""

import sys
import time

import cgapp
from benchmarks.harness import Gauge, browser, row, server, since_gesture
from cgapp.analysis import prior_networks
from cgapp.data import examples
from cgapp.search import warm_up
from cgapp.ui.examples import rat_analysis
from cgapp.ui.lessons import LESSONS
from tests.browser.driving import settle


def timed_sweep(data, *choices):
    """The gauge of a whole 25-point sweep with its tables, and the seconds until its first point."""
    arrivals, start = [], time.perf_counter()
    with Gauge() as gauge:
        sweep = cgapp.sensitivity(data, *choices, on_partial=lambda _: arrivals.append(time.perf_counter()))
        assert len(sweep.summary) == 25 and sweep.links.probability.notna().all() and sweep.verdict
    return gauge, arrivals[0] - start


def library(seed):
    warm_up()
    print("The rats")
    runs = [rat_analysis() for _ in range(5)]  # a new table each time, so that no score is remembered
    seconds = sorted(timed_sweep(rats.data, rats.prior, rats.rules)[0].seconds for rats in runs)
    row("25 sizes with arrow probabilities, median of 5", seconds[2], most=0.3)

    print("8 discrete + 12 continuous variables × 5,000 rows")
    data = cgapp.load(examples.simulate(8, 12, 5000, seed)[0])
    gauge, first = timed_sweep(data)
    row("25 sizes with arrow probabilities", gauge.seconds, most=10)
    row("its first point", first)
    row("its peak memory", gauge.megabytes, "MB", most=2000)
    best = cgapp.learn(data, top=1).networks[0].arrows
    tasks = {
        "optimal size": lambda: cgapp.optimal_iss(data),
        "3 prior networks × 2 sizes": lambda: cgapp.compare_priors(data, prior_networks(data), iss=[2, 100]),
        "Bayes factors of one arrow at 25 sizes": lambda: cgapp.explain_arrow(data, best, *best[0]),
        "bootstrap of 100 resamples": lambda: cgapp.bootstrap(data),
    }
    for name, task in tasks.items():
        with Gauge() as gauge:
            task()
        row(name, gauge.seconds, megabytes=gauge.megabytes)


def control_times(tab):
    """Seconds for each click along each control of the open lesson."""
    lesson = tab.locator(".st-key-lesson")
    for slider in lesson.get_by_test_id("stSlider").all():
        for share in (0.95, 0.05, 0.6):
            box = slider.bounding_box()
            tab.mouse.click(box["x"] + share * box["width"], slider.get_by_role("slider").bounding_box()["y"] + 1)
            yield since_gesture(tab)
    for group in reversed(range(lesson.get_by_test_id("stButtonGroup").count())):  # the first can hide the second
        buttons = lesson.get_by_test_id("stButtonGroup").nth(group).locator("button")
        for place in range(1, buttons.count()):
            buttons.nth(place).click()
            yield since_gesture(tab)


def lessons():
    print("Lessons: from a click to the page at rest, slowest of each lesson's controls")
    with server() as (url, _), browser() as new_tab:
        tab = new_tab()
        tab.goto(f"{url}/sensitivity")  # as in use, the kernels are loaded before a control is touched
        tab.get_by_text("Verdict on each link").wait_for()
        for name in sorted([*LESSONS, "rats&step=6", "equivalence&part=count"]):
            tab.goto(f"{url}/lessons?lesson={name}")
            tab.locator(".st-key-lesson_takeaway").wait_for()
            settle(tab)
            times = sorted(control_times(tab))
            row(f"{name} ({len(times)} clicks, median {times[len(times) // 2]:.2f} s)", times[-1], most=0.3)


if __name__ == "__main__":
    library(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
    lessons()
