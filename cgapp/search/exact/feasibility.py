"""Whether exact search fits, known before it starts; and if not, what would."""

from collections.abc import Callable
from typing import NamedTuple

from cgapp.errors import InputError
from cgapp.search.problem import Problem

MOST_SECONDS = 300.0
MOST_BYTES = 1e9
_WORTH_TRYING = 1.0  # seconds of scoring after which pruning may still split a block that is too large


class Task(NamedTuple):
    """What is to be exact, how many variables one block of it may have, and the time that a block takes."""

    name: str
    alternative: str
    largest_block: int
    block_seconds: Callable[[int], float]


class TooLarge(InputError):
    """An exact task would not fit."""


class Estimate:
    """The work and memory of an exact task under the problem's rules."""

    def __init__(self, problem: Problem, task: Task) -> None:
        self._problem, self._task = problem, task
        self.scoring = problem.score.all_subsets_cost(problem.space.allowed, problem.space.limit)
        self._blocks = [len(block) for block in problem.space.blocks]
        self.seconds = self.scoring.seconds + sum(map(task.block_seconds, self._blocks))

    def fits(self, seconds: float) -> bool:
        small = max(self._blocks) <= self._task.largest_block and self.scoring.memory <= MOST_BYTES
        return small and self.seconds <= seconds

    def insist(self) -> None:
        """Refuse what cannot fit. Where scoring is quick, pruning gets its chance first."""
        if not self.fits(MOST_SECONDS) and self.scoring.seconds > _WORTH_TRYING:
            raise self.refusal()

    def refusal(self) -> TooLarge:
        task, space = self._task, self._problem.space
        causes, remedies = [], []
        if max(self._blocks) > task.largest_block:
            causes.append(
                f"{max(self._blocks)} variables can all be each other's ancestors, "
                f"and its tables hold {task.largest_block}"
            )
            remedies.append(f"put the variables into time tiers with at most {task.largest_block} in each")
        seconds = MOST_SECONDS - sum(task.block_seconds(min(size, task.largest_block)) for size in self._blocks)
        if self.scoring.seconds > seconds or self.scoring.memory > MOST_BYTES:
            causes.append(
                f"scoring every family would take about {_duration(self.scoring.seconds)} "
                f"and {min(self.scoring.memory / 1e9, 1e6):,.1f} GB"
            )
            for limit in range(min(space.limit, 12), 0, -1):
                cost = self._problem.score.all_subsets_cost(space.allowed, limit)
                if cost.seconds <= seconds and cost.memory <= MOST_BYTES:
                    remedies.append(f"set a parent limit of {limit} (about {_duration(cost.seconds)} of scoring)")
                    break
        cause = "; ".join(causes) or "too many networks are nearly tied"
        remedy = " and ".join(remedies) or "ask for fewer networks or add time tiers"
        return TooLarge(
            f"{task.name} would not fit: {cause}. To make it fit, {remedy}; or use the method '{task.alternative}'."
        )


def _duration(seconds: float) -> str:
    if seconds > 3e9:
        return "a century or more"
    for unit, length in (("years", 3.15e7), ("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
