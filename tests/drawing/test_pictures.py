"""A renderer that dies or hangs gives a message, and holds up nobody else."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cgapp import InputError
from cgapp.drawing import pictures
from cgapp.formats import svg_to_png
from tests.programs import replace_renderer

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>'


def test_a_dead_renderer_is_replaced(monkeypatch):
    command = pictures._COMMAND
    replace_renderer(monkeypatch, "import os; os._exit(1)")
    for _ in range(3):  # more often than there are renderers
        with pytest.raises(InputError, match="renderer"):
            svg_to_png(SVG)
    monkeypatch.setattr(pictures, "_COMMAND", command)
    assert svg_to_png(SVG).startswith(b"\x89PNG")


def test_a_hanging_renderer_holds_up_nobody_else_and_is_stopped(monkeypatch, tmp_path):
    started = tmp_path / "started"
    replace_renderer(monkeypatch, f"import time; open({str(started)!r}, 'w'); time.sleep(100)")
    monkeypatch.setattr(pictures, "_MOST_SECONDS", 3.0)
    with ThreadPoolExecutor(1) as thread:
        hanging = thread.submit(svg_to_png, SVG)
        while not (started.exists() or hanging.done()):
            time.sleep(0.01)
        monkeypatch.setattr(pictures, "_MOST_SECONDS", 60.0)
        monkeypatch.setattr(pictures, "_COMMAND", [sys.executable, "-c", """input(); print('{"picture": "b2s="}')"""])
        assert svg_to_png(SVG) == b"ok" and not hanging.done()
        with pytest.raises(InputError, match="renderer"):
            hanging.result()
