import pytest

import cgapp
from cgapp.analysis import dag_priors, prior_networks, scales, uses_data_twice
from cgapp.analysis.alternatives import worst_network
from cgapp.prior import freeze

TABLES_3_TO_8 = {
    ("Empty", 12): -160.224392846,
    ("Empty", 2000): -169.377244582,
    ("Best", 12): -149.204785633,
    ("Best", 2000): -141.550993116,
    ("Sex", 12): -160.194786679,
    ("Sex", 2000): -167.994418818,
}


def test_the_usual_prior_networks_give_tables_3_to_8(rats, paper):
    priors = prior_networks(rats, *paper, named={"Sex": (("sex", "w1"), ("sex", "w2"))})
    assert priors.pop("Worst").network == (("drug", "w2"), ("sex", "w1"), ("sex", "w2"))  # the last of Table 3
    grid = cgapp.compare_priors(rats, priors, paper[1], iss=[12, 2000])
    best = grid.rankings[grid.rankings["rank"] == 1].set_index(["prior", "iss"])
    assert best.log_score.to_dict() == pytest.approx(TABLES_3_TO_8, abs=1e-6)
    links = grid.links.set_index(["prior", "iss", "link"]).probability
    assert links["Sex", 2000, "sex → w1"] == pytest.approx(0.728640388, abs=1e-6)
    assert "by all of them: drug → w1 and w1 → w2." in grid.verdict


def test_drawn_and_named_networks_join_without_replacing_any(rats):
    prior = cgapp.Prior(network=[("sex", "w1")])
    priors = prior_networks(rats, prior, named={"Best": (("w2", "w1"),)})
    assert list(priors) == ["Empty", "Drawn", "Best", "Worst", "Best (named)"]
    assert priors["Drawn"] == prior


def test_a_scale_is_skipped_where_it_is_not_valid(rats):
    grid = cgapp.compare_priors(rats, scales(cgapp.Prior()), iss=[2, 10, 24])
    assert set(grid.skipped) == {("Bøttcher", 2), ("Heckerman", 2), ("Heckerman", 10)}
    assert "above 12" in grid.skipped["Heckerman", 10]
    with pytest.raises(cgapp.InputError, match="None of these priors"):
        cgapp.compare_priors(rats, {"paper": cgapp.Prior(scale="bottcher")}, iss=[2])


def test_sparser_dag_priors_expect_fewer_links(mixed):
    grid = cgapp.compare_priors(mixed, dag_priors(mixed, cgapp.Prior(arrow_odds=3)), iss=[5])
    expected = grid.links.groupby("prior").probability.sum()
    assert expected["Yours"] > expected["Uniform"] > expected["Sparse"] > expected["Very sparse"]


def test_a_poor_network_of_a_large_space_keeps_the_rules(mixed):
    rules = cgapp.Constraints(required=[("d1", "d2")], tiers=[["c3"], ["c1", "c2"]])
    worst = worst_network(mixed, cgapp.Prior(), rules)
    assert ("d1", "d2") in worst
    assert all(rules.allowed(mixed).loc[arrow] for arrow in worst)
    assert cgapp.score(mixed, worst) < cgapp.score(mixed, rules.required)


def test_the_data_are_used_twice_only_where_parameters_are_fitted(rats, counted_table):
    table = counted_table([[3, 4], [5, 1]])
    assert uses_data_twice(rats, cgapp.Prior())
    assert not uses_data_twice(rats, freeze(rats, cgapp.Prior()))
    assert not uses_data_twice(table, cgapp.Prior())
    assert uses_data_twice(table, cgapp.Prior(network=[("a", "b")]))
