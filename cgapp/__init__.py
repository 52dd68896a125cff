"""Bayesian networks for tables that mix categories and measurements.

`__init__.pyi` lists the names. Each loads on first use, so that the command and the first page do not wait for numba.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# `from cgapp import *` must not replace anyone's own `data`, `prior` or `model`.
_PACKAGES = ("analysis", "choices", "data", "effects", "formats", "graph", "model", "prior", "scoring", "search")
__all__ = [name for name in _names if name not in _PACKAGES]
