"""Word-level edits between a suspect passage and its source."""
