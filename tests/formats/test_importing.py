import io
import random
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.data import examples
from cgapp.formats import parse_structure, read_structure, safe_csv, to_dot, to_graphml
from cgapp.formats.exports import NETWORK_FORMATS, arrows_csv
from cgapp.formats.importing import MOST_BYTES
from cgapp.formats.importing.links import oriented
from cgapp.graph import equivalent
from tests.programs import graphviz

CHAIN = (("drug", "w1"), ("w1", "w2"))
NET = """net { name = "x"; }  % potential (sex | drug)
node A { label = "Drug"; HR_Desc = "100% } potential (w1 | sex)"; states = ("a" "b"); }
continuous node w1 { } continuous node B { label = "w2"; }
potential ( w1 | A ) { } potential (B|w1) { } potential (A) { }"""
BIF = """/* probability (sex | drug) { */ network "x" { property note = "probability (w1 | sex) }"; }
variable "drug" { type discrete[2] { "a" "b" }; } variable "w1" { } variable "w2" { }
probability ("drug") { } probability ("w1" "drug") { } probability (w2|w1) { }  // early BIF has no bar"""
DSC = """belief network "x"
node A { name: "drug"; type: discrete[2] = { "a", "b" }; }
node w1 { }
node w2 { }
probability(A) { } probability(w1 | A) { } probability(w2 | w1) { }"""
DOT = """// sex -> drug
strict digraph "my graph" { rankdir=LR; node [label="\\N"] 1 [label=drug] w2 [label=<<b>week 2</b>>]
subgraph cluster_a { 1:e -> w1 [weight=-1.5, color="#f00"] } { edge [dir=back] w2 -> w1 } sex -> w2 [style=invis] }"""
DAGITTY = 'dag {\nbb="0,0,1,1"\nU [latent,pos="-1,2"]\ndrug [exposure]\nw2 <- w1 <- drug; U -> {w1 w2}\n}'
TETRAD = """Graph Nodes:
sex;drug;w1;w2;(L)

Graph Edges:
1. drug --> w1 dd nl
2. w2 <-- w1 [no edge]:0.1;[w1 --> w2]:0.9;
3. L --> w1

Graph Attributes:
Score: -12.5"""
MATRIX = ",drug,w1,w2\ndrug,0,1,0\nw1,0,0,1\nw2,0,0,0"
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
        *(NET, BIF, DSC, DOT, DAGITTY, TETRAD, MATRIX),
        "Arrows agreed in May;;\n;;\n;from;to\n;drug;w1\n;w1;w2",
        "from,to,strength,direction\ndrug,w1,0.9,1\nw1,drug,0.9,0\nw1,w2,0.5,0.7\nw2,w1,0.5,0.3\nsex,w1,0.49,1",
        "parent;child;link;direction\ndrug;w1;0,9;1\nw1;w2;0,8;0,5\nsex;w1;1e-3;1",
        "w2,remark,node,w1,drug\n0,fine,drug,1,0\n1,,w1,0,0\n0,sure?,w2,0,0",
        "drug,w1,w2\n0,1.0,0\n0,0,1\n0,0,0",
        ",drug,w1,w2\n0,0,1,0\n1,0,0,1\n2,0,0,0",
        "\tw2\tw1\tdrug\ndrug\t\tTRUE\tFALSE\nw1\t1\t\t\nw2\t\t\t",
        "     drug w1 w2\ndrug    0  1  0\nw1      0  0  1\nw2      0  0  0",
    ],
)
@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16"])
def test_each_form_gives_the_same_arrows(rats, text, charset):
    assert read_structure(io.BytesIO(text.encode(charset)), rats).arrows == CHAIN


@pytest.mark.parametrize("name", ["bif", "dsc", "dagitty.txt", "tetrad.txt", "matrix.csv"])
def test_the_rain_network_in_each_format(cases, name):
    found = read_structure(cases / f"rain.{name}", cgapp.load(cases / "rain.csv"))
    assert found.arrows == found.network == (("mud", "slip"), ("rain", "mud"))
    assert name.split(".")[0] in found.kind.lower()


def test_a_matrix_may_have_variables_named_like_a_lists_heading():
    data = cgapp.load(examples.rats().rename(columns={"w1": "source", "w2": "target"}))
    assert parse_structure(",source,target\nsource,0,0\ntarget,1,0", data).arrows == (("target", "source"),)


def test_a_weak_arrow_is_skipped_with_a_note(rats, cases):
    found = read_structure(cases / "rats.strengths.csv", rats)
    assert found.arrows == (("drug", "w1"),)
    assert found.notes == ("Skipped 1 arrow with strength or direction below 0.5: sex → w2.",)


def test_a_strength_that_may_be_a_p_value_is_not_used(rats):
    found = parse_structure("from,to,strength\ndrug,w1,1e-9", rats)
    assert (found.arrows, found.notes) == ((("drug", "w1"),), ("Nothing was read from “strength”.",))


@pytest.mark.parametrize(
    "text", ["[sex][w1]", "from,to", "dag { sex; w1 }", "node w1 { }", "Graph Edges:", "w1,w2\n0,0\n0,0", "/knowledge"]
)
def test_a_file_without_arrows_says_so(rats, text):
    found = parse_structure(text, rats)
    assert found.arrows == () and "no arrow" in found.notes[-1]


@pytest.mark.parametrize("ending", [".txt", ".dagitty", ".dot", ".graphml", ".net", ".bif"])
def test_our_own_exports_come_back_whatever_the_names(awkward, punctuated, ending):
    for data, arrows in [awkward] * (ending != ".bif") + [(punctuated.data, punctuated.arrows)]:
        analysis = cgapp.Analysis(data, rules=cgapp.Constraints(required=arrows[:2]))
        content = NETWORK_FORMATS[ending].write(analysis, arrows)
        found = read_structure(content.encode(), data)
        assert (found.arrows, found.notes) == (arrows, ())
        assert ending == ".txt" or "required" in content.lower()


def test_our_own_tables_come_back(awkward, rats):
    data, arrows = awkward
    content = arrows_csv(cgapp.Analysis(data, rules=cgapp.Constraints(required=arrows[:1])), arrows)
    assert read_structure(content, data).arrows == arrows
    assert pd.read_csv(io.BytesIO(content)).required.tolist() == [arrow == arrows[0] for arrow in arrows]
    probable = cgapp.arrow_probabilities(rats)
    expected = tuple(sorted(map(tuple, probable.consensus(0.5)[["parent", "child"]].to_numpy())))
    assert read_structure(safe_csv(probable.consensus(0)), rats).arrows == expected != ()


def test_what_graphviz_and_networkx_write_is_read(awkward, rats):
    data, arrows = awkward
    assert parse_structure(graphviz(to_dot(data, arrows), "dot").stdout, data).arrows == arrows
    numbered = nx.convert_node_labels_to_integers(nx.DiGraph(CHAIN), label_attribute="name")
    assert parse_structure("\n".join(nx.generate_graphml(numbered)), rats).arrows == CHAIN


@pytest.mark.parametrize(
    "text",
    [
        "Graph Edges:\n1. w1 --- drug\n2. w2 --- w1\n3. sex <-> w1\n4. sex o-> w2",
        "pdag { w2 -- w1 -- drug; w1 <-> sex @-> w2 }",
    ],
)
def test_links_without_a_direction_count_only_in_a_network(rats, text):
    found = parse_structure(text, rats)
    assert (found.arrows, found.network) == ((), CHAIN)
    assert found.notes[0].startswith("Skipped sex – w1 and sex – w2")
    assert found.notes[1].startswith("No direction is given for drug – w1 and w1 – w2")


def test_any_skeleton_with_its_colliders_gives_a_network_of_that_class():
    rng = random.Random(0)
    for _ in range(300):
        names = rng.sample("abcdefg", 7)
        dag = [pair for pair in combinations(names, 2) if rng.random() < 0.4]
        in_collider = [
            (a, c) for a, c in dag if any(d == c and a != b and {(a, b), (b, a)}.isdisjoint(dag) for b, d in dag)
        ]
        loose = [pair for pair in dag if pair not in in_collider]
        network = oriented(in_collider, loose, ())
        assert nx.is_directed_acyclic_graph(nx.DiGraph(network)) and equivalent(network, dag)
        assert oriented(dag + [pair[::-1] for pair in loose], (), ()) == network


def test_knowledge_gives_tiers_and_the_arrows_that_their_marks_forbid(rats):
    assert parse_structure(KNOWLEDGE, rats).rules == cgapp.Constraints(
        forbidden=[("sex", "drug"), ("drug", "sex"), ("sex", "w2"), ("drug", "w2")],
        required=[("drug", "w1")],
        tiers=[["sex", "drug"], ["w1"], ["w2"]],
    )


def test_knowledge_expands_wildcards_and_groups(rats):
    rules = parse_structure("/knowledge\nforbiddirect\nsex w*\nrequiredgroup\ndrug\nw1 w2", rats).rules
    assert (rules.forbidden, rules.required) == ((("sex", "w1"), ("sex", "w2")), (("drug", "w1"), ("drug", "w2")))


def test_knowledge_takes_quoted_names_and_wildcards_that_mind_the_case():
    data = cgapp.load(examples.rats().rename(columns={"w1": "week 1", "w2": "Week [2]"}))
    rules = parse_structure('/knowledge\nforbiddirect\nsex w*\ndrug "*[2]"\nrequiredirect\ndrug "week 1"', data).rules
    assert (rules.forbidden, rules.required) == ((("drug", "Week [2]"), ("sex", "week 1")), (("drug", "week 1"),))


def test_in_knowledge_the_last_tier_wins(rats):
    found = parse_structure("/knowledge\naddtemporal\n2* *\n3 w2\n1 sex drug", rats)
    assert found.rules == cgapp.Constraints(tiers=[["sex", "drug"], ["w1"], ["w2"]])
    assert found.notes == ("“w2”, “sex”, “drug”: in more than one tier, so the last one holds.",)


@pytest.mark.parametrize("ban", ["forbiddirect\nw* w*", "forbiddengroup\nw1 w2\nw1 w2", "addtemporal\n1* w1 w2"])
def test_in_knowledge_a_later_required_arrow_beats_a_ban(rats, ban):
    found = parse_structure(f"/knowledge\n{ban}\nrequiredirect\nw1 w2", rats)
    assert (found.rules.forbidden, found.rules.required) == ((("w2", "w1"),), (("w1", "w2"),))
    assert found.notes == ("w1 → w2: forbidden, but then required, which holds.",)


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
        (b"/knowledge\nrequiredirect\nw1 w2\nforbiddirect\nw1 w2", "both required and forbidden"),
        (b"/knowledge\nforbiddirect\nsex W*", "no column for “W\\*”"),
        (BIF[: BIF.index("probability (w2")].encode(), "no probability block"),
        (b"dag {\nsex -> drug\nw1 => w2\n}", "at “w1 => w2”"),
        (b"digraph { sex -> drug", "cannot be read"),
        pytest.param(b"digraph " + b"{" * 5000 + b"}" * 5000, "too many braces", id="nested"),
        pytest.param(b"dag {" + b"a " * 10**6 + b"}", "over 1,000,000 characters", id="long"),
        (b"<graphml><graph>", "GraphML file cannot be read"),
        (b"Graph Nodes:\nsex;drug", "incomplete"),
        (b"Graph Edges:\n1. sex drug", "not an edge"),
        (MATRIX.replace(",1,", ",0.37,").encode(), "has 0.37 in the row “drug”"),
        (MATRIX.replace(",1,", ",n/a,").encode(), "has n/a in the row"),
        (f"{MATRIX}\nTotal,0,1,1".encode(), "no column for “Total”\\."),
        (MATRIX.replace(",1,", ",-1,").encode(), "has -1 in the row"),
        (b"from,to,strength,direction\nsex,w1,high,1", "from 0 to 1"),
        pytest.param(b" " * (MOST_BYTES + 1), "limit", id="too large"),
    ],
)
def test_bad_files_are_refused_with_the_cause(rats, content, cause):
    with pytest.raises(cgapp.InputError, match=cause):
        read_structure(content, rats)


def test_no_garbled_file_gives_anything_but_arrows_or_a_refusal(rats):
    rng, read = random.Random(0), 0
    texts = [NET, BIF, DSC, DOT, DAGITTY, TETRAD, MATRIX, KNOWLEDGE, to_graphml(rats, CHAIN)]
    texts += ["[sex][w1|drug:sex]", "from,to,strength,direction\ndrug,w1,1,1"]
    for _ in range(3000):
        content = bytearray(rng.choice(texts).encode())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(content) + 1)
            content[start : start + rng.randint(0, 3)] = rng.choice(
                [b"", rng.randbytes(1), *b'" [ | { * \n'.split(b" ")]
            )
        try:
            arrows = read_structure(bytes(content), rats, skip_unknown=True).network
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
