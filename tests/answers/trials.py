"""Trials of the defaults on tables whose truth is known. The tests run a few of each, and the benchmarks many."""

import networkx as nx
import numpy as np
import pandas as pd

import cgapp

PLANTED = {("group", "dose"), ("dose", "response"), ("level", "marker"), ("group", "habit")}


def planted(rows, seed):
    """Four strong links among a skewed, a nearly determined and a counted measurement, beside unbalanced noise."""
    random = np.random.default_rng([seed, 1])
    group = random.choice(3, rows, p=[0.5, 0.3, 0.2])
    dose = 20 + 3 * group + 2 * random.normal(size=rows)
    response = 5 + 1.5 * dose + 2 * random.normal(size=rows)
    level = random.normal(7, 1, rows)
    return pd.DataFrame(
        {
            "group": np.array(list("abc"))[group],
            "habit": np.where(random.random(rows) < 0.15 + 0.35 * group, "yes", "no"),
            "dose": dose,
            "response": response,
            "level": level,
            "marker": level + 0.1 * random.normal(size=rows),
            "hand": random.choice(["right", "left"], rows, p=[0.9, 0.1]),
            "site": random.choice(list("xyz"), rows, p=[0.8, 0.15, 0.05]),
            "income": np.exp(random.normal(10, 0.9, rows)),
            "visits": random.negative_binomial(1, 0.15, rows),
        }
    )


def skewed(rows, seed):
    """Earnings with a heap at zero, a count and a share, each related to a group and to a plain measurement."""
    random = np.random.default_rng([seed, 2])
    group, skill = random.integers(3, size=rows), random.normal(size=rows)
    working = random.random(rows) < 0.7 + 0.1 * group
    return pd.DataFrame(
        {
            "group": np.array(list("abc"))[group],
            "skill": skill,
            "earnings": working * np.exp(8 + 0.4 * group + 0.5 * skill + 0.6 * random.normal(size=rows)),
            "visits": random.poisson(np.exp(1.2 + 0.3 * group - 0.6 * skill)),
            "share": 100 / (1 + np.exp(-1.5 * skill - random.normal(size=rows))),
            "price": np.exp(11 + 0.8 * skill + 0.1 * random.normal(size=rows)),
        }
    )


def sparse(rows, seed):
    """Two factors and five measurements, in a DAG from the default prior. Links have any strength, down to none."""
    random, columns, names = np.random.default_rng([seed, 4]), {}, "fgvwxyz"

    def parents_of(name):
        others = [other for other in (names[:2] if name in "fg" else names) if other != name]
        weights = np.cumprod([1, *((len(others) - k) / (k + 1) * (1 + 4 * k) / 35 for k in range(len(others)))])
        return random.choice(others, random.choice(len(weights), p=weights / weights.sum()), replace=False).tolist()

    while not nx.is_directed_acyclic_graph(graph := nx.DiGraph({name: parents_of(name) for name in names}).reverse()):
        pass
    arrows = list(graph.edges)
    for name in nx.topological_sort(graph):
        y = sum(random.normal(0, 0.5) * columns[parent] for parent in graph.pred[name]) + random.normal(size=rows)
        columns[name] = np.sign(y) if name in "fg" else y
    return pd.DataFrame(columns), arrows


def shuffled(data, seed):
    """The same variables, each in a random order of its own."""
    random = np.random.default_rng([seed, 3])
    columns = {
        name: column.iloc[random.permutation(data.rows)].reset_index(drop=True) for name, column in data.frame.items()
    }
    return cgapp.load(pd.DataFrame(columns), discrete=data.discrete)


def links(arrows):
    return {frozenset(arrow) for arrow in arrows}


def best_model(data, effort=1.0):
    return cgapp.fit(data, cgapp.learn(data, top=1, effort=effort).networks[0].arrows)


def blanked(table, share, seed):
    """The table with that share of its cells empty, at random."""
    return table.mask(np.random.default_rng([seed, 5]).random(table.shape) < share)


def link_calibration(seeds, rows=150, gaps=0):
    """For bands of link probability: the pairs in each, their mean probability, and the share that is truly linked."""
    lines = []
    for seed in seeds:
        table, truth = sparse(rows, seed)
        found = cgapp.arrow_probabilities(cgapp.load(blanked(table, gaps, seed))).links
        pairs = [(a, b) for a in found.index for b in found.columns if a < b]
        lines += [(found.at[pair], frozenset(pair) in links(truth)) for pair in pairs]
    frame = pd.DataFrame(lines, columns=["probability", "linked"])
    bands = frame.groupby(pd.cut(frame.probability, [-1, 0.1, 0.5, 0.9, 1]), observed=True)
    return bands.mean().assign(pairs=bands.size())


def parameter_coverage(seeds, rows=200, gaps=0):
    """How often the 90% intervals of `planted`'s parameters hold their true values."""
    lines = []
    for seed in seeds:
        model = cgapp.fit(cgapp.load(blanked(planted(rows, seed), gaps, seed)), PLANTED)
        slope, spread = cgapp.describe_arrow(model, "dose", "response"), model.summary("response").iloc[-1]
        shift, chance = cgapp.describe_arrow(model, "group", "dose"), model.summary("habit").loc["b"].iloc[1]
        found = {"slope": (slope, 1.5), "residual sd": (spread, 2), "difference": (shift, 6), "chance": (chance, 0.5)}
        found["residual sd at R² 0.99"] = model.summary("marker").iloc[-1], 0.1
        lines.append({name: ends.lower <= truth <= ends.upper for name, (ends, truth) in found.items()})
    return pd.DataFrame(lines).mean()


def prediction_coverage(model, new):
    """For each measurement, how often the 90% interval holds its value in new rows."""
    answers = {name: model.forecast(new, name).table for name in model.data.continuous}
    return pd.Series({name: new[name].between(found.lower, found.upper).mean() for name, found in answers.items()})


def simulated_against_real(model, rows=20_000):
    """For each measurement: the simulated `mean` less the real one, in sds; the ratio of the `sd`s; and whether all
    simulated values are `possible`, so neither negative nor fractions unless real ones are. Real rows count by their
    weights."""
    drawn, lines = model.sample(rows), {}
    weights = np.ones(model.data.rows) if model.data.weights is None else model.data.weights
    for name in model.data.continuous:
        real, ours = model.data.frame[name].dropna(), drawn[name]
        seen = weights[model.data.frame[name].notna()]
        mean = np.average(real, weights=seen)
        sd = np.sqrt(np.average((real - mean) ** 2, weights=seen) * len(real) / (len(real) - 1))
        possible = (ours.min() >= 0 or real.min() < 0) and ((ours % 1 == 0).all() or (real % 1 != 0).any())
        lines[name] = (ours.mean() - mean) / sd, ours.std() / sd, possible
    return pd.DataFrame(lines.values(), list(lines), ["mean", "sd", "possible"])
