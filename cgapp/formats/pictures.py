"""Charts and drawings as picture files, rendered in this process without a browser or a network."""

import re
from typing import Any

import vl_convert

_MOST_PIXELS = 16e6


def chart_svg(chart: Any) -> str:
    """An Altair chart, or a Vega-Lite specification that holds its data, as SVG."""
    return vl_convert.vegalite_to_svg(_specification(chart), allowed_base_urls=[])


def chart_png(chart: Any, *, scale: float = 2.0) -> bytes:
    """An Altair chart, or a Vega-Lite specification that holds its data, as PNG."""
    return svg_to_png(chart_svg(chart), scale=scale)


def svg_to_png(svg: str, *, scale: float = 2.0) -> bytes:
    """`svg` at `scale` times its size, or less where that would pass 16 million pixels."""
    if size := re.search(r' width="([\d.]+)" height="([\d.]+)"', svg):
        scale = min(scale, (_MOST_PIXELS / max(1.0, float(size[1]) * float(size[2]))) ** 0.5)
    return vl_convert.svg_to_png(svg, scale=scale)


def _specification(chart: Any) -> dict[str, Any]:
    specification = dict(chart) if isinstance(chart, dict) else chart.to_dict(validate=False)
    if specification.get("width") == "container":  # a file has no container
        specification["width"] = 640
    # On a page Streamlit stretches a chart; alone it would be a 300-pixel square.
    config = specification.get("config", {})
    view = config.get("view", {}) | {"continuousWidth": 640}
    return specification | {"background": "white", "config": config | {"view": view}}
