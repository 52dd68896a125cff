"""Arrows and constraints from other programs' files."""

from cgapp.formats.importing.structure import KINDS, MOST_BYTES, Structure, parse_structure, read_structure

__all__ = ["KINDS", "MOST_BYTES", "Structure", "parse_structure", "read_structure"]
