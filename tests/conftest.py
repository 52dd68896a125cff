from pathlib import Path

import pytest

from cgapp.data import examples, load


@pytest.fixture(scope="session", autouse=True)
def own_store(tmp_path_factory):
    """No server that a test starts keeps its analyses in the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CGAPP_STORE", str(tmp_path_factory.mktemp("store")))
        yield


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
