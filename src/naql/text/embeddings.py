"""Embedding protocols. Vectors are int8, so dot products are exact in any summation order."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from naql.numeric.arrays import Array, Floats
from naql.text.pack import LanguagePack

type Vectors = NDArray[np.int8]

VECTOR_NORM = 256
"""The Euclidean norm of every vector except the zero vector, which means "unknown"."""


@runtime_checkable
class WordEmbeddings(Protocol):
    """Embeddings of single words, by language."""

    dimensions: int

    def space(self, pack: LanguagePack) -> str | None:
        """Return the name of the vector space of `pack`, or None if it has no vectors.

        Languages with the same space can be compared with each other.
        """

    def embed_words(self, forms: list[str], pack: LanguagePack) -> Vectors:
        """Return one row for each normalized word in `forms`."""


@runtime_checkable
class SentenceEmbeddings(Protocol):
    """Embeddings of whole sentences, in one space for all languages."""

    def embed_sentences(self, sentences: Sequence[str]) -> Vectors:
        """Return one row for each of `sentences`."""


@runtime_checkable
class Learner(Protocol):
    """Embeddings that `naql train vectors` can first train on a language's text."""

    def learn(self, sentences: Iterable[list[str]], pack: LanguagePack) -> WordEmbeddings:
        """Train on `sentences`, each a list of normalized words, and return the embeddings."""


type Embeddings = WordEmbeddings | SentenceEmbeddings


def quantize(vectors: Floats | Array) -> Vectors:
    """Scale each row of `vectors` to the norm VECTOR_NORM (256) and round it to int8."""
    vectors = np.asarray(vectors, np.float32)
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    scaled = vectors * (VECTOR_NORM / np.maximum(norms, 1e-12))[:, None]
    return np.rint(scaled, out=scaled).clip(-127, 127, out=scaled).astype(np.int8)
