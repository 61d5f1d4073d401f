"""Pictures and animations of maps and results."""
