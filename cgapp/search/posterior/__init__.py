"""Arrow probabilities: sums over all DAGs, exact or by Markov chains."""
