"""Finds the text of a template.

Texts are compared by hashed windows of letters, so that spacing and spelling variants have no effect.
"""

from collections.abc import Sequence

import numpy as np

from naql.align.texts import Texts
from naql.exclusions.word_masks import MAX_FORM_FIELD_WORDS, find_true_runs, is_passage
from naql.numeric.arrays import Hashes, Ints
from naql.numeric.intervals import Interval
from naql.numeric.join import is_member
from naql.text.analysis import Analysis

_WINDOW_STEPS = 1, 2, 4, 8, 8
_WINDOW_LETTERS = 1 + sum(_WINDOW_STEPS)


class TemplateMatcher:
    """Matches texts against `templates`. It is picklable."""

    def __init__(self, templates: Sequence[Analysis]) -> None:
        self._keys = np.unique(np.concatenate([_hash_windows(template)[0] for template in templates]))

    def find_passages(self, analysis: Analysis) -> list[Interval]:
        """Return the word ranges of `analysis` that occur in a template, with form fields filled in."""
        hashes, letter_starts = _hash_windows(analysis)
        is_covered = np.zeros(len(analysis.words), bool)
        for start, end in find_true_runs(is_member(hashes, self._keys), _WINDOW_LETTERS - 1):
            end_word = letter_starts.searchsorted(end - 1 + _WINDOW_LETTERS, "right") - 1
            is_covered[letter_starts.searchsorted(start) : end_word] = True
        return [run for run in find_true_runs(is_covered, MAX_FORM_FIELD_WORDS) if is_passage(analysis, *run)]


def _hash_windows(analysis: Analysis) -> tuple[Hashes, Ints]:
    """Return the hash of the window that starts at each letter, and each word's letter offset."""
    texts = Texts([analysis])
    hashes = texts.letters.astype(np.uint64)
    for index, step in enumerate(_WINDOW_STEPS):
        multiplier = np.uint64(0x9E3779B97F4A7C15 + 2 * index)
        hashes = (hashes[:-step] ^ (hashes[:-step] >> np.uint64(29))) * multiplier + hashes[step:]
    return hashes, texts.letter_starts
