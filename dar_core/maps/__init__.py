"""Semantic maps: classes, frontiers, files, and the conversion between metres, cells and the canvas."""
