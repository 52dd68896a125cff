"""Sufficient statistics, the compiled formulas and the one cached scorer."""

from cgapp.scoring.networks import family_score, node_scores, score

__all__ = ["family_score", "node_scores", "score"]
