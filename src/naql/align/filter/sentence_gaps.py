"""Splits closely worded passages at the suspect sentences that their source range does not explain."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.long_runs import is_single_run
from naql.align.runs import find_verbatim_runs
from naql.align.similarity import FULL_STRENGTH, compute_strengths
from naql.align.spans import SUMMARIZED, TRANSLATED, UNDECIDED, Spans
from naql.align.texts import Texts
from naql.numeric.arrays import (
    Bools,
    Floats,
    Ints,
    compute_group_ids,
    compute_prefix_sums,
    compute_run_bounds,
    concatenate_ranges,
    mark_run_starts,
)
from naql.numeric.join import join_keys, salt_hashes

_MIN_GAP_WORDS, _MIN_EDITED_GAP_WORDS = 3, 5
_MAX_GAP_CONTAINMENT = 0.4
_MIN_REST_CONTAINMENT, _MIN_VERBATIM_CONTAINMENT = 0.8, 0.9
_MAX_GAP_SIMILARITY, _MAX_EDITED_GAP_SIMILARITY = 0.25, 0.1
_MAX_GAP_EXCLUSIVE_LINKS, _MAX_GAP_EXCLUSIVE_FRACTION = 3, 0.15
_MAX_PAIRS_PER_BIGRAM = 4
_SOURCE_RADIUS = 200
"""How far from its neighbors' source position a sentence's paraphrase is searched for, in words."""
_MIN_SOURCE_SENTENCE_FRACTION = 0.3
_MAX_SNAP_WORDS = 4


@dataclass(frozen=True)
class SplitAtGaps:
    """A gap is a run of sentences with neither the wording nor the meaning of the passage's source range."""

    def filter(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        texts = batch.texts
        is_eligible = texts.find_sentence_ids(passages.start) < texts.find_sentence_ids(passages.end - 1)
        is_eligible &= ~np.isin(passages.kind, (SUMMARIZED, TRANSLATED)) & (passages.source_length > 0)
        eligible_ids = np.flatnonzero(is_eligible & ~is_single_run(batch, passages))
        if not len(eligible_ids):
            return passages
        eligible = passages[eligible_ids]
        bounds, words = (
            compute_prefix_sums(eligible.length),
            concatenate_ranges(eligible.start, eligible.length),
        )
        links = _link_words(batch, eligible, words)
        is_first = texts.starts_sentence[words]
        is_first[bounds[:-1]] = True
        sentence_bounds = compute_run_bounds(is_first)
        first_sentences = np.searchsorted(sentence_bounds, bounds)
        lengths, linked_counts = (
            np.diff(sentence_bounds),
            np.diff(compute_prefix_sums(links >= 0)[sentence_bounds]),
        )
        # One common bigram links two words, which is no evidence even in a short sentence.
        is_loose = (linked_counts <= (_MAX_GAP_CONTAINMENT * lengths).clip(2)) & (linked_counts < lengths)
        loose_lengths = np.add.reduceat(lengths * is_loose, first_sentences[:-1])
        close_counts = np.add.reduceat(linked_counts * ~is_loose, first_sentences[:-1])
        is_candidate = (loose_lengths >= _MIN_GAP_WORDS) & (
            close_counts > _MIN_REST_CONTAINMENT * (eligible.length - loose_lengths)
        )
        is_kept, pieces = np.ones(len(passages), bool), []
        for index in np.flatnonzero(is_candidate).tolist():
            sentences = slice(first_sentences[index], first_sentences[index + 1])
            passage_links = links[bounds[index] : bounds[index + 1]]
            split = _split_passage(
                texts, eligible[index : index + 1], passage_links, lengths[sentences], is_loose[sentences]
            )
            if split is not None:
                is_kept[eligible_ids[index]] = False
                pieces.append(split)
        return Spans.concatenate([passages[is_kept], *pieces])


def _link_words(batch: Batch, passages: Spans, words: Ints) -> Ints:
    """Return, for each of the `words` of `passages`, a source word in a common bigram or run, or -1."""
    bigrams, bounds = batch.texts.bigrams, compute_prefix_sums(passages.length)
    slots = concatenate_ranges(bounds[:-1], passages.length - 1)
    source_words = concatenate_ranges(passages.source_start, passages.source_length - 1)
    left, right = join_keys(
        salt_hashes(compute_group_ids(passages.length - 1), bigrams[words[slots]]),
        salt_hashes(compute_group_ids(passages.source_length - 1), bigrams[source_words]),
        _MAX_PAIRS_PER_BIGRAM,
    )
    links = np.full(len(words), -1)
    # The high bits hold the length of a link's run, so that a word keeps its best link.
    np.maximum.at(links, slots[left], source_words[right])
    np.maximum.at(links, slots[left] + 1, source_words[right] + 1)

    # Runs locate repeated bigrams, and cover words that were joined or parted.
    runs = batch.derived(find_verbatim_runs)
    passage_ids, run_ids = passages.find_overlaps(runs)
    outer, runs = passages[passage_ids], runs[run_ids]
    overlaps, source_overlaps = outer.compute_overlap_lengths(runs)
    counts = overlaps * (source_overlaps > 0)
    row_ids, run_words = (
        compute_group_ids(counts),
        concatenate_ranges(np.maximum(outer.start, runs.start), counts),
    )
    run_slots = run_words + (bounds[passage_ids] - outer.start)[row_ids]
    targets = run_words + (runs.source_start - runs.start)[row_ids]
    targets = targets.clip(outer.source_start[row_ids], outer.source_end[row_ids] - 1)
    np.maximum.at(links, run_slots, (runs.length[row_ids] << 32) + targets)
    return np.where(links < 0, -1, links & 0xFFFFFFFF)


def _split_passage(texts: Texts, passage: Spans, links: Ints, lengths: Ints, is_loose: Bools) -> Spans | None:
    """Return the pieces of one `passage` between its gaps, or None if it must stay whole.

    `links` has a value per word; `lengths` and `is_loose` have one per sentence.
    """
    start, _, source_start, source_end = passage.boundaries[:, 0].tolist()
    bounds, is_linked = compute_prefix_sums(lengths), links >= 0
    # Several links to source words that no close sentence uses show that a loose sentence has a source.
    is_exclusive = is_linked & ~np.isin(links, links[~is_loose.repeat(lengths)])
    exclusive_counts = np.diff(compute_prefix_sums(is_exclusive)[bounds])
    is_loose = is_loose & (
        exclusive_counts <= (_MAX_GAP_EXCLUSIVE_FRACTION * lengths).clip(_MAX_GAP_EXCLUSIVE_LINKS)
    )
    if not is_loose.any():
        return None
    links = np.where(is_loose.repeat(lengths), -1, links)
    # Terms that the close sentences have explain nothing else: their recurrence is just the topic.
    topic_terms = np.sort(texts.terms[links[links >= 0]])

    def select_content_words(first: int, last: int) -> Ints:
        terms = texts.terms[first:last]
        is_topic = topic_terms.take(topic_terms.searchsorted(terms), mode="clip") == terms
        return first + np.flatnonzero((texts.weights[first:last] > 0) & ~is_topic)

    unused_words, linked_slots = select_content_words(source_start, source_end), np.flatnonzero(links >= 0)
    # Where the other sentences were edited, a loose one is more likely to be a heavier edit.
    is_verbatim = is_linked[~is_loose.repeat(lengths)].mean() >= _MIN_VERBATIM_CONTAINMENT
    max_similarity = _MAX_GAP_SIMILARITY if is_verbatim else _MAX_EDITED_GAP_SIMILARITY
    is_gap = is_loose.copy()
    for sentence in np.flatnonzero(is_loose).tolist():
        words = select_content_words(start + bounds[sentence], start + bounds[sentence + 1])
        center = links[linked_slots[max(linked_slots.searchsorted(bounds[sentence]) - 1, 0)]]
        first, last = unused_words.searchsorted([center - _SOURCE_RADIUS, center + _SOURCE_RADIUS])
        if len(words) and first < last:
            similarities, partners = _find_paraphrase(texts, words, unused_words[first:last])
            if np.average(similarities, weights=texts.weights[words]) > max_similarity:
                is_gap[sentence] = False
                links[words - start] = np.where(similarities > 0, partners, -1)

    run_bounds = compute_run_bounds(mark_run_starts(is_gap))
    is_long = np.diff(bounds[run_bounds]) >= (_MIN_GAP_WORDS if is_verbatim else _MIN_EDITED_GAP_WORDS)
    is_gap &= is_long.repeat(np.diff(run_bounds))
    if not is_gap.any() or is_linked[~is_gap.repeat(lengths)].mean() <= _MIN_REST_CONTAINMENT:
        return None
    piece_bounds = bounds[np.flatnonzero(np.diff(~is_gap, prepend=False, append=False))].reshape(-1, 2)
    rows = [
        (start + first, start + last, *_locate_source_range(texts, links[first:last]))
        for first, last in piece_bounds.tolist()
    ]
    starts, ends, source_starts, source_ends = np.array(rows).T
    return Spans.of(
        passage.pair.repeat(len(rows)),
        starts,
        ends,
        source_starts.clip(source_start),
        source_ends.clip(max=source_end),
        passage.score[0],
        UNDECIDED,
    )


def _find_paraphrase(texts: Texts, words: Ints, source_words: Ints) -> tuple[Floats, Ints]:
    """Return each of the `words`' similarity, from 0 to 1, and its partner in the best source sentence."""
    vectors = texts.lexicon.vectors
    rows, columns = (vectors[texts.entries[side]].astype(np.float32) for side in (words, source_words))
    strengths = compute_strengths(rows @ columns.T, translated=False).astype(np.int64)
    strengths[texts.terms[words, None] == texts.terms[source_words]] = FULL_STRENGTH
    bounds = compute_run_bounds(mark_run_starts(texts.find_sentence_ids(source_words)))
    maxima = np.maximum.reduceat(strengths, bounds[:-1], axis=1)
    best = (texts.weights[words] @ maxima).argmax()
    partners = bounds[best] + strengths[:, bounds[best] : bounds[best + 1]].argmax(axis=1)
    return maxima[:, best] / FULL_STRENGTH, source_words[partners]


def _locate_source_range(texts: Texts, links: Ints) -> tuple[int, int]:
    """Return the source range of a piece whose words have `links`."""
    slots = np.flatnonzero(links >= 0)
    sentence_ids = texts.find_sentence_ids(links[slots])
    _, inverse, counts = np.unique(sentence_ids, return_inverse=True, return_counts=True)
    # A stray phrase in another source sentence must not widen the range.
    sentence_lengths = texts.sentence_starts[sentence_ids + 1] - texts.sentence_starts[sentence_ids]
    is_reliable = counts[inverse] >= np.minimum(
        counts.max(), _MIN_SOURCE_SENTENCE_FRACTION * sentence_lengths
    )
    slots, sentence_ids = slots[is_reliable], sentence_ids[is_reliable]
    start, end = links[slots].min() - slots[0], links[slots].max() + len(links) - slots[-1]
    sentence_start, sentence_end = texts.sentence_starts[[sentence_ids.min(), sentence_ids.max() + 1]]
    is_exact = len(slots) == len(links)
    tolerance = 0 if is_exact else _MAX_SNAP_WORDS
    return (
        sentence_start if start - sentence_start <= tolerance else start,
        sentence_end if sentence_end - end <= tolerance else end,
    )
