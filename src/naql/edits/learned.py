"""The default method: align the unchanged words, then classify the remaining words into edits."""

from collections.abc import Iterator

import numpy as np

from naql.edits.candidates import find_equal_candidates, find_substitution_candidates
from naql.edits.edit import Explanation, sort_edits
from naql.edits.features import compute_link_features, compute_word_features
from naql.edits.grouping import group_changed_words
from naql.edits.links import WordAlignment
from naql.edits.model import EditModel
from naql.edits.reordering import find_monotone_links, find_moved_words, split_into_rows
from naql.edits.tiling import find_greedy_tiles
from naql.edits.word_sequence import WordSequence
from naql.numeric.arrays import Bools, Floats, Ints, concatenate_ranges
from naql.numeric.trees import Trees

_MIN_TILE_LENGTH = 6
_ROUND_THRESHOLDS = (0.9, 0.7, 0.45)
"""The minimum link probability of each round. High-confidence links come first and anchor later rounds."""
_SUBSTITUTION_THRESHOLD = 0.52
_CANDIDATE_BATCH_SIZE = 1 << 16


def explain_learned(suspect: WordSequence, source: WordSequence, model: EditModel) -> Explanation:
    """Return the edits that turn `source` into `suspect`, as predicted by `model`."""
    alignment = align_equal_words(suspect, source, model.kept)
    monotone_indices = find_monotone_links(alignment)
    reorderings = find_moved_words(alignment, monotone_indices)
    suspect_indices, source_indices, probabilities = score_substitutions(alignment, model.replaced)
    suspect_substituted = _mark_substituted_words(
        alignment, suspect_indices, source_indices, probabilities, model.substituted
    )
    source_substituted = _mark_substituted_words(
        alignment.transposed, source_indices, suspect_indices, probabilities, model.substituted
    )
    both_substituted = suspect_substituted[suspect_indices] & source_substituted[source_indices]
    changes = group_changed_words(
        alignment,
        suspect_substituted,
        source_substituted,
        suspect_indices[both_substituted],
        source_indices[both_substituted],
        probabilities[both_substituted],
    )
    return Explanation(sort_edits([*reorderings, *changes]), split_into_rows(alignment, monotone_indices))


def align_equal_words(suspect: WordSequence, source: WordSequence, trees: Trees) -> WordAlignment:
    """Align the unchanged words: first by tiling, then in rounds of candidates scored by `trees`."""
    alignment = align_tiles(suspect, source)
    for threshold, suspect_indices, source_indices in iter_alignment_rounds(alignment):
        alignment.add_best_links(
            suspect_indices,
            source_indices,
            _predict_link_probabilities(alignment, suspect_indices, source_indices, True, trees),
            threshold,
        )
    return alignment


def align_tiles(suspect: WordSequence, source: WordSequence) -> WordAlignment:
    """Align the long runs of equal words in `suspect` and `source` by Greedy String Tiling."""
    alignment = WordAlignment.create_empty(suspect, source)
    min_length = max(1, min(_MIN_TILE_LENGTH, max(len(suspect), len(source))))
    tiles = np.array(find_greedy_tiles(suspect.keys, source.keys, min_length), np.int64).reshape(-1, 3)
    alignment.add_links(
        concatenate_ranges(tiles[:, 0], tiles[:, 2]), concatenate_ranges(tiles[:, 1], tiles[:, 2])
    )
    return alignment


def iter_alignment_rounds(alignment: WordAlignment) -> Iterator[tuple[float, Ints, Ints]]:
    """Yield each round's probability threshold and the left and right indices of its candidates.

    The caller adds links to `alignment` between rounds.
    """
    for threshold in _ROUND_THRESHOLDS:
        left_indices, right_indices = find_equal_candidates(alignment)
        if not len(left_indices):
            return
        yield threshold, left_indices, right_indices


def score_substitutions(alignment: WordAlignment, trees: Trees) -> tuple[Ints, Ints, Floats]:
    """Return the left index, right index and substitution probability of candidate unaligned word pairs."""
    left_indices, right_indices = find_substitution_candidates(alignment)
    return (
        left_indices,
        right_indices,
        _predict_link_probabilities(alignment, left_indices, right_indices, False, trees),
    )


def _predict_link_probabilities(
    alignment: WordAlignment, left_indices: Ints, right_indices: Ints, words_equal: bool, trees: Trees
) -> Floats:
    probabilities = np.zeros(len(left_indices))
    for start in range(0, len(left_indices), _CANDIDATE_BATCH_SIZE):
        batch = slice(start, start + _CANDIDATE_BATCH_SIZE)
        probabilities[batch] = trees.predict_probability(
            compute_link_features(alignment, left_indices[batch], right_indices[batch], words_equal)
        )
    return probabilities


def _mark_substituted_words(
    alignment: WordAlignment, left_indices: Ints, right_indices: Ints, probabilities: Floats, trees: Trees
) -> Bools:
    """Return a mask of the unaligned left words that `trees` classifies as substituted."""
    is_substituted = np.zeros(len(alignment.left), bool)
    if len(left_indices):
        features = compute_word_features(alignment, left_indices, right_indices, probabilities)
        is_substituted[alignment.unaligned] = trees.predict_probability(features) >= _SUBSTITUTION_THRESHOLD
    return is_substituted
