"""Merge stages, which combine seeds into passages."""
