"""One text of a pair, as the sequence of words that edits apply to."""

from functools import cached_property

import numpy as np

from naql.numeric.arrays import Array, Bools, Floats, Hashes, Ints
from naql.text.analysis import AFTER_PUNCTUATION, Analysis
from naql.text.embeddings import VECTOR_NORM


class WordSequence:
    """The words of one text of a pair.

    A word spans several tokens of `analysis` if the other text spaces it differently.
    `token_starts` holds the index in `analysis.words` of each word's first token.
    """

    def __init__(self, analysis: Analysis, token_starts: Ints, keys: Hashes) -> None:
        self.analysis = analysis
        self.keys = keys
        """Hashes that are equal for words that differ only in surface form or spacing."""
        self.bounds = np.append(token_starts, len(analysis.words))
        self.starts, self.ends = analysis.words[token_starts, 0], analysis.words[self.bounds[1:] - 1, 1]
        self.entries = analysis.entries[token_starts]
        self.terms = np.where(np.diff(self.bounds) > 1, keys, analysis.lexicon.terms[self.entries])
        self.weights = np.maximum.reduceat(analysis.weights, token_starts).astype(np.float32)
        self.sentences = np.searchsorted(analysis.sentence_starts, token_starts, "right") - 1

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def forms(self) -> Array:
        """The normalized form of each word's first token."""
        normalized = self.analysis.lexicon.normalized
        return np.array([normalized[entry] for entry in self.entries.tolist()], object)

    @cached_property
    def lengths(self) -> Ints:
        """The character count of each of `forms`."""
        return np.array(list(map(len, self.forms)), np.int64)

    @cached_property
    def zipfs(self) -> Floats:
        """The Zipf frequency of each word's first token."""
        return self.analysis.lexicon.zipfs[self.entries]

    @cached_property
    def after_punctuation(self) -> Bools:
        """Whether punctuation precedes each word, plus one element for the end. Both ends are True."""
        mask = np.append(self.analysis.marks[self.bounds[:-1]] & AFTER_PUNCTUATION > 0, True)
        mask[0] = True
        return mask

    def compute_cosines(self, indices: Ints, target: WordSequence, target_indices: Ints) -> Floats:
        """Return the word-vector cosine of each of `indices` with its counterpart in `target_indices`.

        Out-of-bounds indices are clipped.
        """
        vectors = self.analysis.lexicon.vectors
        entries, target_entries = (
            self.entries.take(indices, mode="clip"),
            target.entries.take(target_indices, mode="clip"),
        )
        return (
            np.einsum("ij,ij->i", vectors[entries], vectors[target_entries], dtype=np.int32) / VECTOR_NORM**2
        )

    def get_char_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the character offsets of the words `start:end`; for an empty range, its insertion point."""
        if end > start:
            return int(self.starts[start]), int(self.ends[end - 1])
        offset = int(self.ends[start - 1]) if start else int(self.starts[0]) if len(self) else 0
        return offset, offset

    def get_spellings(self, start: int, end: int) -> list[tuple[bytes, str]]:
        """Return the skeleton and normalized form of each original token of the words `start:end`."""
        lexicon, letter_starts = self.analysis.lexicon, self.analysis.lexicon.letter_starts
        return [
            (
                lexicon.letters[letter_starts[entry] : letter_starts[entry + 1]].tobytes(),
                lexicon.normalized[entry],
            )
            for entry in self.analysis.entries[self.bounds[start] : self.bounds[end]].tolist()
        ]
