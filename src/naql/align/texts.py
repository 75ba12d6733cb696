"""The concatenated texts of a batch, with the arrays that stages derive from them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from naql.numeric.arrays import (
    Array,
    Bools,
    Hashes,
    Ints,
    compute_group_ids,
    compute_prefix_sums,
    concatenate_ranges,
)
from naql.text.analysis import Analysis
from naql.text.hashing import combine_hashes

_WORD_BATCH_SIZE = 1 << 14


class Texts:
    """Concatenated `analyses` from one `Analyzer`. Word and sentence indices run across all of them."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self.analyses = analyses
        self.lexicon = analyses[0].lexicon
        self.word_bounds = compute_prefix_sums([len(analysis.words) for analysis in analyses])
        """The index of each text's first word, followed by the word count."""
        self.sentence_bounds = compute_prefix_sums([len(analysis.sentences) for analysis in analyses])
        self.entries = np.concatenate([analysis.entries for analysis in analyses], dtype=np.int64)
        self.marks = np.concatenate([analysis.marks for analysis in analyses])
        self.sentence_packs = np.concatenate([analysis.sentence_packs for analysis in analyses])
        starts = np.concatenate([analysis.sentence_starts[:-1] for analysis in analyses])
        starts = starts + np.repeat(self.word_bounds[:-1], np.diff(self.sentence_bounds))
        self.sentence_starts = np.append(starts, len(self.entries))
        """The index of each sentence's first word, followed by the word count."""

    @cached_property
    def forms(self) -> Hashes:
        return self.lexicon.forms.take(self.entries)

    @cached_property
    def terms(self) -> Hashes:
        return self.lexicon.terms.take(self.entries)

    @cached_property
    def weights(self) -> Array:
        return self.lexicon.weights.take(self.entries)

    @cached_property
    def bigrams(self) -> Hashes:
        """The hash of each word's term combined with the next word's term."""
        return combine_hashes(self.terms, np.roll(self.terms, -1))

    @cached_property
    def starts_sentence(self) -> Bools:
        """Whether each word starts a sentence, followed by True for the end of the last text."""
        mask = np.zeros(len(self.entries) + 1, bool)
        mask[self.sentence_starts] = True
        return mask

    @cached_property
    def letter_starts(self) -> Ints:
        """The offset of each word in `letters`, followed by the letter count."""
        return compute_prefix_sums(np.diff(self.lexicon.letter_starts).take(self.entries))

    @cached_property
    def letters(self) -> Array:
        """The words' skeletons, concatenated without separators: the input of exact matching."""
        entry_starts, letters = self.lexicon.letter_starts, np.empty(self.letter_starts[-1], np.uint16)
        for start in range(0, len(self.entries), _WORD_BATCH_SIZE):
            bounds = self.letter_starts[start : start + _WORD_BATCH_SIZE + 1]
            indices = concatenate_ranges(
                entry_starts.take(self.entries[start : start + _WORD_BATCH_SIZE]), np.diff(bounds)
            )
            letters[bounds[0] : bounds[-1]] = self.lexicon.letters.take(indices)
        return letters

    def find_sentence_ids(self, words: Ints) -> Ints:
        """Return the index of the sentence that contains each of `words`."""
        return np.searchsorted(self.sentence_starts, words, "right") - 1

    def compute_sentence_text_ids(self) -> Ints:
        """Return the index of the text that contains each sentence."""
        return compute_group_ids(np.diff(self.sentence_bounds))

    def compute_character_spans(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Convert the word ranges `[starts, ends)` to character offsets within their texts.

        At a sentence boundary, a range includes the sentence's leading or trailing punctuation.
        """
        words = np.concatenate([analysis.words for analysis in self.analyses])
        sentences = np.concatenate([analysis.sentences for analysis in self.analyses])
        return (
            np.where(
                self.starts_sentence[starts], sentences[self.find_sentence_ids(starts), 0], words[starts, 0]
            ),
            np.where(
                self.starts_sentence[ends], sentences[self.find_sentence_ids(ends - 1), 1], words[ends - 1, 1]
            ),
        )
