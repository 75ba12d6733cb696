"""Synthetic texts with predictable word indices, for testing one stage at a time."""

import numpy as np

import naql
from naql.plugin import Batch


def make_sentence(*word_ids):
    """Return a sentence with one synthetic six-letter word for each of `word_ids`."""
    words = ["zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{word_id:04}") for word_id in word_ids]
    return " ".join(words).capitalize() + ". "


def make_batch(*pairs):
    """Return a batch of the `(suspect, source)` texts in `pairs`, analyzed as English."""
    return Batch([tuple(naql.analyze(text, "en") for text in pair) for pair in pairs], min_words=1)


def get_word_ranges(batch, spans):
    """Return the sorted boundaries of `spans`, as word indices relative to each text in `batch`."""
    whole = batch.whole[spans.pair]
    text_starts = [whole.start, whole.start, whole.source_start, whole.source_start]
    return sorted(map(tuple, (np.array(spans.columns[1:5]) - text_starts).T.tolist()))
