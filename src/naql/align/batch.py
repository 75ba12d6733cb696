"""A batch of text pairs, which every stage processes in one call."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from naql.align.spans import Spans
from naql.align.texts import Texts
from naql.text.analysis import Analysis
from naql.text.embeddings import SentenceEmbeddings

MIN_WORDS = 8
"""The default minimum match length, in words."""


class Batch:
    """`(suspect, source)` pairs. A stage's result for one pair must not depend on the other pairs."""

    def __init__(
        self,
        pairs: Sequence[tuple[Analysis, Analysis]],
        min_words: int = MIN_WORDS,
        sentence_embeddings: SentenceEmbeddings | None = None,
        across_languages: bool = True,
    ) -> None:
        self.pairs = pairs
        self.min_words = min_words
        self.sentence_embeddings = sentence_embeddings
        self.across_languages = across_languages
        """Whether vectors may link two languages; False when a translator handles such pairs."""
        text_ids: dict[Analysis, int] = {}
        pair_ids = np.array([[text_ids.setdefault(text, len(text_ids)) for text in pair] for pair in pairs])
        self.suspects, self.sources = pair_ids.T
        """For each pair, the indices of its suspect and its source in `texts`."""
        self.texts = Texts(list(text_ids))
        bounds = self.texts.word_bounds
        self.whole = Spans.of(
            np.arange(len(pairs)),
            bounds[self.suspects],
            bounds[self.suspects + 1],
            bounds[self.sources],
            bounds[self.sources + 1],
        )
        """One span per pair, covering both texts entirely."""
        self._cache: dict[Callable[[Batch], Any], Any] = {}

    def __len__(self) -> int:
        return len(self.pairs)

    def derived[T](self, compute: Callable[[Batch], T]) -> T:
        """Return `compute(batch)`, cached so that all stages use one result."""
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        return self._cache[compute]
