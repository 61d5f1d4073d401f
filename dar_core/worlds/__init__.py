"""Places for an agent to move in: the built-in simulator and Habitat, behind one protocol."""
