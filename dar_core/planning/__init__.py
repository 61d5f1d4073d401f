"""Fast Marching distances and paths."""
