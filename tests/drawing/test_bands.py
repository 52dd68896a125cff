import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest

from cgapp import Constraints
from cgapp.drawing.bands import banded
from cgapp.formats import layered_positions, network_svg
from tests.formats.test_drawing import groups, random_network


def random_tiers(names, rng):
    tiers = [[] for _ in range(rng.randint(1, 5))]
    for name in rng.sample(names, rng.choice([1, len(names) // 3 + 1, len(names)])):
        rng.choice(tiers).append(name)
    return [tier for tier in tiers if tier]


def rectangle(group):
    """Left, top, right and bottom, as a reader of the SVG finds them."""
    x, y, width, height = (float(group.find("{*}rect").get(side)) for side in ("x", "y", "width", "height"))
    dx, dy = map(float, group.get("transform", "translate(0,0)")[10:-1].split(","))
    return x + dx, y + dy, x + dx + width, y + dy + height


def meet(one, other):
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def inside(one, other):
    return other[0] <= one[0] and other[1] <= one[1] and one[2] <= other[2] + 1 and one[3] <= other[3] + 1


@pytest.mark.parametrize("arranged", ["by the tiers", "before the tiers were set", "for other tiers"])
def test_a_node_is_drawn_in_a_band_exactly_if_it_is_in_that_tier(arranged):
    for seed in range(25):
        rng = random.Random(seed)
        data, arrows = random_network(rng.choice([2, 4, 7, 12, 30]), rng.choice([0, 0, 1]), seed)
        tiers, others = (random_tiers(data.variables, rng) for _ in range(2))
        given = {"by the tiers": tiers, "before the tiers were set": (), "for other tiers": others}[arranged]
        places = layered_positions(data, arrows, given)
        svg = network_svg(data, arrows, places, rules=Constraints(tiers=tiers))

        nodes = {node.find("{*}title").text: rectangle(node) for node in groups(svg, "node")}
        bands = list(map(rectangle, groups(svg, "band")))
        left, top, width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split())
        assert all(before[2] <= after[0] for before, after in pairwise(bands))
        assert not any(meet(*pair) for pair in combinations(nodes.values(), 2))
        for band, tier in zip(bands, tiers, strict=True):
            assert inside(band, (left, top, left + width, top + height))
            assert all(inside(box, band) if name in tier else not meet(box, band) for name, box in nodes.items())
        once = banded(places, tiers)
        assert banded(once, tiers) == once
        assert arranged != "by the tiers" or once == places


def test_places_that_suit_the_tiers_are_kept_and_a_tier_keeps_its_number_in_a_part_of_the_network():
    places = {"sex": (-110, -70), "drug": (110, -70), "w1": (-110, 70), "w2": (110, 70)}
    assert banded(places, [["w1"], ["w2"]]) == places
    data, _ = random_network(3, 0, seed=0)
    svg = network_svg(data, [], rules=Constraints(tiers=[["not drawn"], data.variables[:1]]))
    assert [band.find("{*}text").text for band in groups(svg, "band")] == ["Tier 2"]
