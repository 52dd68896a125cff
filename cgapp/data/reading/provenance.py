"""What a file's reader learned besides the cells. It travels with the table, in `DataFrame.attrs`."""

import json
from dataclasses import dataclass, field, replace

import pandas as pd

from cgapp.data.cells import listed


@dataclass(frozen=True)
class Provenance:
    """What is known about a table's file.

    Attributes:
        form: "text", "workbook", "statistical" (SPSS, Stata, SAS, R), or empty for one with no reading options.
        remarks: Each row that was skipped and each cell that was changed, in sentences.
        doubts: What was ambiguous, under the name of the keyword that settles it.
        sheets, sheet: The file's sheets or data frames, and the one that was read.
        labels: By column, its variable label or the text of its question.
        decimal: The decimal mark that the file as a whole shows.
        value_labels: By column, the number that each label stands for.
        measurements: The columns that the file declares to be measurements.
        dummies: For each column that was added to the table, the dummy columns that it combines.
    """

    form: str = ""
    remarks: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    decimal: str | None = None
    value_labels: dict[str, dict[str, float]] = field(default_factory=dict)
    measurements: list[str] = field(default_factory=list)
    dummies: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: pd.DataFrame | pd.Series) -> "Provenance":
        return cls(**json.loads(table.attrs.get("cgapp", "{}")))

    def attach(self, table: pd.DataFrame) -> pd.DataFrame:
        # One string, because pandas deep-copies attrs into every column that it hands out.
        table.attrs = {"cgapp": json.dumps(vars(self))}
        return table

    def with_remark(self, remark: str) -> "Provenance":
        return replace(self, remarks=[*self.remarks, remark])

    def one_of(self, sheet: str, sheets: list[str], noun: str, chosen: bool) -> "Provenance":
        """For a table that is one of several in its file. Unless the user has `chosen` it, that is a doubt."""
        others = [other for other in sheets if other != sheet]
        doubt = {"sheet": f"The {noun} “{sheet}” was read; the file also has {listed(others)}."}
        return replace(self, sheets=sheets, sheet=sheet, doubts=self.doubts | (doubt if others and not chosen else {}))
