"""Other priors that one might have chosen: prior networks, scales, forms and DAG priors."""

from collections.abc import Mapping
from dataclasses import replace

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Arrows, Constraints, as_prior_network, count_allowed, parents_of
from cgapp.prior import Prior, aligned
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import family_score, learn

_MOST_RANKED = 1000
_MOST_FAMILIES = 3000


@checked
def prior_networks(
    data: Dataset,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    named: Mapping[str, Arrows] | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Prior]:
    """`prior` with the empty, its own ("Drawn"), the best, the worst and each named network as the prior network.

    As in Bøttcher §9.5, best and worst are judged under the empty prior network. Arrows from a measurement to a
    category are reversed, since a prior network cannot have them.
    """
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    empty = replace(prior, network=(), parameters={})
    ranking = learn(data, empty, rules, top=1, seed=seed, effort=0.3, progress=portion(progress, 0, 0.5))
    if ranking.cancelled:
        raise Cancelled
    priors = {"Empty": empty} | ({"Drawn": prior} if prior != empty else {})
    priors["Best"] = empty.with_network(as_prior_network(data, ranking.networks[0].arrows))
    worst = worst_network(data, empty, rules, progress=portion(progress, 0.5, 1))
    priors["Worst"] = empty.with_network(as_prior_network(data, worst))
    for name, arrows in (named or {}).items():
        priors[f"{name} (named)" if name in priors else name] = empty.with_network(as_prior_network(data, arrows))
    return priors


@checked
def scales(prior: Prior) -> dict[str, Prior]:
    """`prior` under each of the three scales of §7.1. A `regression` that it leaves unset follows the scale."""
    names = {"Proportional": "proportional", "Bøttcher": "bottcher", "Heckerman": "heckerman"}
    return {label: replace(prior, scale=scale) for label, scale in names.items()}


@checked
def regressions(prior: Prior) -> dict[str, Prior]:
    """`prior` with either form of regression, with the additive one alone, and as Bøttcher's model."""
    names = {"Either form": "either", "Additive": "additive", "Separate": "separate"}
    return {label: replace(prior, regression=form) for label, form in names.items()}


@checked
def dag_priors(data: Dataset, prior: Prior) -> dict[str, Prior]:
    """`prior` under a uniform, the sparse and a ten times sparser DAG prior, and its own if that is none of them."""
    sparse = replace(prior, arrow_odds=None, arrow_growth=None, beliefs={})
    tenth = sparse.odds_per_arrow(len(data.variables)) / 10
    priors = {
        "Uniform": replace(sparse, arrow_odds=1.0),
        "Sparse": sparse,
        "Very sparse": replace(sparse, arrow_odds=tenth, arrow_growth=sparse.growth),
    }
    return priors if prior in priors.values() else priors | {"Yours": prior}


def uses_data_twice(data: Dataset, prior: Prior) -> bool:
    """Whether any of the prior network's parameters are fitted to the data that are then scored (§9.2)."""
    parents = parents_of(data.variables, prior.network)
    fitted = (node for node in data.variables if node not in prior.parameters)
    return any(node in data.continuous or parents[node] or prior.observed_frequencies for node in fitted)


def worst_network(data: Dataset, prior: Prior, rules: Constraints, *, progress: Progress = silent) -> Arrows:
    """The least probable allowed network where all can be ranked; otherwise a poor one.

    The true worst of a large space is far too dense to serve as a prior network, so each node then takes the one
    parent that lowers its score most.
    """
    count = count_allowed(data, rules, prior) if len(data.variables) <= 12 else None
    if count is not None and count <= _MOST_RANKED:
        return learn(data, prior, rules, method="exact", top=count).networks[-1].arrows

    import networkx as nx

    graph = nx.DiGraph(rules.required)
    graph.add_nodes_from(data.variables)
    allowed = rules.allowed(data, prior)
    for number, child in enumerate(sorted(data.variables)):
        progress(number / len(data.variables), "Looking for a poor network")
        if graph.in_degree(child) or rules.max_parents == 0:
            continue
        candidates = sorted(set(allowed.index[allowed[child]]) - nx.descendants(graph, child))
        families = [(), *((parent,) for parent in candidates[: _MOST_FAMILIES // len(data.variables)])]
        worst = min(families, key=lambda parents: family_score(data, child, parents, prior))
        graph.add_edges_from((parent, child) for parent in worst)
    return tuple(sorted(graph.edges))
