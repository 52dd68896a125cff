"""From the prior network to the imaginary database and the local masters."""

from cgapp.prior.distributions import Regression, Table
from cgapp.prior.imaginary import LocalMaster, local_master
from cgapp.prior.network import aligned, freeze, prior_parameters
from cgapp.prior.scales import smallest_iss
from cgapp.prior.settings import LARGEST_SIZE, REGRESSIONS, SCALES, SMALLEST_SIZE, Prior, Sizes, log_dag_prior

__all__ = [
    "LARGEST_SIZE",
    "REGRESSIONS",
    "SCALES",
    "SMALLEST_SIZE",
    "LocalMaster",
    "Prior",
    "Regression",
    "Sizes",
    "Table",
    "aligned",
    "freeze",
    "local_master",
    "log_dag_prior",
    "prior_parameters",
    "smallest_iss",
]
