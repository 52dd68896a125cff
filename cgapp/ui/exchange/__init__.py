"""The Export page, and the controls that bring files in."""
