"""How far the links depend on the columns' transforms."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd
from scipy import special

from cgapp.analysis.factors import log_posterior_odds
from cgapp.checks import checked
from cgapp.data import Dataset, Encoding, Measure, Transform
from cgapp.graph import Arrow, Arrows, Constraints, checked_arrows
from cgapp.prior import Prior, aligned
from cgapp.progress import Cancelled, Progress, silent
from cgapp.search import learn, with_sizes
from cgapp.words import searches

_CLEAR = 1.0
"""A link flips where its log odds are at least this far from even, on opposite sides."""


@dataclass(frozen=True, eq=False)
class TransformFlips:
    """What `transform_flips` found.

    Attributes:
        transformed: The columns that have a transform.
        links: One row for each link that flips: `parent`, `child`, and its probability `with_transforms` and
            `without`, given the rest of a network that has it.
    """

    transformed: tuple[str, ...]
    links: pd.DataFrame

    @property
    def verdict(self) -> str:
        """The flips in plain words; empty if there are none."""
        return searches.transform_flips(self.transformed, self.links.itertuples(index=False))


@checked
def transforms(data: Dataset, prior: Prior | None = None) -> dict[str, Prior]:
    """`prior` on the table as it is and, if any column has a transform, on the table with none.

    Parameters that were given on a transformed scale are fitted instead.
    """
    prior = prior or Prior()
    data = aligned(data, prior)
    bent = set(data.encoding.transformed)
    rules = (
        replace(rule, transform=Transform()) if isinstance(rule, Measure) else rule for rule in data.encoding.rules
    )
    kept = {name: given for name, given in prior.parameters.items() if bent.isdisjoint((name, *given.family))}
    plain = replace(prior, parameters=kept, encoding=Encoding(tuple(rules)))
    return {"With transforms": prior, "No transforms": plain} if bent else {"No transforms": prior}


@checked
def transform_flips(
    data: Dataset,
    network: Iterable[Arrow],
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    progress: Progress = silent,
) -> TransformFlips:
    """The links that `network` would gain or lose if no column were transformed.

    A greedy search of the untransformed table starts from `network`, so this takes little time. `compare_priors` with
    `transforms` gives the probabilities over all networks.
    """
    data = aligned(data, prior or Prior())
    prior, arrows, lines = with_sizes(data, prior, progress=progress), checked_arrows(data, network), []
    if bent := data.encoding.transformed:
        plain_prior = transforms(data, prior)["No transforms"]
        plain = aligned(data, plain_prior)
        found = learn(plain, plain_prior, rules, "greedy", top=1, restarts=0, start=arrows, progress=progress)
        if found.cancelled:
            raise Cancelled
        others = found.networks[0].arrows
        for arrow, holder in [*_only_in(arrows, others), *_only_in(others, arrows)]:
            rest = tuple(other for other in holder if other != arrow)
            odds = [log_posterior_odds(table, holder, rest, p) for table, p in ((data, prior), (plain, plain_prior))]
            if min(odds) < -_CLEAR and max(odds) > _CLEAR and (odds[0] > 0) == (holder is arrows):
                lines.append((*arrow, *special.expit(odds)))
    return TransformFlips(bent, pd.DataFrame(lines, columns=["parent", "child", "with_transforms", "without"]))


def _only_in(first: Arrows, second: Arrows) -> list[tuple[Arrow, Arrows]]:
    """Each arrow of `first` whose ends `second` does not link, with `first` itself."""
    linked = {frozenset(arrow) for arrow in second}
    return [(arrow, first) for arrow in first if frozenset(arrow) not in linked]
