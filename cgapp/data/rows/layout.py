"""What was settled about a table's rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cgapp.words import listing


@dataclass(frozen=True)
class Layout:
    """The columns that say what a row stands for, and what was done to the table because of them.

    Attributes:
        counts: The column with the number of cases in each row.
        subject: The column that names each row's subject, whether it was given or found.
        time: The column of the file by which a subject's rows were put side by side.
        pairs: Whether a row is then two successive visits, rather than all of a subject's.
        joined: The columns that the file has once for a subject, and that were written into all of its rows.
        tiers: The columns by time, the constant ones first.
        origins: For each column that was made for one time, the column of the file that it came from.
        remarks: What was joined, moved or left behind, in sentences.
    """

    counts: str | None = None
    subject: str | None = None
    time: str | None = None
    pairs: bool = False
    joined: tuple[str, ...] = ()
    tiers: tuple[tuple[str, ...], ...] = ()
    origins: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()

    @property
    def is_wide(self) -> bool:
        """Whether all of a subject's visits are in one row."""
        return bool(self.time) and not self.pairs


def named_rows(places: Iterable[int]) -> str:
    """Rows for a message, counted from 1 below the header.

    >>> named_rows([0]), named_rows([2, 6])
    ('row 1', 'rows 3 and 7')
    """
    numbers = [str(place + 1) for place in places]
    return f"row{'s' * (len(numbers) > 1)} {listing(numbers, 8)}"
