import io
import random

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.data import examples
from cgapp.formats import model_string, parse_structure, read_structure, safe_csv, to_hugin
from cgapp.formats.importing import MOST_BYTES
from cgapp.formats.tables import arrows_table

CHAIN = (("drug", "w1"), ("w1", "w2"))
NET = """net { name = "x"; }  % potential (sex | drug)
node A { label = "Drug"; HR_Desc = "100% } potential (w1 | sex)"; states = ("a" "b"); }
continuous node w1 { } continuous node B { label = "w2"; }
potential ( w1 | A ) { } potential (B|w1) { } potential (A) { }"""
KNOWLEDGE = "/knowledge\n// a remark\naddtemporal\n2 w1\n1*- sex drug\n3 w2\n\nforbiddirect\nrequiredirect\ndrug w1\n"


@pytest.mark.parametrize(
    "text",
    [
        "[sex][drug][w1|drug][w2|w1]",
        '[1] "[w2|w1][w1|drug][drug]"\n',
        "  [sex][drug]\n   [w1|drug]\n [w2|w1]",
        "from,to\ndrug,w1\n\nw1,w2\n",
        '"","from","to"\r\n"1","drug","w1"\r\n"2","w1","w2"\r\n',
        "Child;Parent;note\nw1;drug;a, b\nw2;w1;",
        "drug\tw1\nW1\tW2",
        NET,
    ],
)
@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16"])
def test_each_form_gives_the_same_arrows(rats, text, charset):
    assert read_structure(io.BytesIO(text.encode(charset)), rats).arrows == CHAIN


def test_our_own_exports_come_back_whatever_the_names(awkward):
    data, arrows = awkward
    exports = model_string(data, arrows).encode(), to_hugin(cgapp.fit(data, arrows)).encode()
    for content in (*exports, safe_csv(arrows_table(arrows))):
        assert read_structure(content, data).arrows == arrows


def test_knowledge_gives_tiers_and_the_arrows_that_their_marks_forbid(rats):
    assert parse_structure(KNOWLEDGE, rats).rules == cgapp.Constraints(
        forbidden=[("sex", "drug"), ("drug", "sex"), ("sex", "w2"), ("drug", "w2")],
        required=[("drug", "w1")],
        tiers=[["sex", "drug"], ["w1"], ["w2"]],
    )


def test_knowledge_expands_wildcards_and_groups(rats):
    rules = parse_structure("/knowledge\nforbiddirect\nsex w*\nrequiredgroup\ndrug\nw1 w2", rats).rules
    assert (rules.forbidden, rules.required) == ((("sex", "w1"), ("sex", "w2")), (("drug", "w1"), ("drug", "w2")))


def test_unknown_names_are_refused_or_skipped_with_a_note(rats):
    text = "[drug][age][w1|drug:age][w2|w1]"
    with pytest.raises(cgapp.InputError, match="no column for “age”"):
        parse_structure(text, rats)
    found = parse_structure(text, cgapp.load(examples.rats(), ignore=["w2"]), skip_unknown=True)
    assert found.arrows == CHAIN[:1]
    assert found.notes == ("Skipped “w2”: left out of this analysis.", "Skipped “age”: not in the table.")


def test_a_name_that_could_be_either_of_two_columns_is_not_guessed():
    data = cgapp.load(examples.rats().rename(columns={"w1": "w_x", "w2": "w x"}))
    with pytest.raises(cgapp.InputError, match="WX"):
        parse_structure("[WX|drug]", data)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "nothing to import"),
        (b"[sex][w1|drug", "cannot be read near"),
        (b"a,b,c\n1,2,3", "from and to"),
        (b"from,to\ndrug,", "both ends"),
        (NET[:-3].encode(), "incomplete"),
        (b"/knowledge\nforbiddirect\nsex", "two names"),
        (b"/knowledge\naddtemporal\nsex", "number"),
        (b"/knowledge\nrequiredirect\nw1 w2\nw2 w1", "cycle"),
        pytest.param(b" " * (MOST_BYTES + 1), "limit", id="too large"),
    ],
)
def test_bad_files_are_refused_with_the_cause(rats, content, cause):
    with pytest.raises(cgapp.InputError, match=cause):
        read_structure(content, rats)


def test_no_garbled_file_gives_anything_but_arrows_or_a_refusal(rats):
    rng, read = random.Random(0), 0
    for _ in range(1500):
        content = bytearray(rng.choice([NET, KNOWLEDGE, "[sex][w1|drug:sex]", "from,to\ndrug,w1"]).encode())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(content) + 1)
            content[start : start + rng.randint(0, 3)] = rng.choice(
                [b"", rng.randbytes(1), *b'" [ | { * \n'.split(b" ")]
            )
        try:
            arrows = read_structure(bytes(content), rats, skip_unknown=True).arrows
        except cgapp.InputError:
            continue
        read += 1
        assert {name for arrow in arrows for name in arrow} <= set(rats.variables)
    assert read > 300


def test_the_waste_incinerator_from_hugin(shared):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(["a", "b"], 40) for name in ["Burning regimen", "filter_state", "W"]})
    table = table.assign(**{name: rng.normal(size=40) for name in ["E", "D", "C", "L", "Min", "Mout"]})
    arrows = read_structure(shared / "data/formats/WasteIncinerator.net", cgapp.load(table)).arrows
    assert len(arrows) == 10
    assert {("filter_state", "E"), ("Burning regimen", "D"), ("Min", "Mout")} < set(arrows)


def test_real_knowledge_files(shared):
    cars = cgapp.load(shared / "data/real/auto-mpg.csv")
    tiers = read_structure(shared / "data/formats/auto-mpg.knowledge.txt", cars).rules.tiers
    assert (tiers[0], tiers[-1], len(tiers)) == (("model_year", "origin", "weight"), ("acceleration", "mpg"), 5)
    cells = cgapp.load(shared / "data/real/sachs.2005.continuous.txt")
    rules = read_structure(shared / "data/formats/sachs.2005.knowledge.txt", cells).rules
    assert (len(rules.required), rules.tiers, rules.forbidden) == (20, (), ())
    rules.check(cells)
