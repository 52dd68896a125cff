"""The files that a network can become, by their ending: one list for the app and the command."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from cgapp.formats import graphs
from cgapp.formats.analysis import Analysis
from cgapp.formats.drawing import network_svg
from cgapp.formats.hugin import to_hugin
from cgapp.formats.layout import all_positions
from cgapp.graph import Arrows, equivalence_class


@dataclass(frozen=True)
class NetworkFormat:
    """A kind of file, and who reads it."""

    name: str
    use: str
    mime: str
    write: Callable[[Analysis, Arrows], str | bytes]


def _drawn(analysis: Analysis, arrows: Arrows) -> tuple[Arrows, Mapping[str, tuple[float, float]]]:
    """The reversible arrows and every node's place."""
    reversible = equivalence_class(analysis.data, arrows, analysis.rules).reversible
    return reversible, all_positions(analysis.data, arrows, analysis.positions)


def _svg(analysis: Analysis, arrows: Arrows) -> str:
    reversible, positions = _drawn(analysis, arrows)
    return network_svg(analysis.data, arrows, positions, reversible=reversible, background="white")


def _png(analysis: Analysis, arrows: Arrows) -> bytes:
    from cgapp.formats.pictures import svg_to_png

    return svg_to_png(_svg(analysis, arrows), scale=3)


def _dot(analysis: Analysis, arrows: Arrows) -> str:
    return graphs.to_dot(analysis.data, arrows, _drawn(analysis, arrows)[0])


def _graphml(analysis: Analysis, arrows: Arrows) -> str:
    return graphs.to_graphml(analysis.data, arrows, *_drawn(analysis, arrows))


def _model_string(analysis: Analysis, arrows: Arrows) -> str:
    return graphs.model_string(analysis.data, arrows) + "\n"


def _hugin(analysis: Analysis, arrows: Arrows) -> str:
    from cgapp.model import fit

    return to_hugin(fit(analysis.data, arrows, analysis.prior), analysis.positions)


NETWORK_FORMATS = {
    ".png": NetworkFormat("PNG", "A picture for slides and documents", "image/png", _png),
    ".svg": NetworkFormat("SVG", "A picture that stays sharp at any size", "image/svg+xml", _svg),
    ".txt": NetworkFormat("Model string", "For bnlearn and deal in R", "text/plain", _model_string),
    ".dot": NetworkFormat("DOT", "For Graphviz", "text/vnd.graphviz", _dot),
    ".graphml": NetworkFormat("GraphML", "For networkx, Gephi, Cytoscape and igraph", "application/xml", _graphml),
    ".net": NetworkFormat("Hugin NET", "With fitted probabilities and regressions", "text/plain", _hugin),
}
