"""Monotonic sentence alignment of a passage and its translation, by vector similarity and length."""

from math import log

import numpy as np

from naql.edits.edit import Span
from naql.numeric.arrays import Floats, compute_prefix_sums
from naql.text.analysis import Analysis

_STEP_COSTS = {(1, 1): 0.0, (1, 2): 0.15, (2, 1): 0.15, (1, 3): 0.3, (3, 1): 0.3, (1, 0): 0.0, (0, 1): 0.0}
"""The cost of each allowed row, by its suspect and source sentence counts."""

_MIN_BAND_RADIUS = 12
_ROW_BONUS, _LENGTH_WEIGHT = 0.1, 0.2


def pair_sentences(suspect: Analysis, source: Analysis) -> list[Span]:
    """Return rows of aligned sentences as character spans. An unaligned sentence has an empty other side."""
    suspect_count, source_count = len(suspect.sentences), len(source.sentences)
    if not suspect_count or not source_count:
        return [(0, len(suspect.text), 0, len(source.text))]
    suspect_sums, suspect_fractions = _accumulate_sentences(suspect)
    source_sums, source_fractions = _accumulate_sentences(source)

    def score_row(start: int, end: int, source_start: int, source_end: int) -> float:
        if start == end or source_start == source_end:
            return 0
        suspect_vector = suspect_sums[end] - suspect_sums[start]
        source_vector = source_sums[source_end] - source_sums[source_start]
        norm_product = np.sqrt((suspect_vector @ suspect_vector) * (source_vector @ source_vector))
        cosine = suspect_vector @ source_vector / (norm_product or 1)
        length_ratio = (suspect_fractions[end] - suspect_fractions[start]) / (
            source_fractions[source_end] - source_fractions[source_start]
        )
        return _ROW_BONUS + cosine - _LENGTH_WEIGHT * abs(log(length_ratio))

    # Banded dynamic programming: maps a pair of sentence counts to its best score and predecessor.
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0, (0, 0))}
    radius = _MIN_BAND_RADIUS + source_count // suspect_count
    for end in range(suspect_count + 1):
        diagonal = end * source_count // suspect_count
        for source_end in range(max(diagonal - radius, 0), min(diagonal + radius, source_count) + 1):
            if candidates := [
                (best[previous][0] + score_row(previous[0], end, previous[1], source_end) - cost, previous)
                for (step, source_step), cost in _STEP_COSTS.items()
                if (previous := (end - step, source_end - source_step)) in best
            ]:
                best[end, source_end] = max(candidates)

    rows, cell = [], (suspect_count, source_count)
    while cell != (0, 0):
        previous = best[cell][1]
        suspect_span = _get_character_span(suspect, previous[0], cell[0])
        rows.append((*suspect_span, *_get_character_span(source, previous[1], cell[1])))
        cell = previous
    return rows[::-1]


def _accumulate_sentences(analysis: Analysis) -> tuple[Floats, Floats]:
    """Return prefix sums over sentences of the weighted word vectors, and of the fraction of the text."""
    vectors = analysis.lexicon.vectors[analysis.entries] * analysis.weights[:, None].astype(np.float32)
    sums = np.add.reduceat(vectors, analysis.sentence_starts[:-1]).cumsum(axis=0, dtype=float)
    lengths = compute_prefix_sums(np.diff(analysis.sentences).ravel())
    return np.vstack([np.zeros_like(sums[:1]), sums]), lengths / lengths[-1]


def _get_character_span(analysis: Analysis, start_sentence: int, end_sentence: int) -> tuple[int, int]:
    """Return the character offsets of the sentences from `start_sentence` to `end_sentence`, exclusive."""
    end = int(analysis.sentences[end_sentence - 1, 1]) if end_sentence else 0
    return (int(analysis.sentences[start_sentence, 0]) if start_sentence < end_sentence else end), end
