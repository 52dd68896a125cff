"""The counted seconds of `cgapp.costs` beside the measured ones, for each kind of search on tables of several shapes.

Run with `python -m benchmarks.costs`. A ratio outside 1/3 to 3 calls for a look at that search's coefficients.
"""

import time

import numpy as np

import cgapp
from cgapp.data import examples
from cgapp.progress import silent
from cgapp.search.exact.classes import proven_best
from cgapp.search.exact.enumeration import AllFamilies
from cgapp.search.exact.subset_tables import NEGLIGIBLE
from cgapp.search.heuristic.greedy import climb
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.heuristic.order import search_orders
from cgapp.search.posterior.sampling import weigh
from cgapp.search.posterior.summing import sum_over_dags
from cgapp.search.problem import Problem


def greedy(problem):
    best = Incumbent(problem.space)
    climb(problem, best, problem.space.sparsest, "greedy")
    return best.dag


def order(problem):
    search_orders(problem, Incumbent(problem.space), problem.space.sparsest, 0, 1.0, None)


def chains(problem):
    best, random = greedy(problem), np.random.default_rng(0)
    problem.expand(enumerate(problem.space.sparsest))
    for block in problem.space.blocks:
        weigh(problem, block, best, random, 1.0, True)


def proof(problem):
    proven_best(problem, AllFamilies(problem).lists, 20)


def sums(problem):
    sum_over_dags(problem, AllFamilies(problem).lists(NEGLIGIBLE), range(problem.space.size))


SEARCHES = [
    ((greedy, order, chains), None, [(20, 30, 20_000), (0, 100, 5_000), (40, 0, 20_000), (8, 12, 200_000)]),
    ((proof, sums), 4, [(8, 12, 5_000), (15, 15, 2_000), (0, 16, 2_000), (16, 0, 5_000)]),
]


def main():
    cgapp.search.warm_up()
    print(f"{'table':>20}{'search':>8}{'counted':>10}{'measured':>10}{'ratio':>7}")
    for searches, limit, shapes in SEARCHES:
        for shape in shapes:
            table = examples.simulate(*shape, seed=7)[0]
            for search in searches:
                problem = Problem(cgapp.load(table), cgapp.Prior(iss=4), cgapp.Constraints(max_parents=limit), silent)
                start = time.perf_counter()
                search(problem)
                seconds, name = time.perf_counter() - start, "{} + {} × {:,}".format(*shape)
                print(f"{name:>20}{search.__name__:>8}{problem.work:10.3f}{seconds:10.3f}{seconds / problem.work:7.2f}")


if __name__ == "__main__":
    main()
