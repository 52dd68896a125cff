"""How much of the answer is the prior, and how much is chance."""

from cgapp.analysis.alternatives import dag_priors, prior_networks, regressions, scales, uses_data_twice
from cgapp.analysis.beliefs import overruled_beliefs
from cgapp.analysis.complete_rows import CompleteRows, compare_complete_rows
from cgapp.analysis.factors import Comparison, compare_networks
from cgapp.analysis.grid import PriorGrid, compare_priors
from cgapp.analysis.optimum import OptimalSize, best_size, optimal_iss
from cgapp.analysis.reasons import ArrowReasons, explain_arrow
from cgapp.analysis.required import RequiredArrow, required_evidence
from cgapp.analysis.sizes import default_sizes
from cgapp.analysis.stability import Stability, bootstrap
from cgapp.analysis.steck import Uniformity, approximate_iss, skewed_arrows, uniformity
from cgapp.analysis.sweep import Sweep, sensitivity
from cgapp.analysis.transforms import TransformFlips, transform_flips, transforms
from cgapp.analysis.validation import Validation, cross_validate

__all__ = [
    "ArrowReasons",
    "Comparison",
    "CompleteRows",
    "OptimalSize",
    "PriorGrid",
    "RequiredArrow",
    "Stability",
    "Sweep",
    "TransformFlips",
    "Uniformity",
    "Validation",
    "approximate_iss",
    "best_size",
    "bootstrap",
    "compare_complete_rows",
    "compare_networks",
    "compare_priors",
    "cross_validate",
    "dag_priors",
    "default_sizes",
    "explain_arrow",
    "optimal_iss",
    "overruled_beliefs",
    "prior_networks",
    "regressions",
    "required_evidence",
    "scales",
    "sensitivity",
    "skewed_arrows",
    "transform_flips",
    "transforms",
    "uniformity",
    "uses_data_twice",
]
