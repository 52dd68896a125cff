"""64-bit words for sets of variables, and for equivalence classes."""

from functools import lru_cache
from typing import Any

import numpy as np

from cgapp.graph.space import Dag, Parents

_WORD = 2**64 - 1


@lru_cache(maxsize=16)
def variable_words(size: int) -> np.ndarray:
    """A random word for each variable, and 0 for the filling. A set's word is the sum of its members'."""
    return np.append(np.random.default_rng(0).integers(_WORD, size=size, dtype=np.uint64), np.uint64(0))


def _scrambled(word: Any) -> Any:
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # the SplitMix64 finaliser
        word = ((word ^ (word >> 30)) * multiplier) & _WORD
    return word ^ (word >> 31)


def family_hashes(size: int, children: Any, parents: np.ndarray) -> np.ndarray:
    """Words for families that add up, over a DAG, to a word that only its equivalence class has.

    Two DAGs are equivalent exactly when the sum of [family] − [parents] over their nodes is the same formal sum of
    sets (Studený's standard imset). This hashes that sum to 64 bits.
    """
    tokens = variable_words(size)
    words = tokens[parents].sum(axis=1)
    return _scrambled(words + tokens[children]) - _scrambled(words)


@lru_cache(maxsize=50_000)
def _family_hash(size: int, child: int, parents: Parents) -> int:
    return int(family_hashes(size, child, np.array([parents], int))[0])


def class_hash(dag: Dag) -> int:
    return sum(_family_hash(len(dag), child, parents) for child, parents in enumerate(dag)) & _WORD
