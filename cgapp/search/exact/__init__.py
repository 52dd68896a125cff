"""Proven rankings: every family is scored, and dynamic programming finds the best classes."""
