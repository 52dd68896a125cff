import gc
import time
import weakref
from dataclasses import replace

import pandas as pd
import psutil
import pytest

import cgapp
from cgapp.choices import Analysis
from cgapp.data import examples, revise
from cgapp.ui.history import History, Step
from cgapp.ui.scheduler import Scheduler
from cgapp.ui.spill import Spilled
from cgapp.ui.workspaces import Limits, Workspaces


class Server:
    def __init__(self, **limits):
        self.connected, self.released = set(), []
        self.store = Workspaces(self.connected.__contains__, self.released.append, Limits(**limits))

    def arrive(self, session, iss=2):
        self.connected.add(session)
        space = self.store.create(session)
        self.store.move(space, History.starting(Step(Analysis(cgapp.load(examples.rats()), cgapp.Prior(iss=iss)))))
        return space

    def after(self, seconds):
        return self.store.tidy(time.monotonic() + seconds)


def test_only_the_token_leads_to_a_workspace():
    server = Server()
    mine, theirs = server.arrive("a", iss=3), server.arrive("b", iss=4)
    server.connected.remove("a")
    assert server.store.claim(mine.token, "a again") is mine
    assert server.store.claim(theirs.token, "b").history.now.analysis.prior.iss == 4
    assert [server.store.claim(guess, "c") for guess in ("", "a", mine.token[:-1])] == [None] * 3


def test_a_duplicated_tab_gets_a_copy():
    server = Server()
    original = server.arrive("a")
    copy = server.store.claim(original.token, "duplicate")
    copy.memory["tab"] = "Table"
    assert copy.history.now.analysis is original.history.now.analysis and copy.token != original.token
    assert (original.session, original.memory) == ("a", {})


def test_a_job_stops_only_once_its_visitor_has_been_gone_a_while():
    def endless(job):
        while True:
            job(0, "Working")
            time.sleep(0.005)

    server = Server()
    space = server.arrive("a")
    job = space.jobs["search"] = Scheduler().start("a", (), endless)
    server.after(0)
    server.connected.clear()
    server.after(5)
    assert not job.cancelled
    server.after(30)
    assert job.done.wait(20) and not space.jobs


def test_an_absent_visitors_table_leaves_memory_comes_back_and_finally_expires():
    server = Server(forget_after=1000)
    space = server.arrive("a", iss=7)
    table, score = (
        weakref.ref(space.history.now.analysis.data),
        cgapp.score(space.history.now.analysis.data, [("drug", "w1")]),
    )
    server.connected.clear()
    assert server.after(200)
    gc.collect()
    assert table() is None and server.released == ["a"]

    back = server.store.claim(space.token, "b").history.now.analysis
    assert (back.prior.iss, cgapp.score(back.data, [("drug", "w1")])) == (7, score)
    server.after(2000)
    assert server.store.claim(space.token, "c") is None


def test_a_visitor_who_stays_never_expires():
    server = Server(forget_after=1000)
    space = server.arrive("a")
    assert not server.after(1e6)
    assert space.history is not None


def test_a_full_server_moves_absent_tables_out_and_refuses_rather_than_drop_a_present_one():
    server = Server(memory_bytes=2 * Server().arrive("a").history.held_bytes)
    first, second = server.arrive("a"), server.arrive("b")
    with pytest.raises(cgapp.InputError, match="no room"):
        server.arrive("c")
    server.connected.remove("a")
    server.arrive("d")
    assert first.history is None and second.history is not None
    assert server.store.claim(first.token, "e").history.now.analysis.data.rows == 24


@pytest.mark.parametrize(("limit", "kept"), [({"absent_visitors": 2}, "bc"), ({"disk_bytes": 0}, "")])
def test_the_longest_absent_are_forgotten_first(limit, kept):
    server = Server(**limit)
    spaces = {name: server.arrive(name) for name in "abc"}
    server.connected.clear()
    server.after(200)
    assert "".join(name for name, space in spaces.items() if server.store.claim(space.token, name)) == kept


def test_the_guard_counts_the_table_as_read_and_those_that_undo_holds():
    table = examples.rats().assign(remark=pd.Series([f"{row}" + "x" * 50_000 for row in range(24)]))

    def opened():
        return Step(Analysis(cgapp.load(table.copy(), ignore=["remark"])))

    with pytest.raises(cgapp.InputError, match="no room"):
        Server(memory_bytes=1_000_000).store.move(Server().arrive("a"), History.starting(opened()))

    server = Server(memory_bytes=4_000_000, undo_share=1)
    first, second = server.arrive("a"), server.arrive("b")
    for _ in range(3):
        server.store.move(first, first.history.then(opened()))
    assert 3_600_000 < first.history.held_bytes < 3_700_000 and not first.notices
    server.store.move(second, second.history.then(opened()))  # another visitor's open table comes before old steps
    assert first.history.held_bytes < 2_500_000 and len(first.history.past) == 1
    assert "Undo no longer reaches" in first.notices[0]


def test_a_step_keeps_its_rows_but_not_what_was_computed_from_them():
    history = Server().arrive("a").history
    closed = weakref.ref(history.now.analysis.data)
    score = cgapp.score(closed(), [("drug", "w1")], cgapp.Prior(iss=2))
    history = history.then(replace(history.now, analysis=Analysis(revise(closed(), {"ignore": ["w2"]}))))
    gc.collect()
    assert closed() is None
    assert cgapp.score(history.undone().now.analysis.data, [("drug", "w1")], cgapp.Prior(iss=2)) == score


def test_absent_visitors_hold_no_open_files_and_come_back_to_their_file_and_their_history():
    server, content = Server(), bytes(range(256)) * 20_000
    before, spaces = psutil.Process().num_fds(), [server.arrive(str(number)) for number in range(20)]
    for space in spaces:
        server.store.move(space, space.history.then(replace(space.history.now, label="reading it", file="upload")))
        space.files["upload"] = Spilled(content if space is spaces[0] else b"a,b")
    server.connected.clear()
    server.after(200)
    assert all(space.history is None for space in spaces)
    assert psutil.Process().num_fds() <= before + 2  # the one database, and its journal
    back = server.store.claim(spaces[0].token, "back")
    assert (back.files["upload"].read(), back.history.now.label, len(back.history.past)) == (content, "reading it", 1)
