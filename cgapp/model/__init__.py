"""A fitted network: its posterior parameters, what follows from them, and checks against the data."""

from cgapp.local import (
    AdditiveRegression,
    Local,
    LocalDistribution,
    Logit,
    LogOdds,
    ProbabilityTable,
    Regressions,
)
from cgapp.local.conjugate import Dirichlet, NormalInverseGamma
from cgapp.model.adjusted import adjusted_data
from cgapp.model.answers import ContinuousAnswer, DiscreteAnswer, Forecast, WhatIf
from cgapp.model.checks import calibration, mismatches, real_and_simulated, residuals
from cgapp.model.effects import ArrowEffect, describe_arrow
from cgapp.model.forms import Form, describe_form
from cgapp.model.posterior import Average, Model, average, fit, fit_several, warm_up
from cgapp.model.predictor import Predictor

__all__ = [
    "AdditiveRegression",
    "ArrowEffect",
    "Average",
    "ContinuousAnswer",
    "Dirichlet",
    "DiscreteAnswer",
    "Forecast",
    "Form",
    "Local",
    "LocalDistribution",
    "LogOdds",
    "Logit",
    "Model",
    "NormalInverseGamma",
    "Predictor",
    "ProbabilityTable",
    "Regressions",
    "WhatIf",
    "adjusted_data",
    "average",
    "calibration",
    "describe_arrow",
    "describe_form",
    "fit",
    "fit_several",
    "mismatches",
    "real_and_simulated",
    "residuals",
    "warm_up",
]
