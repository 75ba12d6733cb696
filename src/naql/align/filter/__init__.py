"""Filter stages, which score passages and select the ones to report."""
