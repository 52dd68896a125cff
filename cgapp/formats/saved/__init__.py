"""The saved analysis: a ZIP archive of one JSON document and two Parquet tables. docs/saved-format.md defines it."""

SUFFIX = ".cgapp"
