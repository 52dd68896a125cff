"""Files and DataFrames to a typed, encoded Dataset."""

from cgapp.data.dataset import Dataset, encoded
from cgapp.data.encoding import Encoding, Factor, Measure
from cgapp.data.loading import load
from cgapp.data.transforms import Transform

__all__ = ["Dataset", "Encoding", "Factor", "Measure", "Transform", "encoded", "load"]
