"""Cross-language alignment through the translator that `--translator` selects."""
