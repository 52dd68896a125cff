"""Networks as the user names them: sequences of (parent, child) pairs."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from cgapp.data import Dataset
from cgapp.errors import InputError

Arrow = tuple[str, str]
Arrows = tuple[Arrow, ...]


def as_arrows(arrows: Iterable[Sequence[str]]) -> Arrows:
    """Sorted pairs of names, each once."""
    remedy = "Give arrows as (parent, child) pairs of column names, such as [('drug', 'w1')]."
    if isinstance(arrows, str) or not isinstance(arrows, Iterable):
        raise InputError(f"{arrows!r} is not a list of arrows. {remedy}")
    pairs = set()
    for arrow in arrows:
        ends = tuple(arrow) if isinstance(arrow, Iterable) and not isinstance(arrow, str) else ()
        if len(ends) != 2:
            raise InputError(f"{arrow!r} is not an arrow. {remedy}")
        pairs.add((str(ends[0]), str(ends[1])))
    return tuple(sorted(pairs))


def check_names(data: Dataset, names: Iterable[str]) -> None:
    """Refuse names that are not variables of the table."""
    if unknown := sorted(set(names) - set(data.variables)):
        known = ", ".join(data.variables[:12]) + (", …" if len(data.variables) > 12 else "")
        raise InputError(f"The table has no variable {', '.join(unknown)} in use. Choose from: {known}.")


def checked_arrows(data: Dataset, arrows: Iterable[Sequence[str]]) -> Arrows:
    """The arrows, sorted, if they form a network on this table."""
    pairs = as_arrows(arrows)
    check_names(data, (name for pair in pairs for name in pair))
    refuse_cycles(pairs)
    return pairs


def logit_arrows(data: Dataset, arrows: Iterable[Arrow]) -> Arrows:
    """Those that lead from a measurement to a category."""
    return tuple((parent, child) for parent, child in arrows if child in data.levels and parent not in data.levels)


def checked_prior_network(data: Dataset, arrows: Iterable[Sequence[str]]) -> Arrows:
    """`checked_arrows` for a prior network, which is conditional Gaussian."""
    pairs = as_arrows(arrows)
    check_names(data, (name for pair in pairs for name in pair))
    for parent, child in logit_arrows(data, pairs):
        raise InputError(
            f"{parent} → {child} is not possible in a prior network, where a continuous variable cannot be a parent of "
            f"a discrete one. Reverse the arrow. To let the search find it, put {parent} in an earlier tier."
        )
    return checked_arrows(data, pairs)


def as_prior_network(data: Dataset, arrows: Iterable[Sequence[str]]) -> Arrows:
    """The network with its `logit_arrows` reversed, which never makes a cycle."""
    pairs = checked_arrows(data, arrows)
    turned = logit_arrows(data, pairs)
    return as_arrows(pair[::-1] if pair in turned else pair for pair in pairs)


def refuse_cycles(arrows: Sequence[Arrow]) -> None:
    topological_order({name for arrow in arrows for name in arrow}, arrows)


def parents_of(variables: Iterable[str], arrows: Iterable[Arrow]) -> dict[str, tuple[str, ...]]:
    """Each variable's parents, sorted by name."""
    parents: dict[str, list[str]] = {name: [] for name in variables}
    for parent, child in sorted(arrows):
        parents[child].append(parent)
    return {name: tuple(found) for name, found in parents.items()}


def topological_order(variables: Iterable[str], arrows: Iterable[Arrow]) -> list[str]:
    """The variables with parents before children; the same for any order of the arguments."""
    try:
        return list(TopologicalSorter(parents_of(sorted(variables), arrows)).static_order())
    except CycleError as error:
        cycle = " → ".join(error.args[1])
        raise InputError(f"The arrows {cycle} form a cycle. Remove or reverse one of them.") from None
