import io
import random
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import altair as alt
import pandas as pd
import pytest
from PIL import Image

from cgapp import Constraints, InputError
from cgapp.drawing.network import CLEAR, SHADED
from cgapp.drawing.nodes import NODE_HEIGHT, node_width
from cgapp.formats import Nodes, chart_png, chart_svg, layered_positions, network_svg, svg_to_png


def random_network(count, density, seed):
    rng = random.Random(seed)
    names = [rng.choice(["x", "Blood pressure ", "体重", "W" * 40]) + str(i) for i in range(count)]
    arrows = {(rng.choice(names[:i]), names[i]) for i in range(1, count) for _ in range(rng.randint(0, density))}
    rng.shuffle(names)
    return Nodes(names, names[: count // 3]), sorted(arrows)


def groups(svg, kind):
    return ElementTree.fromstring(svg).findall(f"{{*}}g[@class='{kind}']")


@pytest.mark.parametrize("density", [0, 1, 3])
@pytest.mark.parametrize("count", [1, 2, 4, 5, 6, 7, 13, 14, 20, 60, 300])
def test_nodes_never_overlap_and_arrows_run_rightwards(count, density):
    nodes, arrows = random_network(count, density, seed=count)
    places = layered_positions(nodes, arrows)
    assert set(places) == set(nodes.variables)
    widths = {name: node_width(name) for name in places}
    for (a, (ax, ay)), (b, (bx, by)) in combinations(places.items(), 2):
        assert abs(ax - bx) >= (widths[a] + widths[b]) / 2 or abs(ay - by) >= NODE_HEIGHT
    assert count <= 6 or all(places[parent][0] < places[child][0] for parent, child in arrows)


def test_layout_ignores_the_order_of_arrows_and_tolerates_cycles():
    nodes, arrows = random_network(20, 2, seed=1)
    assert layered_positions(nodes, arrows) == layered_positions(nodes, arrows[::-1])
    both_ways = arrows + [arrow[::-1] for arrow in arrows]
    assert len(groups(network_svg(nodes, both_ways), "arrow")) == len(both_ways)


def test_names_stay_text_and_discrete_nodes_are_shaded(awkward):
    data, arrows = awkward
    nodes = groups(network_svg(data, arrows), "node")
    fills = {node.find("{*}text").text: node.find("{*}rect").get("fill") for node in nodes}
    assert fills == {name: SHADED if name in data.discrete else CLEAR for name in data.variables}


def test_kinds_of_arrow_differ_in_more_than_colour():
    nodes, arrow = Nodes(["a", "b"]), [("a", "b")]
    lines = [
        groups(network_svg(nodes, arrow, **{kind: arrow} if kind else {}), "arrow")[0].find("{*}path")
        for kind in (None, "reversible", "added", "removed")
    ]
    assert len({(line.get("stroke-width"), line.get("stroke-dasharray")) for line in lines}) == 4


def test_an_arrow_bends_round_a_node_in_its_way_inside_the_same_frame():
    nodes, places = Nodes(["a", "b", "c", "d"]), {"a": (0, 0), "b": (150, 0), "c": (300, 0), "d": (0, 100)}
    bent, empty = network_svg(nodes, [("a", "c")], places), network_svg(nodes, [], places)
    start, control, end = (float(p.split(",")[1]) for p in groups(bent, "arrow")[0][0].get("d").split())
    assert abs(start + 2 * control + end) / 4 > NODE_HEIGHT / 2
    assert ElementTree.fromstring(bent).get("viewBox") == ElementTree.fromstring(empty).get("viewBox")


def test_pictures_are_made_offline_and_stay_bounded():
    chart = alt.Chart(pd.DataFrame({"x": ["<b>a</b>", "b"], "y": [1, 2]})).mark_bar().encode(x="x", y="y")
    assert "<b>a</b>" in ElementTree.fromstring(chart_svg(chart)).itertext()
    assert len(Image.open(io.BytesIO(chart_png(chart))).getcolors(10**6)) > 2
    far_apart = network_svg(Nodes(["a", "b"]), [("a", "b")], {"a": (0, 0), "b": (50_000, 50_000)})
    width, height = Image.open(io.BytesIO(svg_to_png(far_apart))).size
    assert width * height < 17e6


def test_a_chart_may_hold_a_dataframe_and_a_bad_one_does_not_spoil_the_next():
    with pytest.raises(ValueError, match="conversion failed"):
        chart_svg({"mark": "no such mark"})
    chart = {"data": pd.DataFrame({"x": ["体重"]}), "mark": "text", "encoding": {"text": {"field": "x"}}}
    assert "体重" in ElementTree.fromstring(chart_svg(chart)).itertext()


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, cgapp.formats, cgapp.cli; print(*{'streamlit', 'numpy', 'pandas', 'altair'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_arrows_may_be_lists_but_must_join_variables():
    nodes = Nodes(["a", "b"])
    assert network_svg(nodes, [["a", "b"]]) == network_svg(nodes, [("a", "b")])
    with pytest.raises(InputError, match="no variable c"):
        network_svg(nodes, [("a", "c")])


def test_a_required_arrow_is_marked_only_where_the_network_has_it():
    rules = Constraints(required=[("a", "b"), ("a", "c")])
    svg = network_svg(Nodes(["a", "b", "c"]), [("a", "b"), ("b", "c")], rules=rules, reversible=[("a", "b")])
    assert [arrow.find(".//{*}circle") is not None for arrow in groups(svg, "arrow")] == [False, True]
    assert ElementTree.fromstring(svg).get("aria-label") == "Network with a → b (required), b → c"


def test_long_names_are_not_cut_to_the_same_label():
    names = [f"How satisfied were you with the {thing} during your last visit?" for thing in ("price", "staff")]
    labels = [node.find("{*}text").text for node in groups(network_svg(Nodes(names), []), "node")]
    assert "price" in labels[0] and "staff" in labels[1]
