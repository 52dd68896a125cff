import gc
import time
import weakref

import pytest

import cgapp
from cgapp.data import examples
from cgapp.formats import Analysis
from cgapp.ui.scheduler import Scheduler
from cgapp.ui.workspaces import Limits, Workspaces, table_bytes


class Server:
    def __init__(self, **limits):
        self.connected, self.released = set(), []
        self.store = Workspaces(self.connected.__contains__, self.released.append, Limits(**limits))

    def arrive(self, session, iss=2):
        self.connected.add(session)
        space, data = self.store.create(session), cgapp.load(examples.rats())
        self.store.reserve(space, data)
        space.analysis = Analysis(data, cgapp.Prior(iss=iss))
        return space

    def after(self, seconds):
        return self.store.tidy(time.monotonic() + seconds)


def test_only_the_token_leads_to_a_workspace():
    server = Server()
    mine, theirs = server.arrive("a", iss=3), server.arrive("b", iss=4)
    server.connected.remove("a")
    assert server.store.claim(mine.token, "a again") is mine
    assert server.store.claim(theirs.token, "b").analysis.prior.iss == 4
    assert [server.store.claim(guess, "c") for guess in ("", "a", mine.token[:-1])] == [None] * 3


def test_a_duplicated_tab_gets_a_copy():
    server = Server()
    original = server.arrive("a")
    copy = server.store.claim(original.token, "duplicate")
    copy.memory["tab"] = "Table"
    assert copy.analysis is original.analysis and copy.token != original.token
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
    table, score = weakref.ref(space.analysis.data), cgapp.score(space.analysis.data, [("drug", "w1")])
    server.connected.clear()
    assert server.after(200)
    gc.collect()
    assert table() is None and server.released == ["a"]

    back = server.store.claim(space.token, "b").analysis
    assert (back.prior.iss, cgapp.score(back.data, [("drug", "w1")])) == (7, score)
    server.after(2000)
    assert server.store.claim(space.token, "c") is None


def test_a_visitor_who_stays_never_expires():
    server = Server(forget_after=1000)
    space = server.arrive("a")
    assert not server.after(1e6)
    assert space.analysis is not None


def test_a_full_server_moves_absent_tables_out_and_refuses_rather_than_drop_a_present_one(rats):
    server = Server(memory_bytes=2 * table_bytes(rats))
    first, second = server.arrive("a"), server.arrive("b")
    with pytest.raises(cgapp.InputError, match="no room"):
        server.arrive("c")
    server.connected.remove("a")
    server.arrive("d")
    assert first.analysis is None and second.analysis is not None
    assert server.store.claim(first.token, "e").analysis.data.rows == 24


@pytest.mark.parametrize(("limit", "kept"), [({"absent_visitors": 2}, "bc"), ({"disk_bytes": 0}, "")])
def test_the_longest_absent_are_forgotten_first(limit, kept):
    server = Server(**limit)
    spaces = {name: server.arrive(name) for name in "abc"}
    server.connected.clear()
    server.after(200)
    assert "".join(name for name, space in spaces.items() if server.store.claim(space.token, name)) == kept
