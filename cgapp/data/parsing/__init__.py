"""Step 2: one frozen format for each column, which turns its cells, and those of new rows, into numbers or words."""
