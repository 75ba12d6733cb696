"""Similarity metrics for sequences of words or characters."""
