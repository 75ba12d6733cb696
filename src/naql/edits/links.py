"""The word alignment of a suspect and its source."""

from typing import Self

import numpy as np

from naql.edits.word_sequence import WordSequence
from naql.numeric.arrays import Floats, Ints

UNALIGNED = -1


class WordAlignment:
    """One-to-one links between the equal words of two sequences. Queries take indices into `left`.

    `left_to_right` and `right_to_left` hold each word's aligned index, or `UNALIGNED`.
    """

    def __init__(
        self, left: WordSequence, right: WordSequence, left_to_right: Ints, right_to_left: Ints
    ) -> None:
        self.left, self.right = left, right
        self.left_to_right, self.right_to_left = left_to_right, right_to_left

    @classmethod
    def create_empty(cls, left: WordSequence, right: WordSequence) -> Self:
        """Return an alignment of `left` and `right` that has no links."""
        return cls(left, right, np.full(len(left), UNALIGNED), np.full(len(right), UNALIGNED))

    @property
    def transposed(self) -> WordAlignment:
        """A view of the same arrays with `left` and `right` swapped."""
        return WordAlignment(self.right, self.left, self.right_to_left, self.left_to_right)

    @property
    def unaligned(self) -> Ints:
        """The indices of the left words that have no link."""
        return np.flatnonzero(self.left_to_right == UNALIGNED)

    def add_links(self, left_indices: Ints, right_indices: Ints) -> None:
        """Link each of `left_indices` to the corresponding element of `right_indices`."""
        self.left_to_right[left_indices], self.right_to_left[right_indices] = right_indices, left_indices

    def add_best_links(
        self, left_indices: Ints, right_indices: Ints, scores: Floats, min_score: float
    ) -> None:
        """Link candidates in descending order of `scores`, down to `min_score`, skipping aligned words."""
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)]
        for left_index, right_index in zip(
            left_indices[order].tolist(), right_indices[order].tolist(), strict=True
        ):
            if self.left_to_right[left_index] == UNALIGNED and self.right_to_left[right_index] == UNALIGNED:
                self.left_to_right[left_index], self.right_to_left[right_index] = right_index, left_index

    def find_anchors(self, left_indices: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """Return the nearest link before and the nearest link after each of `left_indices`.

        The result is `previous_left, previous_right, next_left, next_right`. The sequence boundaries count
        as links, at index -1 and at the sequence length.
        """
        aligned = np.flatnonzero(self.left_to_right != UNALIGNED)
        left_anchors = np.concatenate([[-1], aligned, [len(self.left)]])
        right_anchors = np.concatenate([[-1], self.left_to_right[aligned], [len(self.right)]])
        following = np.searchsorted(left_anchors, left_indices, "right")
        preceding = np.searchsorted(left_anchors, left_indices) - 1
        return (
            left_anchors[preceding],
            right_anchors[preceding],
            left_anchors[following],
            right_anchors[following],
        )

    def compute_aligned_fractions(self) -> Floats:
        """Return, for each left word, the fraction of its sentence's words that are aligned."""
        sentences = self.left.sentences
        return (
            np.bincount(sentences, self.left_to_right != UNALIGNED)[sentences]
            / np.bincount(sentences)[sentences]
        )
