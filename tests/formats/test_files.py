import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import cgapp
from cgapp.data import examples
from cgapp.formats.files import write_file
from cgapp.formats.names import network_file_name


def test_threads_that_save_to_one_path_leave_one_whole_file(tmp_path):
    contents = [bytes([number]) * 200_000 for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda content: write_file(tmp_path / "a", content), contents))
    assert (tmp_path / "a").read_bytes() in contents and os.listdir(tmp_path) == ["a"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX")
def test_a_private_file_stays_private_and_only_a_file_is_replaced(tmp_path):
    (private := tmp_path / "private").touch(0o600)
    write_file(private, "new")
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(cgapp.InputError, match="folder or a device"):
        write_file(tmp_path / "pipe", "new")


def test_each_network_has_a_file_name_of_its_own(rats, tmp_path):
    names = [network_file_name(rats, label, ".svg") for label in ("Rank 1", "Rank 2", "../My: idea?", "?")]
    assert names == ["rats-rank-1.svg", "rats-rank-2.svg", "rats-my-idea.svg", "rats-network.svg"]
    write_file(tmp_path / network_file_name(cgapp.load(examples.rats(), name="体" * 200), "重" * 200, ".graphml"), "")
