"""The projection from a sentence model's vectors to the vector space that is common to all packs."""

import hashlib
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from naql.errors import UsageError
from naql.numeric.arrays import Floats
from naql.text.embeddings import SentenceEmbeddings
from naql.text.vector_table import DIMENSIONS

SHARED_SPACE = Path(__file__).with_name("space.npz")
FORMAT = 1

_PROBE_TEXT = "1 + 1 = 2"
_WHITENING_EXPONENT = 0.25
"""Half of full whitening: a model's low-variance directions contain more noise than signal."""


@dataclass(frozen=True, eq=False)
class Space:
    projection: Floats
    """Its columns are in order of decreasing explained variance."""
    probe: Floats
    """The model's vector for `_PROBE_TEXT`, which identifies the model."""

    @property
    def name(self) -> str:
        return hashlib.sha256(self.projection.astype("<f4").tobytes()).hexdigest()[:16]

    def was_fitted_to(self, model: SentenceEmbeddings) -> bool:
        """Return whether `model` embeds the probe text as the model of this space did."""
        probe = _embed_probe(model)
        return probe.shape == self.probe.shape and bool(probe @ self.probe > 0.98)

    def save(self, file: BinaryIO) -> None:
        np.savez(file, format=FORMAT, projection=self.projection, probe=self.probe)


def load_space(path: Path) -> Space:
    """Load a space from `path`; raise UsageError if the file is corrupt or has another format."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            if arrays["format"] != FORMAT:
                raise UsageError(f"{path} has format {arrays['format']}, but this naql reads format {FORMAT}")
            return Space(arrays["projection"], arrays["probe"])
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise UsageError(f"{path} is corrupt, or was not written by --new-space") from error


def fit_space(model: SentenceEmbeddings, samples: Sequence[tuple[Floats, Floats]]) -> Space:
    """Fit a space for `model` by PCA of `samples`: each language's centered vectors and their weights."""
    covariance = sum(
        (vectors * (weights / weights.sum())[:, None]).T @ vectors for vectors, weights in samples
    )
    variances, directions = np.linalg.eigh(np.asarray(covariance, np.float64))
    if len(variances) < DIMENSIONS:
        raise UsageError(
            f"the model's vectors have {len(variances)} dimensions, but a table needs {DIMENSIONS}"
        )
    variances = (variances / variances[-1]).clip(1e-6)
    projection = (directions / variances**_WHITENING_EXPONENT)[:, ::-1][:, :DIMENSIONS]
    return Space(projection.astype(np.float32), _embed_probe(model))


def normalize_rows(vectors: Floats) -> Floats:
    """Scale each nonzero row of `vectors` to unit length."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def center_vectors(vectors: Floats, weights: Floats) -> Floats:
    """Subtract the weighted mean of one language's `vectors`, which encodes only the language itself."""
    return vectors - (weights / weights.sum()).astype(np.float32) @ vectors


def _embed_probe(model: SentenceEmbeddings) -> Floats:
    return normalize_rows(model.embed_sentences([_PROBE_TEXT]).astype(np.float32))[0]
