"""Language-independent features of candidate links and of unaligned words."""

from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cpdist

from naql.edits.links import UNALIGNED, WordAlignment
from naql.numeric.arrays import Array, Floats, Hashes, Ints, compute_group_maxima

_CONTEXT_RADIUS = 6
_CROSSING_RADIUS = 12


def compute_link_features(
    alignment: WordAlignment, left_indices: Ints, right_indices: Ints, words_equal: bool
) -> Array:
    """Return one feature row per candidate link from `left_indices` to `right_indices`.

    `words_equal` states that every candidate links two equal words, and selects the feature set.
    """
    left, right = alignment.left, alignment.right
    columns: list[Array] = []
    for view, indices, targets in (
        (alignment, left_indices, right_indices),
        (alignment.transposed, right_indices, left_indices),
    ):
        previous_left, previous_right, next_left, next_right = view.find_anchors(indices)
        # The candidate's diagonal, relative to the diagonal of each anchor.
        previous_offset, next_offset = (
            (targets - previous_right) - (indices - previous_left),
            (next_right - targets) - (next_left - indices),
        )
        columns += [
            indices - previous_left,
            next_left - indices,
            targets - previous_right,
            next_right - targets,
            previous_offset,
            next_offset,
        ]
        columns += [
            np.minimum(abs(previous_offset), abs(next_offset)),
            view.compute_aligned_fractions()[indices],
        ]
        columns += [view.left.weights[indices], view.left.zipfs[indices], view.left.lengths[indices]]
        columns += [view.left.after_punctuation[indices], view.left.after_punctuation[indices + 1]]
    diagonal_distance = columns[6] + columns[len(columns) // 2 + 6]
    neighbour_cosines = [
        left.compute_cosines(left_indices + step, right, right_indices + step) for step in (-1, 1)
    ]
    columns += [
        *neighbour_cosines,
        neighbour_cosines[0] + neighbour_cosines[1],
        diagonal_distance,
        _compute_sentence_link_fractions(alignment, left_indices, right_indices),
    ]
    ranking_scores = [-diagonal_distance - 1.0, neighbour_cosines[0] + neighbour_cosines[1]]
    crossing_counts = _count_crossings(alignment, left_indices, right_indices)
    columns.append(crossing_counts)
    if words_equal:
        context = list(_iter_context_features(alignment, left_indices, right_indices))
        columns += [
            *context,
            np.bincount(left_indices)[left_indices],
            np.bincount(right_indices)[right_indices],
        ]
        columns.append(np.full(len(left_indices), min(len(left), len(right), 1000)))
        ranking_scores += [context[-1], -crossing_counts]
    else:
        cosines = left.compute_cosines(left_indices, right, right_indices)
        spelling_similarities = cpdist(
            left.forms[left_indices], right.forms[right_indices], scorer=JaroWinkler.similarity
        )
        columns += [cosines, spelling_similarities, left.terms[left_indices] == right.terms[right_indices]]
        columns += [left.weights[left_indices] - right.weights[right_indices]]
        ranking_scores += [cosines, spelling_similarities, cosines - diagonal_distance / 40]
    columns += [
        _subtract_group_max(scores, group_ids)
        for scores in ranking_scores
        for group_ids in (left_indices, right_indices)
    ]
    return np.array(columns, np.float32).T


def compute_word_features(
    alignment: WordAlignment, left_indices: Ints, right_indices: Ints, probabilities: Floats
) -> Array:
    """Return one feature row per unaligned left word.

    `probabilities` holds the substitution probability of each link from `left_indices` to `right_indices`.
    """
    left, unaligned = alignment.left, alignment.unaligned
    previous_left, previous_right, next_left, next_right = alignment.find_anchors(unaligned)
    right_anchors = np.concatenate(
        [[-1], np.flatnonzero(alignment.right_to_left != UNALIGNED), [len(alignment.right)]]
    )
    # Lengths of the unaligned right runs that follow the previous anchor and precede the next anchor.
    forward_gap = right_anchors[np.searchsorted(right_anchors, previous_right, "right")] - previous_right - 1
    backward_gap = next_right - right_anchors[np.searchsorted(right_anchors, next_right) - 1] - 1
    left_gap = next_left - previous_left - 1
    columns: list[Array] = [
        unaligned - previous_left,
        next_left - unaligned,
        left_gap,
        forward_gap,
        backward_gap,
        forward_gap - left_gap,
        backward_gap - left_gap,
    ]
    columns += [next_right - previous_right, next_right - previous_right - 1 == forward_gap]
    columns += [
        left.weights[unaligned],
        left.zipfs[unaligned],
        left.lengths[unaligned],
        alignment.compute_aligned_fractions()[unaligned],
    ]
    columns += [left.after_punctuation[unaligned], left.after_punctuation[unaligned + 1]]

    max_probabilities = compute_group_maxima(probabilities, left_indices, len(left))
    probability_sums = np.bincount(left_indices, probabilities, len(left))
    # Discount each candidate by its ratio to the best candidate of the same right word.
    discounted = probabilities**2 / np.maximum(
        compute_group_maxima(probabilities, right_indices, len(alignment.right))[right_indices], 1e-6
    )
    columns += [
        max_probabilities[unaligned],
        probability_sums[unaligned],
        compute_group_maxima(discounted, left_indices, len(left))[unaligned],
    ]
    columns.append(np.bincount(left_indices, minlength=len(left))[unaligned])
    for values in (np.where(alignment.left_to_right == UNALIGNED, max_probabilities, -1), left.weights):
        padded = np.concatenate([[-2, -2], values, [-2, -2]])
        columns += [padded[unaligned + 2 + step] for step in (-2, -1, 1, 2)]
    prefix_sums = np.concatenate([[0], np.cumsum(max_probabilities)])
    columns.append((prefix_sums[next_left] - prefix_sums[previous_left + 1]) / left_gap)
    return np.array(columns, np.float32).T


def _iter_context_features(
    alignment: WordAlignment, left_indices: Ints, right_indices: Ints
) -> Iterator[Array]:
    """Yield columns that count each candidate's equal context terms, at equal offsets and at any offset."""
    offsets = np.delete(np.arange(-_CONTEXT_RADIUS, _CONTEXT_RADIUS + 1), _CONTEXT_RADIUS)
    left_windows, right_windows = left_indices[:, None] + offsets, right_indices[:, None] + offsets
    is_equal = (
        _take_with_fill(alignment.left.terms, left_windows, 1)[:, :, None]
        == _take_with_fill(alignment.right.terms, right_windows, 2)[:, None, :]
    )
    diagonal = is_equal.diagonal(axis1=1, axis2=2)
    backward_run = diagonal[:, _CONTEXT_RADIUS - 1 :: -1].cumprod(axis=1).sum(axis=1)
    forward_run = diagonal[:, _CONTEXT_RADIUS:].cumprod(axis=1).sum(axis=1)
    yield from (backward_run, forward_run, backward_run + forward_run, diagonal.sum(axis=1))
    weights = alignment.left.weights.take(left_windows, mode="clip") + 4
    inner_window = slice(_CONTEXT_RADIUS - 2, _CONTEXT_RADIUS + 2)
    yield is_equal[:, inner_window, inner_window].any(axis=2).sum(axis=1)
    yield (is_equal.any(axis=2) * weights / np.sqrt(abs(offsets))).sum(axis=1)


def _take_with_fill(hashes: Hashes, indices: Ints, fill_value: int) -> Hashes:
    """Return `hashes[indices]`, with `fill_value` wherever an index is out of bounds."""
    return np.where((indices >= 0) & (indices < len(hashes)), hashes.take(indices, mode="clip"), fill_value)


def _count_crossings(alignment: WordAlignment, left_indices: Ints, right_indices: Ints) -> Ints:
    """Count the links within `_CROSSING_RADIUS` left words that each candidate would cross."""
    windows = left_indices[:, None] + np.arange(-_CROSSING_RADIUS, _CROSSING_RADIUS + 1)
    targets = np.where(
        (windows >= 0) & (windows < len(alignment.left)),
        alignment.left_to_right.take(windows, mode="clip"),
        UNALIGNED,
    )
    return (
        (targets != UNALIGNED) & ((windows < left_indices[:, None]) != (targets < right_indices[:, None]))
    ).sum(axis=1)


def _compute_sentence_link_fractions(
    alignment: WordAlignment, left_indices: Ints, right_indices: Ints
) -> Floats:
    """Return the smoothed fraction of the links of each candidate's two sentences that connect those two."""
    left_sentences, right_sentences = alignment.left.sentences, alignment.right.sentences
    aligned = np.flatnonzero(alignment.left_to_right != UNALIGNED)
    link_left, link_right = left_sentences[aligned], right_sentences[alignment.left_to_right[aligned]]
    link_keys = np.sort(link_left << 32 | link_right)
    query_keys = left_sentences[left_indices] << 32 | right_sentences[right_indices]
    shared_counts = np.searchsorted(link_keys, query_keys, "right") - np.searchsorted(link_keys, query_keys)
    total_counts = np.bincount(link_left, minlength=left_sentences[-1] + 1)[left_sentences[left_indices]]
    total_counts += np.bincount(link_right, minlength=right_sentences[-1] + 1)[right_sentences[right_indices]]
    return (2 * shared_counts + 0.5) / (total_counts + 1)


def _subtract_group_max(values: Array, group_ids: Ints) -> Floats:
    """Return each of `values` minus the maximum of its group."""
    return values - compute_group_maxima(values, group_ids, int(group_ids.max()) + 1, -np.inf)[group_ids]
