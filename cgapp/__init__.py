"""Bayesian networks for tables that mix categories and measurements."""

from importlib import import_module
from typing import Any

from cgapp.errors import InputError
from cgapp.progress import Cancelled

# Loaded on first use, so that the command and the first page do not wait for numba or scipy.
_HOMES = {
    "load": "data",
    "Dataset": "data",
    "Constraints": "graph",
    "count_dags": "graph",
    "Prior": "prior",
    "score": "search",
    "with_sizes": "search",
    "learn": "search",
    "arrow_probabilities": "search",
    "fit": "model",
    "average": "model",
    "describe_arrow": "model",
    "sensitivity": "analysis",
    "optimal_iss": "analysis",
    "bootstrap": "analysis",
    "cross_validate": "analysis",
    "compare_priors": "analysis",
    "compare_networks": "analysis",
    "explain_arrow": "analysis",
    "Analysis": "choices",
    "Settings": "choices",
    "carry_over": "choices",
    "open_analysis": "formats",
    "save_analysis": "formats",
}
_PACKAGES = ("analysis", "choices", "data", "formats", "graph", "model", "prior", "scoring", "search")

__all__ = ["Cancelled", "InputError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"cgapp.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'cgapp' has no attribute {name!r}")
    return getattr(import_module(f"cgapp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
