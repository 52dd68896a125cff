"""Finds the variables that another program's file means."""

import glob
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase

from cgapp.data import Dataset
from cgapp.data.cells import listed
from cgapp.errors import InputError
from cgapp.formats.names import skeleton


class Matcher:
    """Matches names exactly if it can, else ignoring case and punctuation, and remembers what it had to decide.

    `aliases` are the stand-ins that we write in this kind of file, so that our own exports come back exactly.
    """

    def __init__(self, data: Dataset, aliases: Mapping[str, str]) -> None:
        self.variables = data.variables
        self._ours = {alias: name for name, alias in aliases.items()}
        self._columns = {str(name) for name in data.table.columns} | set(data.variables)
        self._alike = defaultdict(list)
        for name in self._columns:
            self._alike[skeleton(name)].append(name)
        self._renamed: dict[str, str] = {}
        self._left_out: dict[str, None] = {}
        self._unknown: dict[str, None] = {}

    def find(self, *spellings: str) -> str | None:
        """The variable with one of these spellings, or None if it is not in the analysis. Notes give the last one."""
        if spellings[0] in self._ours:
            return self._ours[spellings[0]]
        column = next((name for name in spellings if name in self._columns), None)
        if column is None:
            alike = (self._alike.get(skeleton(name), []) for name in spellings if skeleton(name))
            column = next((names[0] for names in alike if len(names) == 1), None)
            if column is None:
                self._unknown[spellings[-1]] = None
                return None
            self._renamed[spellings[-1]] = column
        if column not in self.variables:
            self._left_out[column] = None
            return None
        return column

    def expand(self, pattern: str) -> list[str]:
        """The variables that a name stands for, where * is any run of characters and the rest must match exactly."""
        if "*" not in pattern or pattern in self._columns:
            columns = [pattern]
        else:
            wildcard = "*".join(map(glob.escape, pattern.split("*")))
            left_out = sorted(self._columns.difference(self.variables))
            if not (columns := [name for name in (*self.variables, *left_out) if fnmatchcase(name, wildcard)]):
                self._unknown[pattern] = None
        return [name for name in map(self.find, columns) if name is not None]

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
