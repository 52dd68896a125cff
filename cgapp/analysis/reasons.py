"""Why a network has, or lacks, the arrow between two variables (Bøttcher §8.1, Steck's first part)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cgapp.analysis.factors import log_bayes_factor, log_posterior_odds
from cgapp.analysis.sizes import crossings, split_sizes
from cgapp.analysis.steck import Uniformity, is_uniform, skewed_arrows, uniformity
from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import Arrow, Arrows, Constraints, checked_arrows, logit_arrows
from cgapp.graph.constraints import Status
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, silent
from cgapp.search import with_sizes
from cgapp.words import evidence
from cgapp.words.evidence import Obstacle


@dataclass(frozen=True, eq=False)
class ArrowReasons:
    """The evidence on one pair of variables, with the rest of the network held fixed.

    Attributes:
        arrow: The network's own arrow between the two, or else the better one that could be added.
        given: The other parents of its child.
        moves: Adding, removing or reversing, at the prior's size: the `log_factor` and `log_odds` of the changed
            network against the present one, and any `obstacle` to the change.
        curve: `log_factor` against `iss` for each `comparison`: either direction against no arrow, and one against
            the other. `approximation` is Steck's, beside the curve of `arrow`, where it applies.
        uniformity: Steck's measure, for a discrete pair under a uniform prior.
        from_skew: Whether the arrow is favoured only because the margins are uneven.
        log_factor, log_odds: The log Bayes factor and posterior odds of `arrow` against none, at the size `iss`.
        flips: The sizes at which that Bayes factor changes sides.
        required, unexaminable: Whether the rules require the arrow, or leave the pair no direction.
    """

    arrow: Arrow
    given: tuple[str, ...]
    moves: pd.DataFrame
    curve: pd.DataFrame
    uniformity: Uniformity | None
    from_skew: bool
    iss: float
    log_factor: float
    log_odds: float
    flips: tuple[float, ...]
    required: bool
    unexaminable: bool

    @property
    def verdict(self) -> str:
        """The evidence in plain words."""
        rules = {"required": self.required, "unexaminable": self.unexaminable}
        return evidence.one_arrow(self.arrow, self.iss, self.log_factor, self.log_odds, self.flips, **rules)


@checked
def explain_arrow(
    data: Dataset,
    network: Iterable[Arrow],
    first: str,
    second: str,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    iss: Iterable[float] | None = None,
    progress: Progress = silent,
) -> ArrowReasons:
    """The Bayes factors for adding, removing or reversing the arrow between two variables of `network`.

    `iss` holds the sizes of the curve; `None` is `default_sizes`. A change that the rules forbid is still scored.
    """
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    prior, arrows = with_sizes(data, prior), checked_arrows(data, network)
    if first == second or not {first, second} <= set(data.variables):
        raise InputError(f"Choose two different variables of the table, not {first} and {second}.")
    directions = [(first, second), (second, first)]
    present = next((arrow for arrow in directions if arrow in arrows), None)
    without = tuple(arrow for arrow in arrows if arrow != present)
    options, obstacles = _options(data, without, present, directions, prior, rules)
    moves = _moves(data, arrows, present, dict([*options.items(), (None, without)]), obstacles, prior)

    arrow = present or max(
        options,
        key=lambda each: (each not in obstacles, round(log_bayes_factor(data, options[each], without, prior), 6)),
    )
    given = tuple(parent for parent, child in without if child == arrow[1])
    is_table = set(data.discrete).issuperset((*arrow, *given))
    steck = uniformity(data, *arrow, given) if is_table and is_uniform(data, prior) else None
    sizes = np.array(split_sizes(data, prior, iss)[0])
    factors = np.empty((len(sizes), len(options)))
    order = sorted(options, key=lambda each: each != arrow)
    for index, size in enumerate(sizes):
        progress(index / len(sizes), "Bayes factors")
        resized = prior.at_size(float(size))
        factors[index] = [log_bayes_factor(data, options[each], without, resized) for each in order]

    family = [(parent, arrow[1]) for parent in (arrow[0], *given)]
    skewed = skewed_arrows(data, family, prior) if steck else None
    from_skew = skewed is not None and arrow in zip(skewed.parent, skewed.child, strict=True)
    return ArrowReasons(
        arrow=arrow,
        given=given,
        moves=moves,
        curve=_curve(sizes, order, factors, steck),
        uniformity=steck,
        from_skew=from_skew,
        iss=prior.sizes.iss,
        log_factor=log_bayes_factor(data, options[arrow], without, prior),
        log_odds=log_posterior_odds(data, options[arrow], without, prior),
        flips=tuple(crossings(sizes, factors[:, 0])),
        required=arrow in rules.required,
        unexaminable=any({first, second} == set(pair) for pair in rules.unexaminable(data, prior)),
    )


def _options(
    data: Dataset, without: Arrows, present: Arrow | None, directions: list[Arrow], prior: Prior, rules: Constraints
) -> tuple[dict[Arrow, Arrows], dict[Arrow | None, Obstacle]]:
    """The network with each direction that can be scored, and what stands against a direction or against no arrow."""
    options: dict[Arrow, Arrows] = {}
    obstacles: dict[Arrow | None, Obstacle] = {}
    for arrow, status in rules.statuses(data, directions, prior).items():
        try:
            options[arrow] = checked_arrows(data, (*without, arrow))
        except InputError:
            obstacles[arrow] = Obstacle.CYCLE
            continue
        crowded = rules.max_parents is not None and sum(head == arrow[1] for _, head in without) >= rules.max_parents
        if status in (Status.CONTINUOUS_TO_DISCRETE, Status.UNEXAMINABLE):
            obstacles[arrow] = Obstacle.CONTINUOUS_PARENT
        elif crowded or status not in (Status.ALLOWED, Status.REQUIRED):
            obstacles[arrow] = Obstacle.RULED_OUT
    if prior.regression == "separate" and len(options) == 2:  # Bøttcher's model has no logit that was not asked for
        for arrow in logit_arrows(data, [each for each in options if each in obstacles and each != present]):
            del options[arrow]
    if set(directions) & set(rules.required):
        obstacles[None] = Obstacle.REQUIRED
    return options, obstacles


def _moves(
    data: Dataset,
    arrows: Arrows,
    present: Arrow | None,
    networks: dict[Arrow | None, Arrows],
    obstacles: dict[Arrow | None, Obstacle],
    prior: Prior,
) -> pd.DataFrame:
    rows = []
    for target in sorted({*networks, *obstacles} - {present}, key=lambda target: (target in obstacles, target or ())):
        move = "add" if present is None else "reverse" if target else "remove"
        changed = networks.get(target)
        log_factor = np.nan if changed is None else log_bayes_factor(data, changed, arrows, prior)
        log_odds = np.nan if changed is None else log_posterior_odds(data, changed, arrows, prior)
        rows.append((move, *(present or target or ()), log_factor, log_odds, str(obstacles.get(target, ""))))
    return pd.DataFrame(rows, columns=["move", "parent", "child", "log_factor", "log_odds", "obstacle"])


def _curve(sizes: np.ndarray, order: list[Arrow], factors: np.ndarray, steck: Uniformity | None) -> pd.DataFrame:
    lines = {evidence.comparison(arrow): factors[:, index] for index, arrow in enumerate(order)}
    if len(order) == 2:
        lines[evidence.comparison(order[0], with_reverse=True)] = factors[:, 0] - factors[:, 1]
    curve = pd.concat(
        [pd.DataFrame({"iss": sizes, "comparison": name, "log_factor": line}) for name, line in lines.items()],
        ignore_index=True,
    )
    return curve.assign(
        approximation=pd.Series([steck.log_factor(size) for size in sizes] if steck else [], dtype=float)
    )
