"""The SQLite index: reader and writer."""
