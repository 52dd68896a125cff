"""Weighted sufficient statistics: all that the prior network, the scores and the fitted model know of the rows.

With z = (1, the measurements in standard units), they are the weighted sums of z·zᵀ in each configuration of some
discrete variables. They do not depend on the prior, so every prior on a table shares them.
"""
