"""A kernel is never stale, and needs no writable folder."""

import os
import subprocess
import sys

import pytest

INNER = """
from cgapp.compiled import inner_kernel

OFFSET = {offset}


@inner_kernel
def scaled(x):
    return {factor} * x
"""
OUTER = """
from cgapp.compiled import kernel
from sample.inner import OFFSET, scaled


@kernel
def answer(x):
    return scaled(x) + OFFSET
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/outer.py").write_text(OUTER)

    def answer_and_hits(factor, offset, folder="kernels"):
        (tmp_path / "sample/inner.py").write_text(INNER.format(factor=factor, offset=offset))
        program = "from sample.outer import answer; print(answer(10), len(answer.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / folder)}
        output = subprocess.check_output(
            [sys.executable, "-B", "-c", program], cwd=tmp_path, env=environment, text=True
        )
        return tuple(map(int, output.split()))

    return answer_and_hits


def test_a_change_in_another_file_compiles_a_kernel_anew(run):
    assert [run(2, 1), run(2, 1), run(3, 1), run(3, 5)] == [(21, 0), (21, 1), (31, 0), (35, 0)]


def test_without_a_writable_folder_kernels_are_compiled_and_not_kept(run, tmp_path):
    (tmp_path / "a file").touch()
    assert run(2, 1, folder="a file/kernels") == (21, 0)
    assert not list(tmp_path.rglob("*.nbi"))
