"""A character bigram model, which scores words that a pack's frequency table does not list."""

from itertools import islice

import numpy as np

from naql.numeric.arrays import Ints, compute_prefix_sums
from naql.text.hashing import to_code_points
from naql.text.pack import LanguagePack

LOG_SCALE = 100
"""Log-likelihoods are `log10 * LOG_SCALE` as integers, so that their sums do not depend on order."""

_TRAINING_WORD_COUNT = 4000
_MAX_LETTERS = 150
_SMOOTHING = 8
_MIN_ALPHABET_FRACTION = 0.0005


class LetterModel:
    """Smoothed letter bigram probabilities, fitted to a pack's words."""

    def __init__(self, pack: LanguagePack) -> None:
        step = max(1, len(pack.frequencies) // _TRAINING_WORD_COUNT)
        words = [*islice(pack.frequencies, 0, None, step), *sorted(pack.stopwords)]
        codes = to_code_points("\n".join(["", *words, ""]))
        letter_counts = np.bincount(codes)
        self.alphabet = {
            chr(code) for code in np.flatnonzero(letter_counts > _MIN_ALPHABET_FRACTION * len(codes)).tolist()
        }
        """The letters in regular use."""
        observed = np.flatnonzero(letter_counts)
        modeled = observed[np.argsort(-letter_counts[observed], kind="stable")[:_MAX_LETTERS]]
        # Row 0 represents all other letters.
        self._rows = np.zeros(len(letter_counts) + 1, np.int64)
        self._rows[modeled] = np.arange(1, len(modeled) + 1)
        rows, size = self._rows[codes], len(modeled) + 1
        bigram_counts = np.bincount(rows[:-1] * size + rows[1:], minlength=size * size).reshape(size, size)
        unigram = (bigram_counts.sum(axis=0) + 0.3) / (bigram_counts.sum() + 0.3 * size)
        conditional = (bigram_counts + _SMOOTHING * unigram) / (
            bigram_counts.sum(axis=1, keepdims=True) + _SMOOTHING
        )
        conditional[:, 0] /= max(1, len(observed) - len(modeled)) if words else 20
        self._log_probabilities = np.rint(LOG_SCALE * np.log10(conditional)).astype(np.int64)

    def compute_log_likelihoods(self, forms: list[str]) -> Ints:
        """Return the log10 likelihood of each of `forms`, multiplied by LOG_SCALE."""
        rows = self._rows.take(to_code_points("\n".join(["", *forms, ""])), mode="clip")
        prefix_sums = compute_prefix_sums(self._log_probabilities[rows[:-1], rows[1:]])
        return np.diff(prefix_sums[compute_prefix_sums([len(form) + 1 for form in forms])])
