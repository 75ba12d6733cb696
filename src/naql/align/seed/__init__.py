"""Seed stages, which find short candidate matches between a suspect and its source."""
