"""Files and DataFrames to a typed, encoded Dataset."""

from cgapp.data.choices import with_column_choice
from cgapp.data.dataset import Dataset, encoded
from cgapp.data.findings import gap_labels, thin_families
from cgapp.data.loading import load, revise
from cgapp.data.reading.delimited import decode
from cgapp.data.reading.files import FILE_TYPES, read_table, storable
from cgapp.data.reading.provenance import Provenance
from cgapp.data.transforms import Transform
from cgapp.data.variables.encoding import Encoding, Factor, Measure

__all__ = [
    "FILE_TYPES",
    "Dataset",
    "Encoding",
    "Factor",
    "Measure",
    "Provenance",
    "Transform",
    "decode",
    "encoded",
    "gap_labels",
    "load",
    "read_table",
    "revise",
    "storable",
    "thin_families",
    "with_column_choice",
]
