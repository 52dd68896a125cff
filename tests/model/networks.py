"""Random fitted networks, and inference on them the slow way: every discrete cell, with its whole joint normal."""

import itertools

import numpy as np
import pandas as pd
from scipy import special, stats

from cgapp import Prior, fit, load
from cgapp.data import examples


def simulated(discrete, continuous, rows, seed, **choices):
    frame, arrows = examples.simulate(discrete, continuous, rows, seed)
    kinds = {
        "discrete": [name for name in frame if name.startswith("d")],
        "continuous": [name for name in frame if name.startswith("c")],
    }
    return load(frame, **kinds, **choices), arrows


def random_arrows(data, random, density=0.5):
    order = [*random.permutation(data.discrete).tolist(), *random.permutation(data.continuous).tolist()]
    return [pair for pair in itertools.combinations(order, 2) if random.random() < density]


def random_model(seed, discrete=4, continuous=4, rows=80):
    """Few rows and dense arrows, so that some configurations are thin and some unseen."""
    random = np.random.default_rng(seed)
    data, _ = simulated(discrete, continuous, rows, seed)
    prior = Prior(iss=float(random.choice([2, 20])), network=random_arrows(data, random, 0.2), regression="separate")
    return fit(data, random_arrows(data, random), prior)


def random_evidence(model, random, share=0.4):
    row = model.data.frame.iloc[random.integers(model.data.rows)]
    return {name: row[name] for name in model.data.variables if random.random() < share}


def configuration(data, parents, cell):
    index = 0
    for name in parents:
        index = index * len(data.levels[name]) + data.levels[name].index(cell[name])
    return index


def predictive(family, index, x):
    """The t of §5.2 for one new row, from τ, μ and φ as §6.2 writes them."""
    after = family.posterior
    nu, mu, scatter = (
        after.nu[index],
        after.mu[index],
        (after.lower[index] * after.pivots[index]) @ after.lower[index].T,
    )
    inverse = np.linalg.inv(scatter[:-1, :-1])
    slopes = inverse @ scatter[:-1, -1]
    phi, degrees, offset = scatter[-1, -1] - slopes @ scatter[:-1, -1], after.rho[index] + len(x), x - mu[:-1]
    return degrees, mu[-1] + slopes @ offset, np.sqrt(phi / degrees * (1 + 1 / nu + offset @ inverse @ offset))


def brute_force(model, observe, intervene=None):
    """Each other variable's probabilities, or its mean and sd; and the log density of what was observed."""
    intervene = intervene or {}
    data, parameters, given = model.data, model.parameters(), observe | intervene
    names = list(data.continuous)
    known = [at for at, name in enumerate(names) if name in given]
    x = np.array([given[names[at]] for at in known], float)
    cells, weights, means, variances = [], [], [], []
    for levels in itertools.product(*([given[name]] if name in given else data.levels[name] for name in data.discrete)):
        cell, weight = dict(zip(data.discrete, levels, strict=True)), 0.0
        for name in set(data.discrete) - set(intervene):
            row = parameters[name].probabilities[configuration(data, parameters[name].parents, cell)]
            weight += np.log(row[data.levels[name].index(cell[name])])
        slopes, intercepts, noise = np.zeros((len(names), len(names))), np.zeros(len(names)), np.ones(len(names))
        for at, name in enumerate(names):
            if name in intervene:  # a root, which is then conditioned on like any other
                intercepts[at] = intervene[name]
                weight -= stats.norm.logpdf(0)
                continue
            own = parameters[name]
            index = configuration(data, own.parents, cell)
            slopes[at, [names.index(regressor) for regressor in own.regressors]] = own.slopes[index]
            intercepts[at], noise[at] = own.intercepts[index], own.variances[index]
            if given.keys() >= {name, *own.regressors}:  # a family without gaps counts with its t
                degrees, centre, scale = predictive(
                    model.families[name], index, np.array([given[regressor] for regressor in own.regressors])
                )
                weight += stats.t.logpdf(given[name], degrees, centre, scale)
                noise[at] = 1 + abs(given[name] - centre) ** 2
                weight -= stats.norm.logpdf(given[name], centre, np.sqrt(noise[at]))
        spread = np.linalg.inv(np.eye(len(names)) - slopes)
        mean, covariance = spread @ intercepts, spread @ np.diag(noise) @ spread.T
        block = covariance[np.ix_(known, known)]
        gain = np.linalg.solve(block, covariance[known]).T
        distance = (x - mean[known]) @ np.linalg.solve(block, x - mean[known])
        cells.append(cell)
        weights.append(weight - (np.linalg.slogdet(2 * np.pi * block)[1] + distance) / 2)
        means.append(mean + gain @ (x - mean[known]))
        variances.append(np.diag(covariance - gain @ covariance[known]))
    chances, cells, means = special.softmax(weights), pd.DataFrame(cells), np.array(means)
    answers = {name: [chances[cells[name] == level].sum() for level in data.levels[name]] for name in data.discrete}
    centre = chances @ means
    sds = np.sqrt(np.abs(chances @ (np.array(variances) + (means - centre) ** 2)))
    answers |= {name: [centre[at], sds[at]] for at, name in enumerate(names)}
    return {name: np.array(answer) for name, answer in answers.items() if name not in given}, special.logsumexp(weights)


def numbers(answer):
    return answer.probabilities.to_numpy() if hasattr(answer, "probabilities") else np.array([answer.mean, answer.sd])
