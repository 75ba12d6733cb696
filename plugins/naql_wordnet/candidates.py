"""Retrieve the candidate source sentences for each suspect sentence (section 3.2.1)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from naql.plugin import Bags, Batch, Spans
from naql_wordnet.sentences import Ints, Sentences, build_sentences
from naql_wordnet.wordnet import load_wordnet

MIN_PARAGRAPH_CHARACTERS = 500

_MIN_COMMON_LEMMAS = 2
_MAX_TIES = 3


@dataclass(frozen=True)
class _TextBags:
    """The term sets of one text's sentences and paragraphs."""

    first_sentence_id: int
    paragraph_ids: Ints
    """The paragraph index of each sentence."""
    sentences: Bags
    paragraph_unigrams: Bags
    paragraph_bigrams: Bags


def find_candidates(batch: Batch, paragraph_count: int) -> Spans:
    """Return the sentence pairs with the most common lemmas, in sentence indices and with METEOR scores.

    `paragraph_count` is the number of source paragraphs retrieved per suspect paragraph and n-gram size.
    """
    sentences, wordnet = batch.derived(build_sentences), load_wordnet()
    texts = [_build_text_bags(sentences, text_id) for text_id in range(len(batch.texts.analyses))]
    candidates = [
        (pair_id, suspect_sentence, source_sentence)
        for pair_id, (suspect, source) in enumerate(zip(batch.suspects, batch.sources, strict=True))
        for suspect_sentence, source_sentence in _find_nearest_sentences(
            texts[suspect], texts[source], paragraph_count
        )
    ]
    scores = [
        wordnet.compute_meteor(
            [lemma.text for lemma in sentences[suspect_sentence]],
            [lemma.text for lemma in sentences[source_sentence]],
        )
        for _, suspect_sentence, source_sentence in candidates
    ]
    pair_ids, start, source_start = np.array(candidates, np.int64).reshape(-1, 3).T
    return Spans.of(pair_ids, start, start + 1, source_start, source_start + 1, np.array(scores))


def select_best_per_sentence(candidates: Spans) -> Spans:
    """Return the highest-scoring of `candidates` for each suspect sentence of each text pair."""
    ranked = candidates[
        np.lexsort((candidates.source_start, -candidates.score, candidates.start, candidates.pair))
    ]
    return ranked[np.unique((ranked.pair << 32) + ranked.start, return_index=True)[1]]


def assign_paragraph_ids(sentence_lengths: list[int]) -> Ints:
    """Return each sentence's paragraph index. A paragraph ends once it has `MIN_PARAGRAPH_CHARACTERS`."""
    paragraph_ids, paragraph_id, paragraph_length = [], 0, 0
    for length in sentence_lengths:
        if paragraph_length >= MIN_PARAGRAPH_CHARACTERS:
            paragraph_id, paragraph_length = paragraph_id + 1, 0
        paragraph_ids.append(paragraph_id)
        paragraph_length += length
    return np.array(paragraph_ids, np.int64)


def _build_text_bags(sentences: Sentences, text_id: int) -> _TextBags:
    text_slice = sentences.get_text_slice(text_id)
    bounds = sentences.lemma_starts[text_slice.start : text_slice.stop + 1]
    terms, bounds = sentences.terms[bounds[0] : bounds[-1]], bounds - bounds[0]
    paragraph_ids = assign_paragraph_ids(sentences.character_counts[text_slice].tolist())
    paragraph_bounds = bounds[np.searchsorted(paragraph_ids, np.arange(paragraph_ids.max(initial=-1) + 2))]
    starts, ends = paragraph_bounds[:-1], paragraph_bounds[1:]
    return _TextBags(
        text_slice.start,
        paragraph_ids,
        Bags.from_ranges(terms, bounds[:-1], bounds[1:]),
        Bags.from_ranges(terms, starts, ends),
        Bags.from_ranges((terms[:-1] << 32) + terms[1:], starts, np.maximum(ends - 1, starts)),
    )


def _retrieve_paragraphs(suspect: _TextBags, source: _TextBags, paragraph_count: int) -> NDArray[np.bool_]:
    """Return a mask with a row per `suspect` paragraph and a column per `source` paragraph.

    It selects the top `paragraph_count` by common unigrams and by common bigrams, and their neighbors.
    """
    is_top = np.zeros((len(suspect.paragraph_unigrams), len(source.paragraph_unigrams) + 2), bool)
    for suspect_bags, source_bags in (
        (suspect.paragraph_unigrams, source.paragraph_unigrams),
        (suspect.paragraph_bigrams, source.paragraph_bigrams),
    ):
        for block, common_counts in suspect_bags.count_common_terms(source_bags):
            columns = np.argsort(-common_counts, axis=1, kind="stable")[:, :paragraph_count]
            rows, ranks = np.nonzero(np.take_along_axis(common_counts, columns, axis=1))
            is_top[block.start + rows, columns[rows, ranks] + 1] = True
    return is_top[:, :-2] | is_top[:, 1:-1] | is_top[:, 2:]


def _find_nearest_sentences(
    suspect: _TextBags, source: _TextBags, paragraph_count: int
) -> Iterator[tuple[int, int]]:
    is_retrieved = _retrieve_paragraphs(suspect, source, paragraph_count)
    for block, common_counts in suspect.sentences.count_common_terms(source.sentences):
        common_counts = common_counts * is_retrieved[suspect.paragraph_ids[block]][:, source.paragraph_ids]
        rows, columns = np.nonzero(
            common_counts == common_counts.max(axis=1, keepdims=True).clip(_MIN_COMMON_LEMMAS)
        )
        is_selected = np.arange(len(rows)) - np.searchsorted(rows, rows) < _MAX_TIES
        suspect_ids = suspect.first_sentence_id + block.start + rows[is_selected]
        source_ids = source.first_sentence_id + columns[is_selected]
        yield from zip(suspect_ids.tolist(), source_ids.tolist(), strict=True)
