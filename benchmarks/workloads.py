"""Tables for the search benchmarks. They come from the folder of public data beside the checkout."""

import runpy
from pathlib import Path

import cgapp

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(path):
    if not (SHARED / path).exists():
        raise SystemExit(f"This benchmark reads ../shared/{path}, which is absent.")
    return SHARED / path


def real_tables():
    """The name and the loaded table of each public file."""
    return ((path.name, cgapp.load(path)) for path in sorted(shared("data/real").iterdir()))


def generator(name):
    return runpy.run_path(shared("tools/simulate.py"))[name]


def simulate(discrete, continuous, rows, seed):
    """A table from a random network, with text for levels, and the network's arrows."""
    return generator("simulate")(discrete, continuous, rows, seed)
