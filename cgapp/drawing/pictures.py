"""Charts and drawings as picture files, without a browser or a network.

They are rendered in a second process, because the renderer holds the interpreter's lock for seconds at a time, and
every visitor of the server would wait for it. A renderer that dies or hangs gives an `InputError`, and is replaced.
"""

import json
import re
import sys
import threading
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from queue import Empty, LifoQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

import pandas as pd

from cgapp.checks import checked
from cgapp.drawing.chart_text import legible
from cgapp.errors import InputError
from cgapp.words import printable

_MOST_PIXELS = 16e6
_MOST_SECONDS = 60.0
_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("renderer.py"))]

# The renderers that are free; None is one not yet started. The second starts only when the first is busy.
_FREE: LifoQueue[Popen[str] | None] = LifoQueue()
_FREE.put(None)
_FREE.put(None)


def chart_svg(chart: Any) -> str:
    """An Altair chart, or a Vega-Lite specification that holds its data, as SVG."""
    return _render(chart=legible(_plain(_specification(chart))))


@checked
def chart_png(chart: Any, *, scale: float = 2.0) -> bytes:
    """An Altair chart, or a Vega-Lite specification that holds its data, as PNG."""
    return svg_to_png(chart_svg(chart), scale=scale)


@checked
def svg_to_png(svg: str, *, scale: float = 2.0) -> bytes:
    """`svg` at `scale` times its size, or less where that would pass 16 million pixels."""
    if size := re.search(r' width="([\d.]+)" height="([\d.]+)"', svg):
        scale = min(scale, (_MOST_PIXELS / max(1.0, float(size[1]) * float(size[2]))) ** 0.5)
    return b64decode(_render(svg=svg, scale=scale))


def _specification(chart: Any) -> dict[str, Any]:
    if not isinstance(chart, dict) and not hasattr(chart, "configure"):
        raise InputError(f"The {type(chart).__name__} given is no chart. Give an Altair chart or its specification.")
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
    """A specification in JSON's types, and in characters that SVG can hold. Streamlit also takes pandas and NumPy."""
    if isinstance(value, pd.DataFrame):
        value = json.loads(value.to_json(orient="records"))
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _render(**request: Any) -> str:
    try:
        process = _FREE.get(timeout=_MOST_SECONDS)
    except Empty:
        raise InputError("The picture renderer is busy. Try again in a minute.") from None
    try:
        if process is None or process.poll() is not None:
            # In a session of its own, Ctrl-C does not reach it; it ends when this process closes its input.
            process = Popen(_COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True, start_new_session=True)
        reply = _answer(process, json.dumps(request))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The picture renderer ran out of memory or took over {_MOST_SECONDS:.0f} seconds. "
            "Try a smaller picture, or lift any limit on virtual memory (ulimit -v)."
        ) from error
    finally:
        _FREE.put(process)
    if "error" in reply:
        raise InputError(f"The picture cannot be drawn: {reply['error'][:200]}")
    return reply["picture"]


def _answer(process: Popen[str], line: str) -> dict[str, str]:
    """The renderer's reply. Where there is none, the process has ended by the time that this raises."""
    assert process.stdin and process.stdout
    watchdog = threading.Timer(_MOST_SECONDS, process.kill)
    watchdog.daemon = True
    watchdog.start()
    try:
        print(line, file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())
    except BaseException:  # an answer left unread would be taken for the next request's
        process.kill()
        process.wait()
        with suppress(OSError):  # the pipe may hold the rest of the request
            process.stdin.close()
        raise
    finally:
        watchdog.cancel()
