"""The parts of a run in a world of sense data: its brains, its worlds and its report."""
