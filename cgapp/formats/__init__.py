"""Ways in and out: saved analyses, drawings, other programs' formats and the report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cgapp.choices import Analysis as Analysis
    from cgapp.choices import Settings as Settings
    from cgapp.drawing.layout import Nodes as Nodes
    from cgapp.drawing.layout import layered_positions as layered_positions
    from cgapp.drawing.network import network_svg as network_svg
    from cgapp.drawing.pictures import chart_png as chart_png
    from cgapp.drawing.pictures import chart_svg as chart_svg
    from cgapp.drawing.pictures import svg_to_png as svg_to_png
    from cgapp.formats.bif import to_bif as to_bif
    from cgapp.formats.graphs import model_string as model_string
    from cgapp.formats.graphs import to_dagitty as to_dagitty
    from cgapp.formats.graphs import to_dot as to_dot
    from cgapp.formats.graphs import to_graphml as to_graphml
    from cgapp.formats.graphs import to_networkx as to_networkx
    from cgapp.formats.hugin import to_hugin as to_hugin
    from cgapp.formats.importing import Structure as Structure
    from cgapp.formats.importing import parse_structure as parse_structure
    from cgapp.formats.importing import read_structure as read_structure
    from cgapp.formats.report import html_report as html_report
    from cgapp.formats.saved.archive import open_analysis as open_analysis
    from cgapp.formats.saved.archive import save_analysis as save_analysis
    from cgapp.formats.script import python_script as python_script
    from cgapp.formats.spreadsheet import safe_csv as safe_csv

# Loaded on first use, so that drawing a network does not wait for the engine or the report's libraries.
_HOMES = {
    "Analysis": "..choices",
    "Settings": "..choices",
    "network_svg": "..drawing.network",
    "Nodes": "..drawing.layout",
    "layered_positions": "..drawing.layout",
    "chart_png": "..drawing.pictures",
    "chart_svg": "..drawing.pictures",
    "svg_to_png": "..drawing.pictures",
    "safe_csv": ".spreadsheet",
    "model_string": ".graphs",
    "to_dagitty": ".graphs",
    "to_dot": ".graphs",
    "to_graphml": ".graphs",
    "to_networkx": ".graphs",
    "to_bif": ".bif",
    "to_hugin": ".hugin",
    "Structure": ".importing",
    "parse_structure": ".importing",
    "read_structure": ".importing",
    "html_report": ".report",
    "open_analysis": ".saved.archive",
    "save_analysis": ".saved.archive",
    "python_script": ".script",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cgapp.formats' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
