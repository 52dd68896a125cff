"""The parts of `cgapp.drawing` that the manual offers among the formats."""

from cgapp.drawing.layout import Nodes, layered_positions
from cgapp.drawing.network import network_svg
from cgapp.drawing.pictures import chart_png, chart_svg, svg_to_png

__all__ = ["Nodes", "chart_png", "chart_svg", "layered_positions", "network_svg", "svg_to_png"]
