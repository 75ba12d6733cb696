"""Rules that exclude matches from the coverage, one per module."""
