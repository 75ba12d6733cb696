"""Sketches, segments and candidate search."""
