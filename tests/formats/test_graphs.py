from xml.etree import ElementTree

import networkx as nx
import pytest

import cgapp
from cgapp.formats import model_string, to_dagitty, to_dot, to_graphml, to_networkx
from cgapp.formats.graphs import dagitty_names, model_string_names
from tests.programs import graphviz, in_r


def test_the_model_string_follows_the_order_of_the_columns(rats):
    assert model_string(rats, [("w2", "w1"), ("drug", "w1")]) == "[sex][drug][w1|drug:w2][w2]"


def test_names_change_only_where_they_must_and_stay_distinct():
    assert model_string_names(["a|b", "a.b", "a:b", "c d"]) == {
        "a|b": "a.b_2",
        "a.b": "a.b",
        "a:b": "a.b_3",
        "c d": "c d",
    }


@pytest.mark.parametrize("write", [model_string, to_dagitty, to_dot, to_graphml, to_networkx])
def test_an_impossible_network_is_refused(rats, write):
    with pytest.raises(cgapp.InputError, match="form a cycle"):
        write(rats, [("w1", "drug"), ("drug", "w1")])


READERS = {
    "bnlearn": 'found <- arcs(model2network(string)); writeLines(paste(found[, 1], found[, 2], sep = "\\t"))',
    "deal": """
        table <- read.csv("table.csv", check.names = FALSE, stringsAsFactors = TRUE)
        nodes <- as.network(string, network(table))$nodes
        for (node in nodes) for (parent in node$parents) writeLines(paste(names(nodes)[parent], node$name, sep = "\\t"))
    """,
}


@pytest.mark.parametrize("package", READERS)
def test_r_reads_the_model_string(awkward, package, tmp_path):
    data, arrows = awkward
    names = model_string_names(data.variables)
    data.frame.rename(columns=names).to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "network.txt").write_text(model_string(data, arrows) + "\n", encoding="utf-8")
    lines = in_r(package, 'string <- readLines("network.txt")\n' + READERS[package], tmp_path)
    assert sorted(lines) == sorted(f"{names[parent]}\t{names[child]}" for parent, child in arrows)


def test_graphviz_draws_every_name_as_it_is(awkward):
    data, arrows = awkward
    drawn = graphviz(to_dot(data, arrows, reversible=arrows[:1]))
    assert not drawn.stderr
    svg = ElementTree.fromstring(drawn.stdout)
    assert sorted(text.text for text in svg.iterfind(".//{*}text")) == sorted(data.variables)
    lines = svg.findall(".//{*}g[@class='edge']/{*}path")
    assert (len(lines), sum("stroke-dasharray" in line.attrib for line in lines)) == (len(arrows), 1)


def test_graphml_keeps_kinds_places_and_reversibility(awkward):
    data, arrows = awkward
    graph = nx.parse_graphml(to_graphml(data, arrows, arrows[:1], {"体重": (1, 2)}))
    assert sorted(graph.edges(data="reversible")) == [(*arrow, arrow == arrows[0]) for arrow in arrows]
    assert tuple(name for name, kind in graph.nodes(data="kind") if kind == "discrete") == data.discrete
    assert graph.nodes["体重"] == {"kind": "continuous", "x": 1.0, "y": 2.0, "label": "体重"}


def test_graphml_has_the_booleans_of_xml(rats):
    text = to_graphml(rats, [("sex", "w1"), ("w1", "w2")], [("w1", "w2")], required=[("sex", "w1")])
    edges = ElementTree.fromstring(text).iterfind(".//{*}edge")
    assert [{field.get("key"): field.text for field in edge} for edge in edges] == [
        {"reversible": "false", "required": "true"},
        {"reversible": "true", "required": "false"},
    ]


def drawn_texts(dot):
    drawn = graphviz(dot)
    assert not drawn.stderr
    return sorted(text.text for text in ElementTree.fromstring(drawn.stdout).iterfind(".//{*}text"))


def test_graphviz_keeps_reserved_names_and_says_which_arrow_is_required(punctuated):
    data, arrows = punctuated.data, punctuated.arrows
    expected = [name.replace("\x01", " ") for name in data.variables] + ["required"]
    assert drawn_texts(to_dot(data, arrows, required=arrows[:1])) == sorted(expected)


def test_a_control_character_leaves_dot_and_graphml_valid(cases):
    data = cgapp.load(cases / "control-character.csv")
    assert drawn_texts(to_dot(data, [data.variables])) == ["a ", "b"]
    assert list(nx.parse_graphml(to_graphml(data, [data.variables])).edges) == [("a ", "b")]


def test_dagitty_reads_every_name_and_what_it_writes_comes_back(awkward, punctuated, tmp_path):
    for data, arrows in (awkward, (punctuated.data, punctuated.arrows)):
        (tmp_path / "ours.txt").write_text(to_dagitty(data, arrows, required=arrows[:1]), encoding="utf-8")
        code = """
            graph <- dagitty(paste(readLines("ours.txt"), collapse = "\\n")); found <- edges(graph)
            writeLines(paste(found$v, found$e, found$w)); writeLines(graph, "theirs.txt")
        """
        names = dagitty_names(data.variables)
        assert sorted(in_r("dagitty", code, tmp_path)) == sorted(f"{names[a]} -> {names[b]}" for a, b in arrows)
        assert cgapp.formats.read_structure(tmp_path / "theirs.txt", data).arrows == arrows


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")  # pgmpy's own, from pyparsing
def test_pgmpy_reads_dagitty(rats):
    from pgmpy.base import DAG

    arrows = [("drug", "w1"), ("w1", "w2")]
    graph = DAG.from_dagitty(to_dagitty(rats, arrows))
    assert (sorted(graph.edges), set(graph.nodes)) == (arrows, set(rats.variables))
