"""Finds the variables that another program's file means."""

import re
from collections import defaultdict

from cgapp.data import Dataset
from cgapp.data.cells import listed
from cgapp.errors import InputError
from cgapp.formats.names import skeleton


class Matcher:
    """Matches names exactly if it can, else ignoring case and punctuation, and remembers what it had to decide."""

    def __init__(self, data: Dataset) -> None:
        self.variables = data.variables
        self._columns = {str(name) for name in data.table.columns} | set(data.variables)
        self._alike = defaultdict(list)
        for name in self._columns:
            self._alike[skeleton(name)].append(name)
        self._renamed: dict[str, str] = {}
        self._left_out: dict[str, None] = {}
        self._unknown: dict[str, None] = {}

    def find(self, *spellings: str) -> str | None:
        """The variable with one of these spellings, or None if it is not in the analysis."""
        column = next((name for name in spellings if name in self._columns), None)
        if column is None:
            alike = (self._alike.get(skeleton(name), []) for name in spellings if skeleton(name))
            column = next((names[0] for names in alike if len(names) == 1), None)
            if column is None:
                self._unknown[spellings[0]] = None
                return None
            self._renamed[spellings[0]] = column
        if column not in self.variables:
            self._left_out[column] = None
            return None
        return column

    def expand(self, pattern: str) -> list[str]:
        """The variables that a name stands for, where * is any run of characters."""
        if 0 < pattern.count("*") <= 3 and pattern not in self._columns:
            expression = re.compile(".*".join(map(re.escape, pattern.split("*"))), re.IGNORECASE)
            if matches := [name for name in self.variables if expression.fullmatch(name)]:
                return matches
        found = self.find(pattern)
        return [] if found is None else [found]

    def notes(self, *, skip_unknown: bool) -> tuple[str, ...]:
        """What was renamed or skipped. Names that are not in the table are refused unless `skip_unknown`."""
        if self._unknown and not skip_unknown:
            raise InputError(
                f"The table has no column for {listed(self._unknown, 12)}. "
                f"Its variables are {listed(self.variables, 12)}. "
                "Correct the names in the file, or choose to skip unknown names."
            )
        cases = {
            "Skipped {}: left out of this analysis.": list(self._left_out),
            "Skipped {}: not in the table.": list(self._unknown),
        }
        renamed = [f"Read {listed(self._renamed, 12)} as {listed(self._renamed.values(), 12)}."] * bool(self._renamed)
        return (*renamed, *(sentence.format(listed(names, 12)) for sentence, names in cases.items() if names))
