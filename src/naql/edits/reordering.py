"""Separation of aligned words into a monotone alignment and reorderings."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from naql.edits.edit import REORDERING, Edit, Span
from naql.edits.links import UNALIGNED, WordAlignment
from naql.numeric.arrays import Bools, Ints, compute_run_bounds, mark_run_starts
from naql.text.analysis import NUMERIC

_MIN_LONG_WORD_LENGTH = 4
_REWRITE_THRESHOLD = 0.1
"""The fraction of unaligned words above which a text counts as rewritten."""


def find_monotone_links(alignment: WordAlignment) -> Ints:
    """Return the left indices of the largest set of links of `alignment` that do not cross.

    Short words alone never displace a long word.
    """
    aligned = np.flatnonzero(alignment.left_to_right != UNALIGNED)
    long_words = aligned[_mark_long_words(alignment)[aligned]]
    anchors = WordAlignment.create_empty(alignment.left, alignment.right)
    anchor_indices = long_words[_find_longest_increasing_subsequence(alignment.left_to_right[long_words])]
    anchors.add_links(anchor_indices, alignment.left_to_right[anchor_indices])
    _, lower_bounds, _, upper_bounds = anchors.find_anchors(aligned)
    compatible = aligned[
        (lower_bounds < alignment.left_to_right[aligned]) & (alignment.left_to_right[aligned] < upper_bounds)
    ]
    candidates = [compatible[_find_longest_increasing_subsequence(alignment.left_to_right[compatible])]]
    if len(anchor_indices) < len(long_words):
        candidates.append(aligned[_find_longest_increasing_subsequence(alignment.left_to_right[aligned])])
    return max(candidates, key=lambda indices: alignment.left.lengths[indices].sum())


def find_moved_words(alignment: WordAlignment, monotone_indices: Ints) -> list[Edit]:
    """Return a reordering for each run of aligned words outside `monotone_indices`.

    In a rewritten text, a short word at another position is usually a coincidence. Unless a long word also
    moved, such links are removed from `alignment`, so that the words become part of the other edits.
    """
    moved = np.setdiff1d(
        np.flatnonzero(alignment.left_to_right != UNALIGNED), monotone_indices, assume_unique=True
    )
    targets = alignment.left_to_right[moved]
    is_rewritten = max(len(alignment.unaligned), len(alignment.transposed.unaligned)) > max(
        1, _REWRITE_THRESHOLD * len(alignment.left)
    )
    if is_rewritten and not _mark_long_words(alignment)[moved].any():
        alignment.left_to_right[moved] = alignment.right_to_left[targets] = UNALIGNED
        return []
    ranks = np.arange(len(moved))
    bounds = compute_run_bounds(mark_run_starts(moved - ranks) | mark_run_starts(targets - ranks)).tolist()
    return [
        Edit(
            REORDERING,
            *alignment.left.get_char_span(moved[start], moved[end - 1] + 1),
            *alignment.right.get_char_span(targets[start], targets[end - 1] + 1),
        )
        for start, end in pairwise(bounds)
    ]


def split_into_rows(alignment: WordAlignment, monotone_indices: Ints) -> list[Span]:
    """Split both texts into rows wherever both have a sentence boundary between adjacent monotone links."""
    left_spans, right_spans = alignment.left.analysis.sentences, alignment.right.analysis.sentences
    left_sentences, right_sentences = (
        alignment.left.sentences[monotone_indices],
        alignment.right.sentences[alignment.left_to_right[monotone_indices]],
    )
    boundaries = np.flatnonzero(mark_run_starts(left_sentences) & mark_run_starts(right_sentences))[1:]
    columns = []
    for spans, row_starts in (
        (left_spans, left_sentences[boundaries]),
        (right_spans, right_sentences[boundaries]),
    ):
        spans = spans if len(spans) else np.zeros((1, 2), int)
        columns += [
            spans[np.append(0, row_starts), 0].tolist(),
            spans[np.append(row_starts, 0) - 1, 1].tolist(),
        ]
    return list(zip(*columns, strict=True))


def _mark_long_words(alignment: WordAlignment) -> Bools:
    """Return a mask of the non-numeric left words of length `_MIN_LONG_WORD_LENGTH` or more."""
    left = alignment.left
    # Measure content words in UTF-8 bytes: a letter of a large alphabet carries more information.
    lengths = np.where(left.weights > 0, [len(form.encode()) for form in left.forms], left.lengths)
    return (lengths >= _MIN_LONG_WORD_LENGTH) & (left.analysis.marks[left.bounds[:-1]] & NUMERIC == 0)


def _find_longest_increasing_subsequence(values: Ints) -> Ints:
    """Return the indices of a longest strictly increasing subsequence of `values`."""
    min_tails: list[int] = []
    ranks = []
    for value in values.tolist():
        ranks.append(rank := bisect_left(min_tails, value))
        min_tails[rank : rank + 1] = [value]
    indices: list[int] = []
    for index in reversed(range(len(ranks))):
        if ranks[index] == len(min_tails) - len(indices) - 1:
            indices.append(index)
    return np.array(indices[::-1], np.int64)
