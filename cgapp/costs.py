"""Counted work: what each step of a search should take, in seconds on one ordinary laptop.

Searches budget by these counts and never by the clock, so that a seed gives the same result on any machine and whatever
the caches hold. A count is the step's operations times the seconds for one, rounded from timings of that step on tables
of several shapes. `python -m benchmarks.costs` sets each kind of count beside its measured time; within a factor of
three is good enough. Changing a coefficient changes where the heuristics stop, and so their results.
"""

_CALL = 6e-5
"""The Python around one request to the scorer."""
_TWO_THREADS = 1.8
"""The speed-up of work that is shared between cores."""
LARGEST_LOGIT = 1.0
"""What is counted for a logit near the limit on its coefficients, before its parents are known."""


def shared(seconds: float) -> float:
    """The time of work that is shared between cores."""
    return seconds / _TWO_THREADS


def prior_moments(state_sizes: list[int]) -> float:
    """One elimination in the prior network, whose state has so many entries at each step."""
    per_step, per_entry = 1.5e-5, 4e-9
    return sum(per_step + per_entry * size for size in state_sizes)


def neighbour_overhead(variables: int, linked: int, seconds_for_shares: float) -> float:
    """What scoring a family's neighbours takes without any rows; `linked` factors need the prior network's tables."""
    per_variable, per_linked_factor, share_not_yet_cached = 1.5e-6, 3e-5, 0.5
    return _CALL + per_variable * variables + linked * (per_linked_factor + share_not_yet_cached * seconds_for_shares)


def counting_pass(distinct_rows: int, discrete: int) -> float:
    """Counting the rows with each discrete variable added to a set."""
    per_cell, columns_for_grouping = 2e-10, 4
    return per_cell * distinct_rows * (discrete + columns_for_grouping)


def products_pass(rows: int, variables: int, linked: int, seconds_for_moments: float) -> float:
    """Summing products with each variable added to a family."""
    per_cell, columns_for_grouping, share_not_yet_cached = 4e-10, 8, 0.25
    return share_not_yet_cached * linked * seconds_for_moments + per_cell * rows * (variables + columns_for_grouping)


def additive_neighbours(columns: int) -> float:
    """An additive regression with each variable added, where all main effects have that many columns."""
    fixed, per_column = 1.5e-5, 2.5e-7
    return fixed + per_column * columns


def additive_subsets(sets: float, regressors: float) -> float:
    """The additive regressions for all `sets` of measurements under one set of discrete parents."""
    fixed, per_set, per_factor_entry = 1.5e-5, 8e-8, 1e-9
    return fixed + sets * (per_set + per_factor_entry * regressors**2) / _TWO_THREADS


def logit_fit(rows: int, levels: int, columns: int) -> float:
    """Newton's method for one logit, with so many columns for each of so many levels beyond the first."""
    passes, per_row, per_level, per_product, per_factor_step = 6, 1e-8, 8e-9, 1.2e-10, 2e-10
    products = levels * (levels + 1) / 2 * columns * (columns + 7) / 2
    one_pass = rows * (per_row + per_level * levels + per_product * products)
    return _CALL + passes * (one_pass + per_factor_step * (levels * columns) ** 3 / 6)


def logit_screening(rows: int, levels: int, columns: int) -> float:
    """Estimating a logit with each variable added, where all main effects have that many columns."""
    fixed, per_row, per_cell = 3e-4, 2e-8, 2e-10
    return fixed + rows * levels * (per_row + per_cell * columns)


def logit_neighbours(fit: float, fits: int, screening: float) -> float:
    """A logit's neighbours, of which at most `fits` are fitted beside its own."""
    share_not_yet_cached = 0.4
    return (max(share_not_yet_cached * fits, 1) * fit + screening) / _TWO_THREADS


def logit_bytes(families: float) -> float:
    """The memory for so many logits' scores and coefficients."""
    return 2500 * families


def discrete_subset(neighbours: float, discrete: int, configurations: float) -> float:
    """One set of discrete variables in an exhaustive scoring, where a family's `neighbours` take that long."""
    per_log_gamma = 3e-8
    return neighbours / 2 + per_log_gamma * discrete * configurations


def regression_subsets(
    rows: int, columns: int, passes: int, sets: float, depth: float, configurations: float, prior_seconds: float
) -> float:
    """All `sets` of measurements, about `depth` in each, under one set of discrete parents."""
    per_product, per_pivot, per_factor_entry, idle_configurations = 3e-10, 6e-9, 2e-10, 12
    summing = per_product * rows * (columns + 8) * passes
    factorising = sets * (configurations + idle_configurations) * (per_pivot + per_factor_entry * depth**2)
    return _CALL + 3 * prior_seconds + (summing + factorising) / _TWO_THREADS


def listing_families(families: float, set_members: float, children: float) -> float:
    """Turning the scores of sets into pruned lists, for so many children."""
    per_family, per_member_and_child, per_member = 2e-8, 6e-9, 2e-8
    return (per_family * families + per_member_and_child * set_members) * children + per_member * set_members


def listing_bytes(families: float, set_members: float) -> float:
    """The memory that this takes."""
    return 30 * families + 16 * set_members


def relisting(listing_bytes: float) -> float:
    """Pruning the same scores again, under another margin."""
    return 2e-9 * listing_bytes


def best_classes(block: int) -> float:
    """Dynamic programming over the subsets of a block of that many variables."""
    per_subset_and_variable = 2e-8
    return per_subset_and_variable * block * 2.0 ** min(block, 100)


def sum_over_dags(block: int) -> float:
    """The sum over all DAGs on a block, and its derivatives."""
    per_pair_of_subsets, per_table_entry = 7e-9, 4e-9
    return per_pair_of_subsets * 3.0 ** min(block, 100) + per_table_entry * block**2 * 2.0 ** min(block, 100)


def greedy_step(variables: int) -> float:
    """Choosing and making one move, without scoring."""
    fixed, per_pair = 4e-5, 4e-9
    return fixed + per_pair * variables**2


def ranking_step(variables: int) -> float:
    """Queueing the neighbours of one network."""
    fixed, per_pair = 2e-4, 1e-8
    return fixed + per_pair * variables**2


def order_descent(block: int, families: int, perturbations: int) -> float:
    """Improving one order of a block, on lists of so many families in all."""
    per_variable, per_family, per_family_and_perturbation = 4e-5, 1.5e-7, 2.5e-8
    return per_variable * block + families * (per_family + per_family_and_perturbation * perturbations)


def runners_up(block: int, families: int) -> float:
    """Finding each variable's next best families."""
    per_variable, per_family = 2e-5, 5e-8
    return per_variable * block + per_family * families


def markov_step(chains: int, block: int, families: int) -> float:
    """One step of all chains."""
    fixed, per_variable, per_family_of_a_variable = 1.5e-5, 1e-7, 7e-8
    return chains / _TWO_THREADS * (fixed + per_variable * block + per_family_of_a_variable * families / block)
