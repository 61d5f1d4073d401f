"""Generating and furnishing homes, and cutting partial views from them. Homes have cells of 5 cm."""
