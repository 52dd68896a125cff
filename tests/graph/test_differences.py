from cgapp.graph.differences import Differences

AB, BA, BC, CB, CD = ("a", "b"), ("b", "a"), ("b", "c"), ("c", "b"), ("c", "d")


def test_added_and_dropped_arrows_are_named():
    assert Differences.between((AB, BC), (), (AB, CD), ()).in_words() == "Adds c → d; drops b → c."


def test_an_arrow_that_is_reversible_in_both_is_no_difference():
    assert Differences.between((AB,), (AB,), (BA,), (BA,)).in_words() == ""


def test_a_chain_differs_from_a_collider():
    found = Differences.between((AB, BC), (AB, BC), (AB, CB), ())
    assert (found.marks, found.variables) == ({"added": (CB,), "removed": (BC,)}, {"b", "c"})
