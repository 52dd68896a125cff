"""Step 3: which columns become discrete or continuous variables, and the rules that encode them."""
