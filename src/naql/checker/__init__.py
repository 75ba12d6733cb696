"""The steps of a check, from paths to results."""
