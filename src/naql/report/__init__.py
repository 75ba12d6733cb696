"""Renders the results of a check for the terminal, and as CSV, JSON and HTML."""
