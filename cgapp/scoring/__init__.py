"""Sufficient statistics, the compiled formulas and the one cached scorer."""
