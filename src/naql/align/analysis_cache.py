"""Caches analyses by text, so that the steps of a check do not analyze a document again."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from naql.text.analysis import Analysis
from naql.text.analyzer import Analyzer

_MAX_CACHED_CHARACTERS = 8_000_000
"""About 1,500 essays. Their analyses take about 30 MB."""

_ENTRY_OVERHEAD_CHARACTERS = 300
"""The fixed memory cost of an analysis, in characters."""


class AnalysisCache:
    """The analyses of one check in one thread.

    A full cache admits no more texts, and evicts none. Each step scans the documents in order, suspects
    first, so least-recently-used eviction would drop every entry before its next use.
    """

    def __init__(self, check_id: bytes | None = None) -> None:
        self.check_id = check_id or os.urandom(16)
        self._analyzer: Analyzer | None = None
        self._analyses: dict[str, Analysis] = {}
        self._character_count = 0

    def analyze_texts(self, analyzer: Analyzer, texts: Sequence[str]) -> list[Analysis]:
        """Return an analysis of each of the `texts`, passing only the uncached ones to `analyzer`."""
        if analyzer is not self._analyzer:
            # An analysis indexes the lexicon of its analyzer, and is invalid with any other.
            self._analyzer, self._analyses, self._character_count = analyzer, {}, 0
        new_texts = [text for text in dict.fromkeys(texts) if text not in self._analyses]
        new_analyses = (
            dict(zip(new_texts, analyzer.analyze_texts(new_texts), strict=True)) if new_texts else {}
        )
        for text, analysis in new_analyses.items():
            self._character_count += len(text) + _ENTRY_OVERHEAD_CHARACTERS
            if self._character_count <= _MAX_CACHED_CHARACTERS:
                self._analyses[text] = analysis
        # `Batch` identifies a text by its `Analysis` object, so equal texts get distinct shallow copies.
        return [replace(new_analyses.get(text) or self._analyses[text]) for text in texts]


_thread_state = threading.local()


def get_active_cache() -> AnalysisCache | None:
    """Return the cache of the check that this thread is running, if any."""
    return getattr(_thread_state, "cache", None)


@contextmanager
def activate_cache(cache: AnalysisCache) -> Iterator[None]:
    """Make this thread's engines use `cache` until the context exits."""
    previous_cache, _thread_state.cache = get_active_cache(), cache
    try:
        yield
    finally:
        _thread_state.cache = previous_cache
