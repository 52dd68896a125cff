"""Arrows and constraints from other programs' files."""

from cgapp.formats.importing.structure import MOST_BYTES, Structure, parse_structure, read_structure

__all__ = ["MOST_BYTES", "Structure", "parse_structure", "read_structure"]
