"""Evaluation on corpora with ground truth."""
