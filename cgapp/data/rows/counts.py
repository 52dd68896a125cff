"""Tables of counts: reading the counts, repeating the rows, and recognising such a table."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cgapp.data.cells import listed, spelled
from cgapp.data.parsing.columns import Hints, Numbers, parse_column
from cgapp.data.reading.limits import MAX_ROWS
from cgapp.data.reading.provenance import Provenance
from cgapp.data.rows.groups import distinct_values, values_of
from cgapp.data.rows.layout import named_rows
from cgapp.data.rows.names import is_row_label, names_a_count
from cgapp.data.transforms import Floats
from cgapp.data.variables.kinds import Decision
from cgapp.errors import InputError

MOST_CASES = 10**11
# Within these, the rows are repeated in full to judge the columns. Beyond, in proportion.
_MOST_CELLS, _PROPORTIONAL_CELLS = 20_000_000, 2_000_000


def read_counts(table: pd.DataFrame, name: str, decimal: str | None) -> Floats:
    """The column as whole numbers from 0 up. Anything else is an InputError that names its rows."""
    series = table[name]
    column = parse_column("", series, Hints(decimal, Provenance.of(table).decimal, wanted="numbers", missing=()))
    if not isinstance(column, Numbers) or column.is_date or not column.shape.count:
        raise InputError(f"Column “{name}” holds no numbers in any row, so it cannot be the counts. Choose another.")
    counts = column.numbers
    for problem, wrong, remedy in (
        ("no count", np.isnan(counts), "Write 0 where there are no cases."),
        ("a negative count", counts < 0, "A count is 0 or more."),
        ("a count that is no whole number", counts % 1 > 0, "Give numbers of cases, not shares or survey weights."),
    ):
        if len(rows := np.flatnonzero(wrong)):
            cells = [text for text in dict.fromkeys(map(spelled, series.iloc[rows[:50]])) if text]
            found = f" ({listed(cells, 3)})" if cells else ""
            raise InputError(f"Column “{name}” has {problem} in {named_rows(rows)}{found}. {remedy}")
    if not counts.any():
        raise InputError(f"Column “{name}” is 0 in every row, so the table has no cases. Choose another column.")
    if counts.sum() > MOST_CASES:
        raise InputError(
            f"The counts in “{name}” add up to more than {MOST_CASES:,}, which is the limit. "
            f"The largest is in {named_rows([int(counts.argmax())])}."
        )
    return counts


def thinning(counts: Floats, columns: int) -> int:
    """How many cases each repeated row stands for: 1, unless there are too many to write out."""
    total = counts.sum()
    fits = total <= MAX_ROWS and total * columns <= _MOST_CELLS
    return 1 if fits else math.ceil(total * columns / _PROPORTIONAL_CELLS)


def repeated_lines(counts: Floats, columns: int) -> np.ndarray:
    """For each of the repeated rows, its place in the table."""
    return np.repeat(np.arange(len(counts)), np.ceil(counts / thinning(counts, columns)).astype(np.intp))


def likely_counts(decisions: Mapping[str, Decision], rows: int) -> str | None:
    """A column of whole numbers beside which the table has one row for each combination of the others.

    Under a name such as "Freq", most combinations may be absent, as those with no cases often are.
    """
    sizes = {name: distinct_values(decision.column) for name, decision in decisions.items()}
    names = [name for name, size in sizes.items() if size > 1 and not is_row_label(name, size, rows)]
    if len(names) < 3:
        return None
    combinations = math.prod(sizes[name] for name in names)
    for name in sorted(names, key=lambda name: (not names_a_count(name), -names.index(name))):
        column, cells = decisions[name].column, combinations // sizes[name]
        if not isinstance(column, Numbers) or column.is_date or column.shape.count < rows:
            continue
        others = [decisions[other] for other in names if other != name]
        if names_a_count(name):
            is_grid = rows <= cells <= (1000 if all(other.kind == "discrete" for other in others) else 4) * rows
        else:
            # Measurements in a designed experiment keep closer together than counts do.
            low, high = column.shape.quantiles[[0, -1]]
            is_grid = cells == rows and decisions[name].kind == "continuous" and low <= high / 3
        if is_grid and column.shape.whole and column.shape.quantiles[0] >= 0:
            grid = pd.DataFrame({other.name: values_of(other.column) for other in others})
            if not grid.duplicated().any():
                return name
    return None
