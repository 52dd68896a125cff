"""Other people's programs, which read or draw what we write."""

import os
import queue
import shutil
import subprocess
import sys

import pytest

from cgapp.drawing import pictures


def unavailable(reason, *, in_ci=True):
    """Skip the test, or fail it in CI if CI is meant to have installed what it needs."""
    (pytest.fail if in_ci and os.environ.get("CI") else pytest.skip)(reason)


def graphviz(dot, output="svg"):
    if not shutil.which("dot"):
        unavailable("Graphviz is not installed")
    return subprocess.run(["dot", f"-T{output}"], input=dot, capture_output=True, encoding="utf-8", check=True)


def in_r(package, code, folder):
    """The lines that `code` prints. BNLEARN_RSCRIPT and its like name an Rscript other than the one on PATH."""
    named = os.environ.get(f"{package.upper()}_RSCRIPT")
    rscript = shutil.which(named or "Rscript")
    missing, in_ci = f"R with {package} is not installed", package == "deal" or bool(named)
    if not rscript:
        unavailable(missing, in_ci=in_ci)
    loading = f"if (!suppressMessages(require({package}))) quit(status = 77)"
    (folder / "check.R").write_text(f"{loading}\n{code}", encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run([rscript, "check.R"], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode == 77:
        unavailable(missing, in_ci=in_ci)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def replace_renderer(monkeypatch, program):
    """Until the test ends, each new picture renderer is this Python program."""
    free = queue.LifoQueue()
    free.queue = [None, None]
    monkeypatch.setattr(pictures, "_FREE", free)
    monkeypatch.setattr(pictures, "_COMMAND", [sys.executable, "-c", program])
