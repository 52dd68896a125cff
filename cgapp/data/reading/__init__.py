"""Step 1: a file's bytes to a table of cells as they were written. Nothing is decided about a column here."""
