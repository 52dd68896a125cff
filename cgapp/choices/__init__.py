"""Everything that a user has chosen, and how those choices outlast a change."""

from cgapp.choices.analysis import Analysis, Settings
from cgapp.choices.aside import ArrowChoice, Aside, TypedParameters
from cgapp.choices.carrying import Carried, carry_over

__all__ = ["Analysis", "ArrowChoice", "Aside", "Carried", "Settings", "TypedParameters", "carry_over"]
