"""Tables for the search benchmarks. They come from the folder of public data beside the checkout."""

import runpy
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(path):
    if not (SHARED / path).exists():
        raise SystemExit(f"This benchmark reads ../shared/{path}, which is absent.")
    return SHARED / path


def simulate(discrete, continuous, rows, seed):
    """A table from a random network, with text for levels, and the network's arrows."""
    return runpy.run_path(shared("tools/simulate.py"))["simulate"](discrete, continuous, rows, seed)
