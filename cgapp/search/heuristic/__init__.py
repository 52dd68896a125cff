"""Greedy and order search, for tables of any size."""
