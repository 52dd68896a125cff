"""The parts of the Constraints page."""
