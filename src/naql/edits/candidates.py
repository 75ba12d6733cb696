"""Candidate links between unaligned words. Their count is linear in the text length."""

import numpy as np

from naql.edits.links import WordAlignment
from naql.metrics.ngrams import hash_ngrams
from naql.numeric.arrays import Ints, concatenate_ranges, mark_run_starts
from naql.numeric.join import join_keys

_SEARCH_RADIUS = 14
"""Words searched on each side of a predicted index. An anchor predicts indices up to twice this far away."""
_MAX_PAIRS_PER_KEY = 36


def find_equal_candidates(alignment: WordAlignment) -> tuple[Ints, Ints]:
    """Return the left and right indices of candidate links between equal words.

    A candidate lies near a link of `alignment`, or starts a unigram or bigram that is rare in both texts.
    """
    left, right = alignment.left, alignment.right
    left_indices, right_indices = _find_nearby_pairs(alignment)
    is_equal = left.keys[left_indices] == right.keys[right_indices]
    candidates = [(left_indices[is_equal], right_indices[is_equal])]
    for n in (1, 2):
        left_starts, right_starts = alignment.unaligned, alignment.transposed.unaligned
        left_starts, right_starts = (
            left_starts[left_starts <= len(left) - n],
            right_starts[right_starts <= len(right) - n],
        )
        left_hits, right_hits = join_keys(
            hash_ngrams(left.keys, n)[left_starts],
            hash_ngrams(right.keys, n)[right_starts],
            _MAX_PAIRS_PER_KEY,
        )
        candidates.append((left_starts[left_hits], right_starts[right_hits]))
    return _deduplicate_pairs(*map(np.concatenate, zip(*candidates, strict=True)))


def find_substitution_candidates(alignment: WordAlignment) -> tuple[Ints, Ints]:
    """Return the left and right indices of the unaligned word pairs near a link of `alignment`."""
    return _deduplicate_pairs(*_find_nearby_pairs(alignment))


def _find_nearby_pairs(alignment: WordAlignment) -> tuple[Ints, Ints]:
    (forward_left, forward_right), (reverse_right, reverse_left) = (
        _project_unaligned_words(alignment),
        _project_unaligned_words(alignment.transposed),
    )
    return np.append(forward_left, reverse_left), np.append(forward_right, reverse_right)


def _project_unaligned_words(alignment: WordAlignment) -> tuple[Ints, Ints]:
    """Pair each unaligned left word with the unaligned right words near the indices its anchors predict."""
    left_unaligned, right_unaligned = alignment.unaligned, alignment.transposed.unaligned
    previous_left, previous_right, next_left, next_right = alignment.find_anchors(left_unaligned)
    offsets = np.append(left_unaligned - previous_left, left_unaligned - next_left)
    is_near = np.abs(offsets) <= 2 * _SEARCH_RADIUS
    predicted = (np.append(previous_right, next_right) + offsets)[is_near]
    starts = np.searchsorted(right_unaligned, predicted - _SEARCH_RADIUS)
    counts = np.searchsorted(right_unaligned, predicted + _SEARCH_RADIUS, "right") - starts
    return (
        np.repeat(np.tile(left_unaligned, 2)[is_near], counts),
        right_unaligned[concatenate_ranges(starts, counts)],
    )


def _deduplicate_pairs(left_indices: Ints, right_indices: Ints) -> tuple[Ints, Ints]:
    packed = np.sort(left_indices.astype(np.int64) << 32 | right_indices)
    packed = packed[mark_run_starts(packed)]
    return packed >> 32, packed & 0xFFFFFFFF
