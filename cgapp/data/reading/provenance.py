"""What a file's reader learned besides the cells. It travels with the table, in `DataFrame.attrs`."""

import json
from dataclasses import asdict, dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Provenance:
    """`doubts` says what was ambiguous, under the name of the choice that settles it.

    `form` is "text", "workbook" or empty; `labels` are the variable labels of Stata and SPSS; `decimal` is the
    decimal mark that the file as a whole shows.
    """

    form: str = ""
    remarks: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    decimal: str | None = None

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Provenance":
        return cls(**json.loads(table.attrs.get("cgapp", "{}")))

    def attach(self, table: pd.DataFrame) -> pd.DataFrame:
        # One string, because pandas deep-copies attrs into every column that it hands out.
        table.attrs = {"cgapp": json.dumps(asdict(self))}
        return table
