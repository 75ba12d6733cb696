"""Finds the restatements of a known prompt, which may be misspelled, shortened or reworded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA

from naql.exclusions.word_masks import MAX_FORM_FIELD_WORDS, find_true_runs, is_passage
from naql.numeric.arrays import Array, Hashes, Ints
from naql.numeric.intervals import Interval
from naql.text.analysis import Analysis
from naql.text.hashing import combine_hashes, mix_hashes

MIN_CONTENT_WORDS = 5
_MIN_COVERED_FRACTION = 0.6
_MAX_SENTENCE_REMAINDER_WORDS = 2
_MIN_SPELLING_SIMILARITY = 0.75


class Shingles(NamedTuple):
    """Word trigrams, and unordered pairs of nearby content words, which survive most small edits."""

    keys: Hashes
    words: Ints
    """A row of three word indices per key. A pair repeats one index."""

    def spread_to_words(self, values: Array, word_count: int) -> Array:
        """Return for each word the bitwise OR of the `values` of the shingles that contain it."""
        word_values, rows = np.zeros(word_count, values.dtype), values.nonzero()[0]
        np.bitwise_or.at(word_values, self.words[rows].ravel(), values[rows].repeat(3))
        return word_values


def build_shingles(terms: Hashes, weights: Array, max_distance: int = 2) -> Shingles:
    """Return the shingles of `terms`. A pair's distance counts content words, whose `weights` are nonzero."""
    keys = [combine_hashes(combine_hashes(terms[:-2], terms[1:-1]), terms[2:])]
    words = [np.arange(len(keys[0]))[:, None] + np.arange(3)]
    content = weights.nonzero()[0]
    for distance in range(1, max_distance + 1):
        first, second = content[:-distance], content[distance:]
        keys.append(mix_hashes(terms[first] + terms[second]))
        words.append(np.column_stack([first, second, second]))
    return Shingles(np.concatenate(keys), np.concatenate(words))


class PromptMatcher:
    """Matches texts against the `passages` of a prompt. It is picklable."""

    def __init__(self, passages: Sequence[Analysis]) -> None:
        self._passage_keys = [
            np.unique(build_shingles(passage.terms, passage.weights, max_distance=3).keys)
            for passage in passages
        ]
        self._keys = np.unique(np.concatenate(self._passage_keys))
        self._terms_by_word = {
            word: term
            for passage in passages
            for word, term, weight in zip(passage.normalized, passage.terms, passage.weights, strict=True)
            if weight
        }

    def find_restatements(self, analysis: Analysis) -> Iterator[tuple[Interval, list[int]]]:
        """Yield the word range of each restatement in `analysis`, and the indices of its passages."""
        terms, weights = self._correct_spelling(analysis), analysis.weights
        shingles = build_shingles(terms, weights)
        is_shared = self._keys.take(self._keys.searchsorted(shingles.keys), mode="clip") == shingles.keys
        is_covered = shingles.spread_to_words(is_shared, len(terms))
        shared_keys, first_words = shingles.keys[is_shared], shingles.words[is_shared, 0]
        for start, end in find_true_runs(is_covered, MAX_FORM_FIELD_WORDS):
            if end - start < MIN_CONTENT_WORDS:
                continue
            is_content = weights[start:end] > 0
            covered_terms = terms[start:end][is_covered[start:end] & is_content]
            if (
                len(set(covered_terms.tolist())) >= MIN_CONTENT_WORDS
                and len(covered_terms) >= _MIN_COVERED_FRACTION * is_content.sum()
                and is_passage(analysis, start, end)
            ):
                keys = shared_keys[(start <= first_words) & (first_words < end)]
                yield _snap_to_sentences(analysis, start, end), self._identify_passages(keys)

    def _identify_passages(self, keys: Hashes) -> list[int]:
        """Return the indices of the passages that account for `keys`, without those that add few."""
        passage_ids, remaining_keys = [], set(keys.tolist())
        for passage_id, passage_keys in enumerate(self._passage_keys):
            if len(shared_keys := remaining_keys.intersection(passage_keys.tolist())) >= MIN_CONTENT_WORDS:
                passage_ids.append(passage_id)
                remaining_keys -= shared_keys
        return passage_ids

    def _correct_spelling(self, analysis: Analysis) -> Hashes:
        """Return the terms of `analysis`, with each near miss of a prompt word replaced by that word's."""
        lexicon = analysis.lexicon
        entries, inverse = np.unique(analysis.entries, return_inverse=True)
        terms, prompt_terms = lexicon.terms[entries], np.array(list(self._terms_by_word.values()), np.uint64)
        rows = np.flatnonzero((lexicon.weights[entries] > 0) & ~np.isin(terms, prompt_terms))
        if len(rows) and len(prompt_terms):
            similarities = process.cdist(
                list(self._terms_by_word),
                [lexicon.normalized[entry] for entry in entries[rows].tolist()],
                scorer=OSA.normalized_similarity,
            )
            is_similar = similarities.max(axis=0) >= _MIN_SPELLING_SIMILARITY
            terms[rows[is_similar]] = prompt_terms[similarities.argmax(axis=0)[is_similar]]
        return terms[inverse]


def _snap_to_sentences(analysis: Analysis, start: int, end: int) -> Interval:
    """Return the word range `start:end`, with each edge near a sentence boundary moved onto it."""
    bounds = analysis.sentence_starts

    def snap_edge(edge: int) -> int:
        index = int(bounds.searchsorted(edge))
        nearest = min(bounds[max(index - 1, 0) : index + 1].tolist(), key=lambda bound: abs(bound - edge))
        return nearest if abs(nearest - edge) <= _MAX_SENTENCE_REMAINDER_WORDS else edge

    return snap_edge(start), snap_edge(end)
