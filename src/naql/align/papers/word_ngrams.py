"""Seeds from the word n-grams common to both texts (Sindhu, Thomas and Idicula)."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.papers.parameters import require_at_least
from naql.align.spans import Spans
from naql.metrics.ngrams import hash_ngrams
from naql.numeric.arrays import Hashes, Ints, compute_group_ids, concatenate_ranges
from naql.numeric.join import join_keys, salt_hashes

_MAX_PAIRS_PER_NGRAM = 400


@dataclass(frozen=True)
class WordNgrams:
    n: int = 3
    """The n-gram length in words. An n-gram never crosses a sentence boundary."""

    def __post_init__(self) -> None:
        require_at_least(1, n=self.n)

    def seed(self, batch: Batch) -> Spans:
        texts, whole = batch.texts, batch.whole
        hashes = hash_ngrams(texts.forms, self.n)
        if not len(hashes):
            return Spans.empty()
        sentence_ids = compute_group_ids(np.diff(texts.sentence_starts))
        ngram_starts = np.flatnonzero(sentence_ids[: len(hashes)] == sentence_ids[self.n - 1 :])

        def collect_ngrams(starts: Ints, ends: Ints) -> tuple[Ints, Ints, Hashes]:
            """Return the pair id, first word and join key of each n-gram from `starts` to `ends`."""
            lower, upper = np.searchsorted(ngram_starts, [starts, ends])
            pair_ids = compute_group_ids(upper - lower)
            words = ngram_starts[concatenate_ranges(lower, upper - lower)]
            return pair_ids, words, salt_hashes(pair_ids, hashes[words])

        pair_ids, suspect_words, suspect_keys = collect_ngrams(whole.start, whole.end)
        _, source_words, source_keys = collect_ngrams(whole.source_start, whole.source_end)
        suspect_rows, source_rows = join_keys(suspect_keys, source_keys, _MAX_PAIRS_PER_NGRAM)
        start, source_start = suspect_words[suspect_rows], source_words[source_rows]
        return Spans.of(pair_ids[suspect_rows], start, start + self.n, source_start, source_start + self.n)
