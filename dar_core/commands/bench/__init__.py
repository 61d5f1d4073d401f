"""`dar bench`, one module a benchmark."""
