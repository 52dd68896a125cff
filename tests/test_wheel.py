"""The wheel, installed outside the checkout, holds all that a user needs."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
OLD = ROOT / "tests/formats/version-1.cgapp"

USE = """
import importlib.metadata
from pathlib import Path

import cgapp
from cgapp.ui.assets import asset
from cgapp.ui.launch import app_script

package, app = Path(cgapp.__file__).parent, app_script()
assert package.parent.samefile("site") and app.is_relative_to(package)
assert (app.parent / "pages/networks.py").exists() and (app.parent / ".streamlit/config.toml").exists()
assert asset("graph.js")
assert importlib.metadata.metadata("cgapp")["Description-Content-Type"] == "text/markdown"

analysis = cgapp.Analysis(cgapp.load(cgapp.data.examples.rats()), cgapp.Prior(iss=12, scale="bottcher"))
assert analysis.learn().networks[0].arrows == (("drug", "w1"), ("w1", "w2"))
cgapp.save_analysis(analysis, "rats.cgapp")
assert cgapp.open_analysis("rats.cgapp").prior == analysis.prior
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command in a folder whose `site` holds the installed wheel, which goes before any other cgapp."""
    folder = tmp_path_factory.mktemp("wheel")

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(folder / "site"), "NUMBA_CACHE_DIR": str(folder / "kernels")}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", ".", ROOT)
    (run.wheel,) = folder.glob("*.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "-t", "site", run.wheel)
    return run


def test_the_library_and_the_command_work(run):
    run(sys.executable, "-c", USE)
    assert "drug → w1" in run(sys.executable, "-X", "utf8", "site/bin/cgapp", "learn", "rats.cgapp")
    run(sys.executable, "-c", f"import cgapp; cgapp.open_analysis({str(OLD)!r})")


def test_every_file_of_the_package_is_shipped(run):
    source = {
        path.relative_to(ROOT).as_posix() for path in (ROOT / "cgapp").rglob("*.*") if "__pycache__" not in path.parts
    }
    assert {"cgapp/py.typed", "cgapp/formats/saved/version-1.schema.json"} <= source
    assert source <= set(zipfile.ZipFile(run.wheel).namelist())


def test_a_type_checker_sees_the_real_types(run):
    program = "import cgapp\nreveal_type(cgapp.learn(cgapp.load('a.csv')))\nreveal_type(cgapp.formats.network_svg)"
    found = run(sys.executable, "-m", "mypy", "--strict", "--cache-dir", os.devnull, "-c", program)
    assert '"cgapp.search.results.Ranking"' in found and "def (data: cgapp.drawing.layout.Variables" in found
