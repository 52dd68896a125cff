"""`Analysis` and `Settings`, which live in `cgapp.choices`."""

from cgapp.choices import Analysis, Settings

__all__ = ["Analysis", "Settings"]
