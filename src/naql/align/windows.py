"""Word windows around passages, with a matrix of per-token match features."""

import numpy as np

from naql.numeric.arrays import Ints, compute_group_ids, compute_prefix_sums, concatenate_ranges

CHANNELS = ("weight", "near", "paired", "supported", "exact", "seeded", "bigram", "verbatim")
WEIGHT, NEAR, PAIRED, SUPPORTED, EXACT, SEEDED, BIGRAM, VERBATIM = range(len(CHANNELS))
"""The rows of `Windows.features`.

These range from 0 to the word's WEIGHT:
    NEAR: the opposite side of the passage contains a similar word.
    PAIRED: the word has a mutual best link.
    SUPPORTED: the word has a link with other links nearby.
    EXACT: the mutual best link is between equal stems.
SEEDED, BIGRAM and VERBATIM range from 0 to `FULL_STRENGTH`.
"""


class Windows:
    """One side's window for each passage, concatenated. A slot is an index into the concatenation.

    A window covers the words `[starts - margin, ends + margin)`, clipped to `[lower_bounds, upper_bounds)`.
    It skips the words that are more than `depth` inside both ends of the passage.
    """

    def __init__(
        self,
        starts: Ints,
        ends: Ints,
        lower_bounds: Ints,
        upper_bounds: Ints,
        margin: Ints | int,
        depth: Ints,
    ) -> None:
        self.first_word = np.maximum(starts - margin, lower_bounds)
        self.end_word = np.minimum(ends + margin, upper_bounds)
        self.skip_start = np.minimum(starts + depth, ends)
        self.skip_length = np.maximum(ends - depth - self.skip_start, 0)
        self.sizes = self.end_word - self.first_word - self.skip_length
        self.bounds = compute_prefix_sums(self.sizes)
        self.passage_ids = compute_group_ids(self.sizes)
        self.words = concatenate_ranges(self.first_word, self.sizes)
        if self.skip_length.any():
            self.words += self.skip_length[self.passage_ids] * (
                self.words >= self.skip_start[self.passage_ids]
            )
        all_passages = np.arange(len(starts))
        self.start, self.end = self.find_slots(all_passages, starts), self.find_slots(all_passages, ends)
        """The slots at which each passage starts and ends."""
        self.features = np.zeros((len(CHANNELS), len(self.words)), np.int32)
        """One row per channel and one column per slot."""

    def find_slots(self, passage_ids: Ints, words: Ints) -> Ints:
        """Return the slots of `words`, clipped to the windows of `passage_ids`."""
        # Nested ufunc calls take mypy minutes to check.
        words = np.maximum(words, self.first_word[passage_ids])
        words = np.minimum(words, self.end_word[passage_ids])
        skipped: Ints = np.maximum(words - self.skip_start[passage_ids], 0)
        skipped = np.minimum(skipped, self.skip_length[passage_ids])
        return self.bounds[passage_ids] + words - self.first_word[passage_ids] - skipped

    def update_maximum(self, channel: int, slots: Ints, values: Ints) -> None:
        """Set `channel` at `slots` to the maximum of its current value and `values`."""
        np.maximum.at(self.features[channel], slots, values.astype(np.int32))
