"""Weka's ARFF: a list of attributes, and then comma-separated rows."""

import io
import re

import pandas as pd

from cgapp.data.cells import unique_names
from cgapp.data.reading.limits import check_size
from cgapp.data.reading.provenance import Provenance
from cgapp.errors import InputError

_ATTRIBUTE = re.compile(r"""^\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(\{?)""", re.I | re.M)


def read_arff(text: str) -> pd.DataFrame:
    """The rows as text, with nominal attributes as categoricals."""
    head, rows = re.split(r"^\s*@data\s*$", text, maxsplit=1, flags=re.I | re.M)
    rows = re.sub(r"^\s*%.*", "", rows, flags=re.M)
    if rows.lstrip().startswith("{"):
        raise InputError("The file is sparse ARFF, which cgapp does not read. Save it as ordinary ARFF or as CSV.")
    attributes = _ATTRIBUTE.findall(head)
    names = unique_names("".join(attribute[:3]) for attribute in attributes)
    check_size(rows.strip().count("\n"), len(names))
    quote = '"' if rows.count('"') > rows.count("'") else "'"
    table = pd.read_csv(
        io.StringIO(rows),
        names=names,
        dtype="str",
        na_filter=False,
        skipinitialspace=True,
        quotechar=quote,
        escapechar="\\",
    )
    for name, attribute in zip(names, attributes, strict=True):
        if attribute[3]:
            table[name] = table[name].mask(table[name] == "?").astype("category")
    return Provenance(decimal=".").attach(table)
