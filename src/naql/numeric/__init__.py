"""Ragged arrays, joins, intervals and boosted trees."""
