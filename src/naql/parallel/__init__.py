"""Executors and pair batching."""
