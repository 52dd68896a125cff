"""Slow and literal versions of the method, and random small problems to compare them on."""

import itertools
import math
from collections import defaultdict
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from scipy import linalg, special, stats

import cgapp
from cgapp.prior import prior_parameters
from cgapp.search import family_score


def random_table(rng, discrete, continuous, rows):
    columns = {}
    for number in range(discrete):
        levels = rng.integers(2, 4)
        noise = rng.integers(levels, size=rows)
        copied = list(columns.values())[rng.integers(number)] % levels if number else noise
        columns[f"d{number}"] = np.where(rng.random(rows) < 0.4, copied, noise)
        columns[f"d{number}"][:levels] = range(levels)
    for number in range(continuous):
        signal = sum(rng.normal() * (rng.random() < 0.5) * column / column.std() for column in columns.values())
        columns[f"c{number}"] = (signal + rng.normal(size=rows) + rng.normal()) * 10 ** rng.uniform(-1, 1)
    return pd.DataFrame(columns)[rng.permutation(list(columns))]


def as_it_is(table):
    return cgapp.load(
        table,
        discrete=[name for name in table if name.startswith("d")],
        continuous=[name for name in table if name.startswith("c")],
    )


def random_dag(rng, data, chance=0.5, logits=False):
    order = [*rng.permutation(data.discrete).tolist(), *rng.permutation(data.continuous).tolist()]
    order = rng.permutation(order).tolist() if logits else order
    return [pair for pair in itertools.combinations(order, 2) if rng.random() < chance]


def random_rules(rng, data, logits=False):
    required = random_dag(rng, data, 0.12, logits)
    order = list(nx.topological_sort(digraph(data, required)))
    tiered = [name for name in order if rng.random() < 0.4]
    forbidden = [pair for pair in itertools.permutations(order, 2) if pair not in required and rng.random() < 0.15]
    most = max([1, *(sum(child == name for _, child in required) for name in order)])
    limit = None if rng.random() < 0.5 else most + int(rng.integers(2))
    tiers = [tiered[: len(tiered) // 2], tiered[len(tiered) // 2 :]]
    return cgapp.Constraints(forbidden, required, tiers, limit, any_direction=logits and rng.random() < 0.5)


def random_prior(rng, data, regression="separate"):
    pairs = list(itertools.permutations(data.variables, 2))
    return cgapp.Prior(
        iss=10 ** rng.uniform(-0.5, 2),
        network=random_dag(rng, data, rng.choice([0, 0.5])),
        arrow_odds=rng.choice([1, 0.3, 2, None]),
        beliefs={pair: rng.uniform(0.05, 0.95) for pair in pairs if rng.random() < 0.15},
        observed_frequencies=rng.random() < 0.5,
        regression=regression,
    )


def digraph(data, arrows):
    graph = nx.DiGraph(list(arrows))
    graph.add_nodes_from(data.variables)
    return graph


def keeps(data, rules, arrows, prior=None):
    tier = {name: rank for rank, names in enumerate(rules.tiers) for name in names}

    def may_be_logit(a, b):
        earlier = tier.get(a, math.inf) < tier.get(b, -math.inf) or nx.has_path(digraph(data, rules.required), a, b)
        only_way = (earlier or (b, a) in rules.forbidden) and (prior or cgapp.Prior()).regression != "separate"
        return rules.any_direction or (a, b) in rules.required or only_way

    children = [child for _, child in arrows]
    return (
        set(rules.required) <= set(arrows)
        and not set(rules.forbidden) & set(arrows)
        and not any(tier[a] > tier[b] for a, b in arrows if a in tier and b in tier)
        and all(may_be_logit(a, b) for a, b in arrows if a in data.continuous and b in data.discrete)
        and (rules.max_parents is None or all(children.count(child) <= rules.max_parents for child in children))
        and nx.is_directed_acyclic_graph(digraph(data, arrows))
    )


def all_dags(data, rules, prior=None):
    def possible(arrow):
        return keeps(data, replace(rules, max_parents=None), {*rules.required, arrow}, prior)

    options = [[None, *filter(possible, (pair, pair[::-1]))] for pair in itertools.combinations(data.variables, 2)]
    graphs = (tuple(sorted(filter(None, chosen))) for chosen in itertools.product(*options))
    return [arrows for arrows in graphs if keeps(data, rules, arrows, prior)]


def pattern(arrows):
    """Verma and Pearl: the skeleton and the colliders."""
    links = frozenset(map(frozenset, arrows))
    return links, frozenset(
        (a, c, b) for a, c in arrows for b, d in arrows if c == d and a < b and frozenset((a, b)) not in links
    )


def log_prior(data, prior, arrows):
    odds = {arrow: belief / (1 - belief) for arrow, belief in prior.beliefs.items()}
    children = [child for _, child in arrows]
    return sum(
        math.log(odds.get(arrow, prior.odds_per_arrow(len(data.variables))))
        + math.log(1 + prior.growth * children[:place].count(arrow[1]))
        for place, arrow in enumerate(arrows)
    )


def posterior(data, prior, rules):
    """Every allowed DAG's log posterior, up to a constant, grouped by class."""
    families, classes = {}, defaultdict(dict)
    for arrows in all_dags(data, rules, prior):
        total = log_prior(data, prior, arrows)
        for child in data.variables:
            family = (child, tuple(a for a, b in arrows if b == child))
            if family not in families:
                families[family] = family_score(data, *family, prior)
            total += families[family]
        classes[pattern(arrows)][arrows] = total
    return classes


def joint_cells(data, prior):
    """§7.1: α, ν, ρ, μ and Φ in every cell of the joint discrete table."""
    parameters, names = prior_parameters(data, prior), list(data.continuous)
    for levels in itertools.product(*(range(len(data.levels[name])) for name in data.discrete)):
        cell = dict(zip(data.discrete, levels, strict=True))
        row = {}
        for name, node in parameters.items():
            row[name] = 0
            for parent in node.parents:
                row[name] = row[name] * len(data.levels[parent]) + cell[parent]
        p = math.prod(parameters[name].probabilities[row[name]][cell[name]] for name in data.discrete)
        slopes = np.zeros((len(names), len(names)))
        for i, name in enumerate(names):
            slopes[i, [names.index(other) for other in parameters[name].regressors]] = parameters[name].slopes[
                row[name]
            ]
        spread = np.linalg.inv(np.eye(len(names)) - slopes)
        mu = spread @ [parameters[name].intercepts[row[name]] for name in names]
        sigma = spread @ np.diag([parameters[name].variances[row[name]] for name in names]) @ spread.T
        nu, rho = (prior.nu or prior.iss) * p, (prior.rho or prior.iss) * p
        factor = {"proportional": nu, "bottcher": nu - 1, "heckerman": nu * (rho - 2) / (nu + 1)}[prior.scale]
        yield cell, prior.iss * p, nu, rho, mu, factor * sigma


def master(cells, configuration):
    """§7.1: the cells of one configuration, pooled."""
    alpha, nu, rho, mu, phi = zip(
        *(rest for cell, *rest in cells if configuration.items() <= cell.items()), strict=True
    )
    mean = np.average(mu, axis=0, weights=nu)
    between = sum(weight * np.outer(own - mean, own - mean) for weight, own in zip(nu, mu, strict=True))
    return sum(alpha), sum(nu), sum(rho), mean, sum(phi) + between


def literal_score(data, arrows, prior):
    """§5.2, with the local priors of §6.2: Dirichlet ratios and multivariate t densities."""
    cells, total = list(joint_cells(data, prior)), 0.0
    codes = dict(zip(data.discrete, data.codes, strict=True))
    for child in data.variables:
        factors = [a for a, b in arrows if b == child and a in data.discrete]
        given = [data.continuous.index(a) for a, b in arrows if b == child and a in data.continuous]
        before = total
        for levels in itertools.product(*(range(len(data.levels[name])) for name in factors)):
            configuration = dict(zip(factors, levels, strict=True))
            rows = np.all(
                [np.ones(data.rows, bool), *(codes[f] == level for f, level in configuration.items())], axis=0
            )
            if not rows.any():
                continue
            if child in data.discrete:
                own = range(len(data.levels[child]))
                alpha = np.array([master(cells, configuration | {child: level})[0] for level in own])
                counts = np.bincount(codes[child][rows], minlength=len(own))
                total += special.gammaln(alpha.sum()) - special.gammaln(alpha.sum() + counts.sum())
                total += np.sum(special.gammaln(alpha + counts) - special.gammaln(alpha))
                continue
            _, nu, rho, mu, phi = master(cells, configuration)
            v, inverse = data.continuous.index(child), np.linalg.inv(phi[np.ix_(given, given)])
            beta, pull = inverse @ phi[given, v], inverse @ mu[given]
            tau_inverse = np.block([[np.array([[1 / nu + mu[given] @ pull]]), -pull[None]], [-pull[:, None], inverse]])
            z = np.column_stack([np.ones(rows.sum()), data.values[given][:, rows].T])
            degrees = rho + len(given)
            shape = (phi[v, v] - phi[v, given] @ beta) / degrees * (np.eye(len(z)) + z @ tau_inverse @ z.T)
            location = z @ [mu[v] - beta @ mu[given], *beta]
            total += stats.multivariate_t(location, shape, df=degrees).logpdf(data.values[v][rows])
        if factors and child in data.continuous and prior.regression != "separate":
            additive = literal_additive(data, child, [a for a, b in arrows if b == child], prior)[0]
            either = np.logaddexp(additive, total - before) - math.log(2)
            total = before + (either if prior.regression == "either" else additive)
    return total


def main_effects(data, codes, parents):
    """For each discrete parent, orthonormal contrasts of these `codes` [variable, row]; as [column, row]."""
    factors = [data.discrete.index(name) for name in parents if name in data.levels]
    parts = [linalg.helmert(len(data.levels[data.discrete[factor]]))[:, codes[factor]] for factor in factors]
    return np.vstack([np.empty((0, codes.shape[1])), *parts])


def literal_additive(data, child, parents, prior):
    """One regression whose prior is the joint table's cells, pooled: its log multivariate t, and its posterior mean."""
    measures = [data.continuous.index(name) for name in (*parents, child) if name in data.continuous]
    cells, _, nus, rhos, mus, phis = zip(*joint_cells(data, prior), strict=True)
    contrasts = main_effects(data, np.array([list(cell.values()) for cell in cells]).T, parents)
    points, nu, shifts = np.vstack([contrasts, np.array(mus)[:, measures].T]), sum(nus), len(contrasts)
    mu, phi = np.average(points, axis=1, weights=nus), nu * np.atleast_2d(np.cov(points, aweights=nus, ddof=0))
    phi[shifts:, shifts:] += sum(phis)[np.ix_(measures, measures)]
    phi[:shifts, :shifts] *= max(nu, min(prior.slope_rows / 8, 32 * nu)) / nu
    x = np.vstack([main_effects(data, data.codes, parents), data.values[measures[:-1]]]).T - mu[:-1]
    inverse, y = np.linalg.inv(phi[:-1, :-1]), data.values[measures[-1]]
    beta, degrees = inverse @ phi[:-1, -1], sum(rhos) + x.shape[1]
    spread = 1 / nu + x @ inverse @ x.T
    shape, location = (phi[-1, -1] - phi[-1, :-1] @ beta) / degrees * (np.eye(len(y)) + spread), mu[-1] + x @ beta
    fitted = location + spread @ np.linalg.solve(np.eye(len(y)) + spread, y - location)
    return stats.multivariate_t(location, shape, df=degrees).logpdf(y), fitted
