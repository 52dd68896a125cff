from pathlib import Path

import pytest

from cgapp.data import examples, load


@pytest.fixture(scope="session")
def rats():
    return load(examples.rats(), discrete=["sex", "drug"], continuous=["w1", "w2"], name="rats")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder
