"""Training of the default pipeline's networks."""
