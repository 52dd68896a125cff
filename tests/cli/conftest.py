import pytest

from cgapp.data import examples


@pytest.fixture(autouse=True)
def folder_with_rats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples.rats().to_csv("rats.csv", index=False)
