"""Files and DataFrames to a typed, encoded Dataset, in three steps that `load` takes in turn.

1. `reading`: a file's bytes to a table of cells as they were written.
2. `parsing`: one frozen format for each column, applied strictly, to new rows too.
3. `variables`: which columns are discrete, continuous or left out, and their encoding.

Between the last two, `rows` settles what a row stands for, and reshapes repeated measurements. `notes` reports
whatever a step dropped, changed or guessed.
"""

from cgapp.data import examples
from cgapp.data.appending import appended_table
from cgapp.data.arrow_notes import gap_labels, thin_families
from cgapp.data.choices import with_column_choice
from cgapp.data.dataset import Dataset, encoded
from cgapp.data.loading import load, rearranged, revise
from cgapp.data.parsing.formats import ColumnFormat
from cgapp.data.reading.delimited import decode
from cgapp.data.reading.files import FILE_TYPES, describe_file, read_table
from cgapp.data.reading.frames import Frame, as_frame, storable
from cgapp.data.reading.provenance import Provenance
from cgapp.data.rows.layout import Layout
from cgapp.data.transforms import Transform
from cgapp.data.variables.encoding import Encoding
from cgapp.data.variables.rules import Factor, Measure

__all__ = [
    "FILE_TYPES",
    "ColumnFormat",
    "Dataset",
    "Encoding",
    "Factor",
    "Frame",
    "Layout",
    "Measure",
    "Provenance",
    "Transform",
    "appended_table",
    "as_frame",
    "decode",
    "describe_file",
    "encoded",
    "examples",
    "gap_labels",
    "load",
    "read_table",
    "rearranged",
    "revise",
    "storable",
    "thin_families",
    "with_column_choice",
]
