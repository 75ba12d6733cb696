"""The three tree ensembles of the default method."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from naql.numeric.trees import Trees
from naql.storage.array_files import opened_arrays, save_arrays

FORMAT = 1
DEFAULT_MODEL_PATH = Path(__file__).with_name("model.npz")


@dataclass(frozen=True)
class EditModel:
    """Three binary classifiers. The field names are key prefixes in the model file."""

    kept: Trees
    """Predicts whether two equal words are the same occurrence, unchanged."""
    replaced: Trees
    """Predicts whether a word is a substitution for a specific different word."""
    substituted: Trees
    """Predicts whether an unaligned word has any counterpart."""

    def save(self, path: Path) -> None:
        """Write the model to `path` as a NumPy archive."""
        arrays = {"format": np.array(FORMAT)}
        for field in fields(self):
            arrays |= getattr(self, field.name).to_arrays(field.name)
        save_arrays(path, arrays)


@cache
def load_default_model() -> EditModel:
    """Load the bundled model, once per process."""
    with opened_arrays(DEFAULT_MODEL_PATH, "an edit model") as arrays:
        return EditModel(*(Trees.from_arrays(arrays, field.name) for field in fields(EditModel)))
