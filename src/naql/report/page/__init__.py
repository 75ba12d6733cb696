"""The HTML report: `payload` builds its data, and the scripts in `assets` render it."""
