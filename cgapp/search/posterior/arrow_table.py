"""A number for each arrow, read as a link and a direction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cgapp.graph import Arrows


@dataclass(frozen=True, eq=False)
class ArrowTable:
    """Probabilities or frequencies of arrows.

    Attributes:
        table: One for each arrow; rows are parents and columns children.
        unexaminable: The pairs that no network could link; see `Constraints.unexaminable`.
        required: The arrows that the rules require. Their 1 is an assumption, and no finding.
    """

    table: pd.DataFrame
    unexaminable: Arrows
    required: Arrows

    @property
    def links(self) -> pd.DataFrame:
        """The probability of an arrow in either direction; NaN for a pair that cannot be examined."""
        links = np.minimum(self.table.to_numpy() + self.table.to_numpy().T, 1.0)
        position = {name: place for place, name in enumerate(self.table.index)}
        for first, second in self.unexaminable:
            links[position[first], position[second]] = links[position[second], position[first]] = np.nan
        return pd.DataFrame(links, self.table.index, self.table.columns)

    @property
    def directions(self) -> pd.DataFrame:
        """The probability that a link points from row to column, given that it is there; NaN if it never is."""
        links = self.links
        return (self.table / links.where(links > 0)).clip(upper=1.0)

    def consensus(self, threshold: float = 0.5) -> pd.DataFrame:
        """The links with at least that probability, likeliest first, each in its likelier direction.

        They are judged one by one, so together they need not form a DAG. Where the rules require arrows, a column
        `required` marks them.
        """
        links, directions, names = self.links.to_numpy(), self.directions.to_numpy(), self.table.index.to_numpy()
        rank = np.argsort(np.argsort(names))
        forward = np.where(np.abs(directions - 0.5) < 1e-6, rank[:, None] < rank, directions > 0.5)
        chosen = np.nonzero((links >= threshold) & forward)
        columns = {
            "parent": names[chosen[0]],
            "child": names[chosen[1]],
            "link": links[chosen],
            "direction": directions[chosen],
        }
        if self.required:
            columns["required"] = [
                arrow in self.required for arrow in zip(columns["parent"], columns["child"], strict=True)
            ]
        return pd.DataFrame(columns).sort_values(
            ["link", "parent", "child"], ascending=[False, True, True], ignore_index=True
        )
