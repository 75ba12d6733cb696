"""Merge seeds into segments, reducing the gap until a segment's two sides are similar (section 3.3)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from naql.plugin import Batch, Cluster, Spans, require_at_least
from naql_wordnet.sentences import Ints, Sentences, build_sentences


@dataclass(frozen=True)
class AdaptiveExtension:
    gap: int = 4
    """The paper's maxgap: the maximum number of sentences between two seeds of a segment."""
    summary_gap: int = 24
    """The value of `gap` for a pair that is classified as a summary."""
    similarity: float = 0.34
    """The threshold that the cosine of a segment's two sides must exceed."""
    summary_ratio: float = 3.0
    """The minimum ratio of source to suspect length, with `summary_gap`, that classifies a summary."""

    def __post_init__(self) -> None:
        require_at_least(0, gap=self.gap, summary_gap=self.summary_gap)

    def merge(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        sentences = batch.derived(build_sentences)
        sentence_seeds = sentences.to_sentence_spans(passages).sort_by_position()
        pair_ids, first_rows = np.unique(sentence_seeds.pair, return_index=True)
        bounds = np.append(first_rows, len(sentence_seeds))
        segments = []
        for pair_id, start, end in zip(pair_ids, bounds, bounds[1:], strict=False):
            scorer = _TfIsfScorer(sentences, int(batch.suspects[pair_id]), int(batch.sources[pair_id]))
            pair_seeds = sentence_seeds[start:end]
            summary = sentences.to_word_spans(self._extend_seeds(batch, scorer, pair_seeds, self.summary_gap))
            if len(summary) and summary.source_length.sum() >= self.summary_ratio * summary.length.sum():
                segments.append(summary)
            else:
                segments.append(
                    sentences.to_word_spans(self._extend_seeds(batch, scorer, pair_seeds, self.gap))
                )
        return Spans.concatenate(segments)

    def _extend_seeds(self, batch: Batch, scorer: _TfIsfScorer, seeds: Spans, max_gap: int) -> Spans:
        """Cluster `seeds` with `max_gap`, and split each dissimilar cluster with a smaller gap.

        This is the paper's recursion, with an explicit stack.
        """
        segments, stack = [], [(seeds, max_gap)]
        while stack:
            members, gap = stack.pop()
            gap = min(gap, _compute_largest_gap(members))
            clusters = Cluster(gap, gap, -np.inf).merge(batch, members, members)
            cosines = scorer.compute_cosines(clusters)
            segments.append(clusters.changed(score=cosines)[cosines > self.similarity])
            if gap:
                rejected_rows = np.flatnonzero(cosines <= self.similarity)
                stack += [
                    (_select_contained_seeds(members, clusters[row : row + 1]), gap - 1)
                    for row in rejected_rows
                ]
        return Spans.concatenate(segments)


def _compute_largest_gap(seeds: Spans) -> int:
    """Return the largest gap between consecutive `seeds`. Any larger gap produces the same clusters."""
    gaps = (np.diff(np.sort(starts)).max(initial=1) - 1 for starts in (seeds.start, seeds.source_start))
    return max(0, *map(int, gaps))


def _select_contained_seeds(seeds: Spans, cluster: Spans) -> Spans:
    overlap, source_overlap = seeds.compute_overlap_lengths(cluster)
    return seeds[(overlap == seeds.length) & (source_overlap == seeds.source_length)]


class _TfIsfScorer:
    """Cosine similarity in one text pair, with lemmas weighted by inverse sentence frequency."""

    def __init__(self, sentences: Sentences, suspect_id: int, source_id: int) -> None:
        self._sentences = sentences
        sentence_ids = np.r_[sentences.get_text_slice(suspect_id), sentences.get_text_slice(source_id)]
        terms = np.concatenate(
            [
                self._get_terms(*sentences.text_bounds[text_id : text_id + 2])
                for text_id in (suspect_id, source_id)
            ]
        )
        lemma_counts = sentences.lemma_starts[sentence_ids + 1] - sentences.lemma_starts[sentence_ids]
        group_ids = np.repeat(np.arange(len(sentence_ids)), lemma_counts)
        self._vocabulary, sentence_frequencies = np.unique(
            np.unique((terms << 32) + group_ids) >> 32, return_counts=True
        )
        # Add one, so that a lemma that occurs in every sentence, as in a short copy, has a nonzero weight.
        self._weights = np.log((len(sentence_ids) + 1) / sentence_frequencies)

    def compute_cosines(self, segments: Spans) -> NDArray[np.float64]:
        """Return the cosine of the suspect and source side of each of `segments`, in sentence indices."""
        cosines = np.zeros(len(segments))
        for row in range(len(segments)):
            suspect_terms = self._get_terms(segments.start[row], segments.end[row])
            source_terms = self._get_terms(segments.source_start[row], segments.source_end[row])
            terms, inverse = np.unique(np.concatenate([suspect_terms, source_terms]), return_inverse=True)
            weights = self._weights[np.searchsorted(self._vocabulary, terms)]
            suspect, source = (
                np.bincount(side, minlength=len(terms)) * weights
                for side in np.split(inverse, [len(suspect_terms)])
            )
            cosines[row] = suspect @ source / np.sqrt((suspect @ suspect) * (source @ source)).clip(1e-9)
        return cosines.round(6)

    def _get_terms(self, start: int, end: int) -> Ints:
        """Return the terms of the sentences from index `start` up to `end`."""
        return self._sentences.terms[self._sentences.lemma_starts[start] : self._sentences.lemma_starts[end]]
