"""Text alignment: seed, merge and filter stages find the passages that a suspect reuses from a source."""
