"""Charts and drawings as picture files, without a browser or a network.

They are rendered in a second process, because the renderer holds the interpreter's lock for seconds at a time, and
every visitor of the server would wait for it.
"""

import json
import re
import subprocess
import sys
import threading
from base64 import b64decode
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

_MOST_PIXELS = 16e6
_ONE_AT_A_TIME = threading.Lock()


def chart_svg(chart: Any) -> str:
    """An Altair chart, or a Vega-Lite specification that holds its data, as SVG."""
    return _render(chart=_specification(chart))


def chart_png(chart: Any, *, scale: float = 2.0) -> bytes:
    """An Altair chart, or a Vega-Lite specification that holds its data, as PNG."""
    return svg_to_png(chart_svg(chart), scale=scale)


def svg_to_png(svg: str, *, scale: float = 2.0) -> bytes:
    """`svg` at `scale` times its size, or less where that would pass 16 million pixels."""
    if size := re.search(r' width="([\d.]+)" height="([\d.]+)"', svg):
        scale = min(scale, (_MOST_PIXELS / max(1.0, float(size[1]) * float(size[2]))) ** 0.5)
    return b64decode(_render(svg=svg, scale=scale))


def _specification(chart: Any) -> dict[str, Any]:
    specification = dict(chart) if isinstance(chart, dict) else chart.to_dict(validate=False)
    if isinstance(specification.get("data"), pd.DataFrame):
        specification["data"] = {"values": specification["data"]}
    if specification.get("width") == "container":  # a file has no container
        specification["width"] = 640
    # On a page Streamlit stretches a chart; alone it would be a 300-pixel square.
    config = specification.get("config", {})
    view = config.get("view", {}) | {"continuousWidth": 640}
    return specification | {"background": "white", "config": config | {"view": view}}


def _plain(value: Any) -> Any:
    """Streamlit accepts DataFrames and NumPy's values inside a specification."""
    return json.loads(value.to_json(orient="records")) if isinstance(value, pd.DataFrame) else value.tolist()


@cache
def _renderer() -> subprocess.Popen[str]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("renderer.py"))]
    # In a session of its own, Ctrl-C does not reach it; it ends when this process closes its input.
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True)


def _render(**request: Any) -> str:
    line = json.dumps(request, default=_plain)
    with _ONE_AT_A_TIME:
        process = _renderer()
        assert process.stdin and process.stdout
        try:
            print(line, file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
        except BaseException:  # an answer left unread would be taken for the next request's
            process.kill()
            _renderer.cache_clear()
            raise
    if "error" in reply:
        raise ValueError(reply["error"])
    return reply["picture"]
