"""How much of the answer is the prior, and how much is chance."""
