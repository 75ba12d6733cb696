"""Window scoring: finds rewrites by comparing runs of sentences, not single sentences."""
