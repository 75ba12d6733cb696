"""Atomic writes, array files and the disk cache."""
