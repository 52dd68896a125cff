"""Incomplete rows: their gaps are drawn several times over, from networks that are learned along the way."""
