"""What the rows with gaps add: the links of the whole table beside those of its complete rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import Constraints
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, portion, silent
from cgapp.search import arrow_probabilities, with_sizes
from cgapp.words import searches

FEWEST_ROWS = 5
_CLEAR = 0.25


@dataclass(frozen=True, eq=False)
class CompleteRows:
    """The result of `compare_complete_rows`.

    Attributes:
        links: A line for each link that is more probable than not in either: `parent`, `child`, its probability from
            `all_rows` and from the `complete_rows`, and whether it `differs`: it is probable in one alone, and the two
            are a quarter or more apart. Those that differ come first.
        rows, complete: How many rows the table has, and how many of them are complete.
    """

    links: pd.DataFrame
    rows: int
    complete: int

    @property
    def verdict(self) -> str:
        """Which links differ, in plain words."""
        differing = self.links[self.links.differs]
        pairs, gained = differing.parent + " – " + differing.child, differing.all_rows > differing.complete_rows
        return searches.complete_rows(self.rows, self.complete, pairs[gained].tolist(), pairs[~gained].tolist())


@checked
def compare_complete_rows(
    data: Dataset,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    seed: int = 0,
    effort: float = 0.5,
    progress: Progress = silent,
) -> CompleteRows:
    """The link probabilities of a table with gaps, beside those of its complete rows under the same prior."""
    data = aligned(data, prior or Prior())
    complete = data.complete_in(data.variables)
    if complete.rows < FEWEST_ROWS:
        raise InputError(
            f"Only {complete.rows} rows are complete, too few to compare with. Leave out the emptiest columns."
        )
    prior = with_sizes(data, prior, progress=portion(progress, 0, 0))
    whole, part = (
        arrow_probabilities(table, prior, rules, seed=seed, effort=effort, progress=portion(progress, done, done + 0.5))
        for done, table in ((0.0, data), (0.5, complete))
    )
    found = pd.concat([whole.consensus(), part.consensus()])[["parent", "child"]]
    pairs = list({frozenset(pair): pair for pair in reversed(list(found.itertuples(index=False, name=None)))}.values())
    first, second = (np.array([links.at[pair] for pair in pairs], float) for links in (whole.links, part.links))
    differs = ((first >= 0.5) != (second >= 0.5)) & (np.abs(first - second) >= _CLEAR)
    links = pd.DataFrame(pairs, columns=["parent", "child"], dtype="str").assign(
        all_rows=first, complete_rows=second, differs=differs
    )
    order = ["differs", "all_rows", "parent", "child"]
    return CompleteRows(
        links.sort_values(order, ascending=[False, False, True, True], ignore_index=True), data.rows, complete.rows
    )
