import os
import stat
import time
from dataclasses import replace

import pytest

import cgapp
from cgapp.choices import Analysis
from cgapp.ui.history import History, Step
from cgapp.ui.storage import MOST_PER_BROWSER, Storage, configured_folder
from cgapp.ui.workspaces import Limits, Workspaces

DAY = 86_400


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "analyses"


@pytest.fixture
def step(rats):
    return Step(Analysis(rats, cgapp.Prior(iss=7)))


def keep(storage, browser, name, step):
    storage.keep(browser, name, step, pytest.fail)
    storage.flush()


def names(storage, browser):
    return [about.name for about in storage.recent(browser)]


def test_an_analysis_is_a_private_saved_file_that_only_its_browsers_token_finds(folder, step):
    keep(Storage(folder, DAY, 10**9), "my token", "first", step)
    (file,) = folder.glob("*/*")
    assert cgapp.open_analysis(file).prior.iss == 7 and "my token" not in str(file)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, file.parent, file)] == [0o700, 0o700, 0o600]

    restarted = Storage(folder, DAY, 10**9)
    assert restarted.open("my token", "first").analysis.prior.iss == 7
    assert [(about.table, about.rows, about.variables) for about in restarted.recent("my token")] == [("rats", 24, 4)]
    for browser, name in [("", "first"), (file.parent.name, "first"), ("other", f"../{file.parent.name}/first")]:
        assert restarted.recent(browser) == []
        with pytest.raises(cgapp.InputError, match="no longer on the server"):
            restarted.open(browser, name)


def test_forgetting_also_stops_a_write_that_is_waiting(folder, step):
    storage = Storage(folder, DAY, 10**9)
    keep(storage, "a", "first", step)
    storage.keep("a", "first", step, pytest.fail)
    storage.forget("a", "first")
    storage.flush()
    assert list(folder.glob("*/*")) == []


def test_age_number_and_size_are_bounded_and_other_files_are_left_alone(folder, step):
    storage = Storage(folder, DAY, 10**9)
    keep(storage, "a", "old", step)
    (file,) = folder.glob("*/*")
    size, own = file.stat().st_size, folder / "papers" / "thesis.cgapp"
    own.parent.mkdir()
    own.write_text("not ours")
    for path in (file, own):
        os.utime(path, (time.time() - 2 * DAY,) * 2)
    assert names(storage, "a") == []
    for number in range(MOST_PER_BROWSER + 2):
        keep(storage, "b", str(number), step)
    assert names(storage, "b") == [str(number) for number in range(MOST_PER_BROWSER + 1, 1, -1)]
    assert not file.exists() and own.exists()

    keep(small := Storage(folder, DAY, int(2.5 * size)), "c", "new", step)
    assert (names(small, "b"), names(small, "c")) == ([str(MOST_PER_BROWSER + 1)], ["new"])


@pytest.mark.parametrize(("most_bytes", "reason"), [(10**9, "Not a directory"), (100, "CGAPP_DISK_MB")])
def test_a_visitor_is_told_if_their_analysis_cannot_be_stored(folder, step, most_bytes, reason):
    folder.write_text("a file in the folder's way")
    storage = Storage(folder / "below", DAY, most_bytes)
    server = Workspaces(lambda session: True, print, Limits(), storage)
    server.move(space := server.create("a"), History.starting(step))
    storage.flush()
    (notice,) = space.notices
    assert "could not store" in notice and reason in notice.replace("\\", "")


def test_two_tabs_never_write_to_one_file(folder, step):
    connected = {"first", "duplicate", "new"}
    server = Workspaces(connected.__contains__, print, Limits(), Storage(folder, DAY, 10**9))

    def set_size(space, iss):
        now = space.history.now
        server.move(space, space.history.then(replace(now, analysis=replace(now.analysis, prior=cgapp.Prior(iss=iss)))))

    def new_tab(session):
        space = server.create(session)
        space.browser = first.browser
        server.move(space, History.starting(server.reopened(space, name)))
        return space

    def sizes():
        return sorted(
            server.storage.open(first.browser, about.name).analysis.prior.iss for about in server.recent(first)
        )

    server.move(first := server.create("first"), History.starting(step))
    name = first.stored_as[first.key]
    set_size(server.claim(first.token, "duplicate"), 8)
    set_size(new_tab("new"), 9)
    assert sizes() == [7, 8, 9]

    connected.remove("first")
    set_size(new_tab("later"), 10)  # takes over from the closed tab
    assert sizes() == [8, 9, 10]
    server.claim(first.token, "restored")
    assert sizes() == [7, 8, 9, 10]


def test_the_folder_is_the_users_own_unless_another_is_named_or_storing_is_off(monkeypatch, tmp_path):
    monkeypatch.setenv("CGAPP_STORE", str(tmp_path))
    assert configured_folder() == tmp_path
    monkeypatch.setenv("CGAPP_STORE", "off")
    assert configured_folder() is None
    monkeypatch.delenv("CGAPP_STORE")
    assert configured_folder().parts[-2:] == ("cgapp", "analyses")
