"""Infers an assignment's prompt from the essays of a class.

A prompt and a copied passage are both text that several essays have. A prompt is short, and is either in
much of the class or stands where a prompt does. The fewer essays have a passage, the shorter it must be.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple
from zlib import crc32

import numpy as np

from naql.exclusions.prompt import MIN_CONTENT_WORDS, Shingles, build_shingles
from naql.exclusions.word_masks import MAX_FORM_FIELD_WORDS, find_true_runs, is_passage, to_character_interval
from naql.numeric.arrays import Bools, Hashes, Ints, compute_group_ids, compute_run_bounds
from naql.numeric.intervals import Interval
from naql.numeric.join import group_equal_keys
from naql.text.analysis import Analysis

MIN_CLASS_SIZE = 10
_SAMPLE_SIZE = 64
"""A set of sampled documents is the bits of one uint64."""

_WINDOW_WORDS, _MIN_SHARED_WINDOW_WORDS = 7, 6
"""Two documents share a passage where they share this many of that many consecutive content words."""

_MIN_SIMILAR_WINDOW_WORDS = 5
_MAX_WORDS_BETWEEN_PASSAGES = 20
_MAX_OPENING_WORDS = 40
_MIN_OWN_WORDS = 12
_MAX_LETTERS_PER_WORD = 8
_SHINGLE_COST_RATIO = 0.1
_MIN_NEW_TRIGRAMS = 7
_MIN_REPLACED_FRACTION = 0.8
_QUESTION_MARK = re.compile("[?؟？]")


class _Tier(NamedTuple):
    """The conditions under which a shared passage is part of the prompt."""

    min_fraction: float
    """The fraction of the class that must have the passage."""
    min_count: int
    max_words: int
    max_placed_words: int
    """The limit for a passage that opens the document or is a question."""


_MIN_DOCUMENT_COUNT = 3
_TIERS = (
    _Tier(0.8, 8, 120, 120),
    _Tier(0.4, 6, 45, 80),
    _Tier(0.15, 5, 0, 55),
    _Tier(0, _MIN_DOCUMENT_COUNT, 0, 40),
)

_LEVEL_RATIO = 0.7
_EXTENSION_RATIO = 0.6
"""A passage extends while this part of a tier's documents have it, so a long one is not seen in pieces."""


class _Occurrence(NamedTuple):
    """A shared passage in one document."""

    document: Analysis
    text: str
    keys: set[int]
    trigram_keys: set[int]
    is_accepted: bool


def sample_texts(texts: Sequence[str]) -> list[str]:
    """Return a sample of `texts` for `infer_prompt`. It is independent of their order."""
    return sorted(texts, key=lambda text: (crc32(text.encode(errors="replace")), text))[:_SAMPLE_SIZE]


def infer_prompt(analyses: Sequence[Analysis]) -> list[str]:
    """Return the passages of the prompt that the sampled `analyses` restate."""
    shingles = [build_shingles(analysis.terms, analysis.weights) for analysis in analyses]
    occurrences = [
        occurrence
        for arguments in zip(analyses, shingles, _find_document_sets(shingles), strict=True)
        for occurrence in _iter_occurrences(*arguments, len(analyses))
    ]
    return _select_passages(occurrences)


def _find_document_sets(shingles: Sequence[Shingles]) -> list[Hashes]:
    """Return for each shingle of each document the bit set of the documents that have it, or 0 if few do."""
    counts = np.array([len(document_shingles.keys) for document_shingles in shingles])
    order, is_first = group_equal_keys(np.concatenate([item.keys for item in shingles]))
    bits, bounds = np.uint64(1) << compute_group_ids(counts).astype(np.uint64), compute_run_bounds(is_first)
    sets = np.bitwise_or.reduceat(bits[order], bounds[:-1])
    bits[order] = np.repeat(sets * (np.bitwise_count(sets) > 1), np.diff(bounds))
    return np.split(bits, counts.cumsum()[:-1])


def _count_sharing_documents(analysis: Analysis, word_sets: Hashes, min_shared_words: int) -> Ints:
    """Return for each word the number of documents, its own included, that share a passage around it."""
    content = analysis.weights.nonzero()[0]
    counts = np.zeros(len(word_sets), np.int64)
    if (window_count := len(content) - _WINDOW_WORDS + 1) < 1:
        return counts
    # `misses[n]` holds the documents that lack more than n words of each window.
    content_sets = word_sets[content]
    misses = np.zeros((_WINDOW_WORDS - min_shared_words + 1, window_count), np.uint64)
    for offset in range(_WINDOW_WORDS):
        is_missing = ~content_sets[offset : offset + window_count]
        misses[1:] |= misses[:-1] & is_missing
        misses[0] |= is_missing
    passage_sets = np.zeros(len(content), np.uint64)
    for offset in range(_WINDOW_WORDS):
        passage_sets[offset : offset + window_count] |= ~misses[-1]
    # A stopword belongs to the passages of the content words on either side.
    next_ids = content.searchsorted(np.arange(len(word_sets)))
    previous_ids = next_ids - (analysis.weights == 0)
    sets = passage_sets.take(previous_ids, mode="clip") | passage_sets.take(next_ids, mode="clip")
    return np.bitwise_count(sets & word_sets).astype(np.int64)


def _iter_levels(sample_size: int) -> Iterator[tuple[int, _Tier]]:
    """Yield descending document counts, each with its tier.

    At a high count, the core of a prompt stands out from the phrases that a few essays have next to it.
    """
    previous_count = 0
    for tier in _TIERS:
        tier_count = max(tier.min_count, math.ceil(tier.min_fraction * sample_size))
        while (previous_count := int(previous_count * _LEVEL_RATIO)) > tier_count:
            yield previous_count, tier
        yield (previous_count := tier_count), tier


def _iter_occurrences(
    analysis: Analysis, shingles: Shingles, document_sets: Hashes, sample_size: int
) -> Iterator[_Occurrence]:
    """Yield the passages of `analysis` that several documents have, each with the verdict of the tiers."""
    word_sets = shingles.spread_to_words(document_sets, len(analysis.words))
    counts = _count_sharing_documents(analysis, word_sets, _MIN_SHARED_WINDOW_WORDS)
    if counts.max(initial=0) < _MIN_DOCUMENT_COUNT:
        return
    is_similar = (
        _count_sharing_documents(analysis, word_sets, _MIN_SIMILAR_WINDOW_WORDS) >= _MIN_DOCUMENT_COUNT
    )
    similar_runs = find_true_runs(is_similar, MAX_FORM_FIELD_WORDS)
    is_accepted = np.zeros(len(counts), bool)
    for min_count, tier in _iter_levels(sample_size):
        if not (is_frequent := (counts >= min_count) & ~is_accepted).any():
            continue
        is_extended = (counts >= max(_EXTENSION_RATIO * min_count, _MIN_DOCUMENT_COUNT)) & ~is_accepted
        for passages in _group_passages(analysis, is_extended):
            word_count = sum(end - start for start, end in passages)
            frequent_count = sum(int(is_frequent[start:end].sum()) for start, end in passages)
            is_prompt = 3 * frequent_count >= word_count and _fits_tier(analysis, passages, tier)
            for start, end in passages if is_prompt or min_count == _MIN_DOCUMENT_COUNT else ():
                is_accepted[start:end] = is_prompt
                yield from _build_occurrences(analysis, shingles, start, end, is_prompt)
    # Misspellings hide the rest of a prompt from the strict comparison. Next to its core, less is enough.
    for start, end in similar_runs:
        if 0 < is_accepted[start:end].mean() < 1 and _fits_tier(analysis, [(start, end)], _TIERS[-2]):
            yield from _build_occurrences(analysis, shingles, start, end, is_accepted=True)


def _build_occurrences(
    analysis: Analysis, shingles: Shingles, start: int, end: int, is_accepted: bool
) -> Iterator[_Occurrence]:
    """Yield the words `start:end` without the stray words of an adjacent sentence, if enough remain."""
    bounds = analysis.sentence_starts
    if inner_bounds := bounds[(start <= bounds) & (bounds <= end)].tolist():
        first, last = inner_bounds[0], inner_bounds[-1]
        start = start if is_passage(analysis, start, first) else first
        end = end if is_passage(analysis, last, end) else last
    if np.count_nonzero(analysis.weights[start:end]) >= MIN_CONTENT_WORDS:
        keys, words = shingles
        is_inside = (words[:, 0] >= start) & (words[:, 2] < end)
        trigram_keys = keys[is_inside & (words[:, 1] != words[:, 2])]
        text = analysis.text[slice(*to_character_interval(analysis, start, end))]
        yield _Occurrence(
            analysis, text, set(keys[is_inside].tolist()), set(trigram_keys.tolist()), is_accepted
        )


def _group_passages(analysis: Analysis, word_mask: Bools) -> list[list[Interval]]:
    """Return the passages of `word_mask` as word ranges, with those that lie close together in one list."""
    groups: list[list[Interval]] = []
    for start, end in find_true_runs(word_mask, MAX_FORM_FIELD_WORDS):
        if is_passage(analysis, start, end):
            if not groups or start - groups[-1][-1][1] > _MAX_WORDS_BETWEEN_PASSAGES:
                groups.append([])
            groups[-1].append((start, end))
    return groups


def _fits_tier(analysis: Analysis, passages: list[Interval], tier: _Tier) -> bool:
    """Return whether `passages` are short enough for `tier`, and are not the document's whole answer."""
    word_count = sum(end - start for start, end in passages)
    if len(analysis.words) - word_count < (_MIN_OWN_WORDS if tier.max_words else word_count):
        return False
    texts = [analysis.text[slice(*to_character_interval(analysis, *passage))] for passage in passages]
    is_placed = passages[0][0] <= _MAX_OPENING_WORDS or all(
        _QUESTION_MARK.search(text[-3:]) for text in texts
    )
    # Where words are long, fewer of them say as much.
    length = max(word_count, sum(map(len, texts)) / _MAX_LETTERS_PER_WORD)
    return length <= (tier.max_placed_words if is_placed else tier.max_words)


def _count_documents(occurrences: Sequence[_Occurrence]) -> Counter[int]:
    """Return for each key the number of documents in whose `occurrences` it is."""
    keys_by_document: dict[Analysis, set[int]] = defaultdict(set)
    for occurrence in occurrences:
        keys_by_document[occurrence.document] |= occurrence.keys
    return Counter(key for keys in keys_by_document.values() for key in keys)


def _select_passages(occurrences: list[_Occurrence]) -> list[str]:
    """Return few occurrences that together hold the shingles which most of their occurrences accept."""
    accepted = [occurrence for occurrence in occurrences if occurrence.is_accepted]
    votes, totals = _count_documents(accepted), _count_documents(occurrences)
    weights = {key: count for key, count in votes.items() if count > 1 and 2 * count >= totals[key]}
    voted_keys = set(weights)
    selected: list[_Occurrence] = []

    def is_supported(item: _Occurrence, keys: Set[int]) -> bool:
        # Essays on one subject share pairs of content words by chance, but rarely a series of trigrams.
        return all(2 * len(own_keys & keys) > len(own_keys) for own_keys in (item.keys, item.trigram_keys))

    def adds_text(item: _Occurrence) -> bool:
        new_count = len(item.trigram_keys & weights.keys())
        return is_supported(item, weights.keys()) or (
            new_count >= _MIN_NEW_TRIGRAMS and is_supported(item, voted_keys)
        )

    while accepted := list(filter(adds_text, accepted)):
        # A shingle that few occurrences have is a student's own spelling or wording.
        cost = max(1, _SHINGLE_COST_RATIO * max(weights.values()))
        best = max(
            accepted,
            key=lambda item: (
                sum(weights.get(key, 0) - cost * (key not in voted_keys) for key in item.keys),
                item.text,
            ),
        )
        # A fuller restatement replaces the part of it that was selected before.
        selected = [
            item for item in selected if len(item.keys & best.keys) < _MIN_REPLACED_FRACTION * len(item.keys)
        ]
        selected.append(best)
        weights = {key: weight for key, weight in weights.items() if key not in best.keys}
    return [" ".join(item.text.split()) for item in selected]
