"""The parts of a school's bake. Every value at a frame depends on that frame alone."""
