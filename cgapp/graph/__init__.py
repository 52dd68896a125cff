"""DAGs, constraints, equivalence classes and counting."""

from cgapp.graph.arrows import (
    Arrow,
    Arrows,
    as_arrows,
    as_prior_network,
    check_names,
    checked_arrows,
    checked_prior_network,
    logit_arrows,
    parents_of,
    topological_order,
)
from cgapp.graph.constraints import Constraints
from cgapp.graph.counting import count_allowed, count_dags
from cgapp.graph.equivalence import EquivalenceClass, class_key, equivalence_class, equivalent, structural_errors

__all__ = [
    "Arrow",
    "Arrows",
    "Constraints",
    "EquivalenceClass",
    "as_arrows",
    "as_prior_network",
    "check_names",
    "checked_arrows",
    "checked_prior_network",
    "class_key",
    "count_allowed",
    "count_dags",
    "equivalence_class",
    "equivalent",
    "logit_arrows",
    "parents_of",
    "structural_errors",
    "topological_order",
]
