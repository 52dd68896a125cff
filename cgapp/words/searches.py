"""What a search found, and how far it can be trusted."""

from collections.abc import Iterable, Sequence

from cgapp.words import counted, listing


def ranking(*, optimal: bool, cancelled: bool) -> str:
    """Whether a ranking is proven."""
    if optimal:
        return "This ranking is proven: no other network that your rules allow belongs above the last one listed."
    if cancelled:
        return "The search was stopped early. These are the best networks that it had found; better ones may exist."
    return "This ranking is not proven: these are the best networks that the search found, and better ones may exist."


def probabilities(*, exact: bool, converged: bool, chains: int, error: float, chains_agree: bool) -> str:
    """How arrow probabilities were found. `chains` is 0 where none were sampled."""
    if exact:
        return "These probabilities are exact: they sum over every network that your rules allow."
    origin = "These probabilities are estimates " + (
        f"from {chains} Markov chains, with a standard error of at most {max(error, 0.001):.3f} for any arrow."
        if chains
        else "that sum over all networks made of the likeliest families."
    )
    if converged:
        return f"{origin} They have converged."
    cause = "likely families were still turning up" if chains_agree else "the chains disagree"
    return f"{origin} They have not converged, because {cause}: read them as rough, or raise the effort."


def caveats(points: int, *, probabilities: bool, unsettled: int, unproven: int) -> list[str]:
    """How far the differences between the `points` of a sweep may be the search's doing, and not the prior's."""
    notes = [] if probabilities else ["Without arrow probabilities, the verdicts follow the best network alone."]
    if unsettled:
        notes.append(
            f"At {unsettled} of {points} points the sampled probabilities had not settled, so some differences "
            "may be chance."
        )
    if unproven:
        notes.append(f"At {unproven} of {points} points the best network is the best found, without proof.")
    return notes


def stability(
    shares: Sequence[float], *, resamples: int, share_of_rows: float, cancelled: bool, copies: int, unit: str = "row"
) -> str:
    """A bootstrap, from the share of its resamples in which each link came back."""
    steady, shaky = sum(share >= 0.85 for share in shares), sum(0.5 <= share < 0.85 for share in shares)
    early = " (stopped early)" * cancelled
    copied = f" {counted(copies, 'copied row')} did not count again." * bool(copies)
    return (
        f"In {counted(resamples, 'resample')} of {share_of_rows:.0%} of the {unit}s{early}, "
        f"{counted(steady, 'link')} came back at least 85% of the time and {shaky} more at least half the time. "
        f"A link that needs the whole table to show comes back less often than its probability suggests.{copied}"
    )


def transform_flips(transformed: Iterable[str], links: Iterable[tuple[str, str, float, float]]) -> str:
    """The `links` that turn on transforms: their ends, and their probability with and without. Empty if none."""
    flips = [f"{parent} – {child} ({bent:.2f} with, {plain:.2f} without)" for parent, child, bent, plain in links]
    subject = (
        "The probability of one link turns" if len(flips) == 1 else f"The probabilities of {len(flips)} links turn"
    )
    return f"{subject} on transforming {listing(transformed, 3)}: {listing(flips, 3)}." if flips else ""
