"""A trained support vector machine with a Gaussian kernel, stored as plain arrays."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from naql.plugin import UsageError, opened_arrays, save_arrays
from naql_wordnet.features import FEATURES

FORMAT_VERSION = 1
DEFAULT_MODEL_PATH = Path(__file__).with_name("svm.npz")

_ROW_BATCH_SIZE = 512


@dataclass(frozen=True)
class Svm:
    """The model's parameters. The field names are the keys of the `.npz` file."""

    selected: NDArray[np.int64]
    """Indices into `FEATURES`, by descending chi-square."""
    vectors: NDArray[np.float32]
    weights: NDArray[np.float64]
    intercept: float
    gamma: float

    def compute_margins(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the decision value, positive for reuse, of each row of `features` (all `FEATURES`)."""
        vectors = self.vectors.astype(np.float64)
        margins = np.empty(len(features))
        for start in range(0, len(features), _ROW_BATCH_SIZE):
            rows = features[start : start + _ROW_BATCH_SIZE, self.selected]
            distances = (rows**2).sum(axis=1)[:, None] + (vectors**2).sum(axis=1) - 2 * rows @ vectors.T
            margins[start : start + len(rows)] = np.exp(-self.gamma * distances) @ self.weights
        # The low bits of a matrix product depend on the row index; rounding removes that dependence.
        return (margins + self.intercept).round(6)

    def save(self, path: Path) -> None:
        save_arrays(path, {"format": FORMAT_VERSION, **vars(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with opened_arrays(path, "a feature-svm model") as arrays:
            if arrays["format"] > FORMAT_VERSION:
                raise UsageError(f"{path}: format {arrays['format']} needs a newer naql")
            values: dict[str, Any] = {field.name: arrays[field.name][()] for field in fields(cls)}
            model = cls(**values)
            # Fail here, as a corrupt file, if the shapes or indices are inconsistent.
            model.compute_margins(np.zeros((1, len(FEATURES))))
        return model
