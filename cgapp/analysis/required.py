"""What the data say about the arrows that the rules require. Such an arrow is an assumption, and no finding."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cgapp.analysis.factors import log_bayes_factor
from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Arrow, Constraints, checked_arrows
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, silent
from cgapp.search import arrow_probabilities
from cgapp.words import evidence

_MOST_VARIABLES = 25  # beyond which arrow probabilities take more than a few seconds


@dataclass(frozen=True)
class RequiredArrow:
    """The evidence that a required arrow would have without its rule.

    Attributes:
        log_factor: The log Bayes factor of the network against the same network without the arrow.
        probability: The posterior probability of a link between the two, either way, when no arrow is required and the
            other rules hold. None where it was not worked out.
    """

    arrow: Arrow
    log_factor: float
    probability: float | None

    @property
    def verdict(self) -> str:
        """The evidence in plain words, without the arrow's names."""
        return evidence.required_arrow(self.log_factor, self.probability)


@checked
def required_evidence(
    data: Dataset,
    network: Iterable[Arrow],
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    probabilities: bool | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[Arrow, RequiredArrow]:
    """The evidence on each arrow of `network` that `rules` require.

    Args:
        probabilities: Whether to work out each link's probability too, which takes one run of `arrow_probabilities`.
            None does so for up to 25 variables.
    """
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    arrows = checked_arrows(data, network)
    required = [arrow for arrow in arrows if arrow in rules.required]
    links = None
    if required and (len(data.variables) <= _MOST_VARIABLES if probabilities is None else probabilities):
        links = arrow_probabilities(data, prior, replace(rules, required=()), seed=seed, progress=progress).links
    return {
        arrow: RequiredArrow(
            arrow,
            log_bayes_factor(data, arrows, tuple(other for other in arrows if other != arrow), prior),
            None if links is None else float(links.at[arrow]),
        )
        for arrow in required
    }
