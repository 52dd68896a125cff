"""What a search found, and how far it can be trusted."""

from collections.abc import Iterable, Sequence

from cgapp.words import counted, listing

AT_RANDOM = (
    "This assumes that values are missing at random: whether one is missing may depend on the rest of its row, but not "
    "on the value itself."
)
IMPUTED = f"The table has gaps, so the result is estimated from several random completions of it. {AT_RANDOM}"


def ranking(*, optimal: bool, cancelled: bool, imputed: bool) -> str:
    """Whether a ranking is proven."""
    if imputed:
        return f"{ranking(optimal=False, cancelled=cancelled, imputed=False)} {IMPUTED}"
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


def imputed_probabilities(completions: int, error: float, *, converged: bool) -> str:
    """How arrow probabilities were found for a table with gaps."""
    rough = " Their searches have not converged: read them as rough, or raise the effort." * (not converged)
    return (
        f"The table has gaps, so these probabilities are estimated: they are the mean over {completions} random "
        f"completions of it, with a standard error of at most {max(error, 0.01):.2f} for any arrow.{rough} {AT_RANDOM}"
    )


def caveats(points: int, *, probabilities: bool, unsettled: int, unproven: int, imputed: bool) -> list[str]:
    """How far the differences between the `points` of a sweep may be the search's doing, and not the prior's."""
    notes = [] if probabilities else ["Without arrow probabilities, the verdicts follow the best network alone."]
    if unsettled:
        notes.append(
            f"At {unsettled} of {points} points the sampled probabilities had not settled, so some differences "
            "may be chance."
        )
    if imputed:
        notes.append(IMPUTED)
    elif unproven:
        notes.append(f"At {unproven} of {points} points the best network is the best found, without proof.")
    return notes


def stability(
    shares: Sequence[float],
    *,
    resamples: int,
    share_of_rows: float,
    cancelled: bool,
    copies: int,
    unit: str,
    imputed: bool,
) -> str:
    """A bootstrap, from the share of its resamples in which each link came back."""
    steady, shaky = sum(share >= 0.85 for share in shares), sum(0.5 <= share < 0.85 for share in shares)
    early = " (stopped early)" * cancelled
    copied = f" {counted(copies, 'copied row')} did not count again." * bool(copies)
    return (
        f"In {counted(resamples, 'resample')} of {share_of_rows:.0%} of the {unit}s{early}, "
        f"{counted(steady, 'link')} came back at least 85% of the time and {shaky} more at least half the time. "
        f"A link that needs the whole table to show comes back less often than its probability suggests.{copied}"
        + f" {IMPUTED}"
        * imputed
    )


def complete_rows(rows: int, complete: int, gained: Sequence[str], lost: Sequence[str]) -> str:
    """The links that only the whole table has, and those that only its complete rows have."""
    if not gained and not lost:
        return f"The {complete:,} complete rows give the same links as all {rows:,}."
    sentences = [f"Only all {rows:,} rows show {listing(gained)}."] * bool(gained)
    return " ".join(sentences + [f"Only the {complete:,} complete rows show {listing(lost)}."] * bool(lost))


def transform_flips(transformed: Iterable[str], links: Iterable[tuple[str, str, float, float]]) -> str:
    """The `links` that turn on transforms: their ends, and their probability with and without. Empty if none."""
    flips = [f"{parent} – {child} ({bent:.2f} with, {plain:.2f} without)" for parent, child, bent, plain in links]
    subject = (
        "The probability of one link turns" if len(flips) == 1 else f"The probabilities of {len(flips)} links turn"
    )
    return f"{subject} on transforming {listing(transformed, 3)}: {listing(flips, 3)}." if flips else ""
