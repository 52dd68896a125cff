"""Ways in and out: saved analyses, drawings, other programs' formats and the report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cgapp.formats.analysis import Analysis as Analysis
    from cgapp.formats.analysis import Settings as Settings
    from cgapp.formats.drawing import network_svg as network_svg
    from cgapp.formats.layout import Nodes as Nodes
    from cgapp.formats.layout import layered_positions as layered_positions
    from cgapp.formats.pictures import chart_png as chart_png
    from cgapp.formats.pictures import chart_svg as chart_svg
    from cgapp.formats.pictures import svg_to_png as svg_to_png
    from cgapp.formats.spreadsheet import safe_csv as safe_csv

# Loaded on first use, so that drawing a network does not wait for the engine or the report's libraries.
_HOMES = {
    "Analysis": "analysis",
    "Settings": "analysis",
    "network_svg": "drawing",
    "Nodes": "layout",
    "layered_positions": "layout",
    "chart_png": "pictures",
    "chart_svg": "pictures",
    "svg_to_png": "pictures",
    "safe_csv": "spreadsheet",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cgapp.formats' has no attribute {name!r}")
    return getattr(import_module(f"cgapp.formats.{_HOMES[name]}"), name)
