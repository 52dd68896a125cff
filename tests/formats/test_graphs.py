from xml.etree import ElementTree

import networkx as nx
import pytest

import cgapp
from cgapp.formats import model_string, to_dot, to_graphml, to_networkx
from cgapp.formats.graphs import model_string_names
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


@pytest.mark.parametrize("write", [model_string, to_dot, to_graphml, to_networkx])
def test_an_impossible_network_is_refused(rats, write):
    with pytest.raises(cgapp.InputError, match="w1 → drug"):
        write(rats, [("w1", "drug")])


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
