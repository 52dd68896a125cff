"""Imaginary sample sizes, the optimal one, and priors side by side."""

from collections.abc import Sequence
from enum import Enum, auto

from cgapp.words import counted, listing, number, size_text


class NoMaximum(Enum):
    """Why the evidence has no maximum over the imaginary sample size."""

    RISES_WITH_SIZE = auto()
    FALLS_WITH_SIZE = auto()
    FLAT = auto()


_NO_MAXIMUM = {
    NoMaximum.RISES_WITH_SIZE: (
        "The evidence has no finite maximum: it keeps rising as the size grows.",
        "The prior network already describes these data as well as any learned network does, which is to be expected "
        "if the variables are independent, or if it was fitted to the same data.",
    ),
    NoMaximum.FALLS_WITH_SIZE: (
        "The evidence has no maximum among the valid sizes: it keeps rising as the size shrinks.",
        "That happens when some variables determine others exactly, or when the scale's smallest size is already too "
        "large.",
    ),
    NoMaximum.FLAT: (
        "The evidence does not depend on the imaginary sample size, because ν and ρ are set apart from it.",
    ),
}


def sizes(iss: float, nu: float, rho: float) -> str:
    """The imaginary rows behind the probabilities, the means and the variances, as a phrase.

    >>> sizes(12, 12, 12), sizes(8, 0.5, 0.5)
    ('12 rows', '8 rows for the categories and 0.5 for the measurements')
    """
    rows = f"{number(iss, 4)} row{'s' * (iss != 1)}"
    if nu != rho:
        return f"{rows} for the categories, {number(nu, 4)} for the means and {number(rho, 4)} for the variances"
    return rows if iss == nu else f"{rows} for the categories and {number(nu, 4)} for the measurements"


def optimum(iss: float, arrows: int) -> list[str]:
    """The optimal size, and the count of its network's arrows."""
    network = f"a network of {counted(arrows, 'arrow')}"
    return [f"The data are most probable at an imaginary sample size of {size_text(iss)}, with {network}."]


def no_optimum(cause: NoMaximum) -> list[str]:
    """That there is no optimal size, and then why."""
    return list(_NO_MAXIMUM[cause])


def agreement(
    settings: int, winners: int, *, always: Sequence[str], sometimes: Sequence[str], unexaminable: Sequence[str]
) -> str:
    """How many different best networks the `settings` give, and which links they support."""
    best = "the same best network" if winners == 1 else f"{winners} different best networks"
    groups = {
        "Supported by all of them": always,
        "Supported by only some": sometimes,
        "Cannot be examined": unexaminable,
    }
    sentences = [f"{title}: {listing(links)}." for title, links in groups.items() if links]
    return " ".join([f"{counted(settings, 'setting')} {'give' if settings > 1 else 'gives'} {best}.", *sentences])
