"""Result types, coverage and clusters."""
