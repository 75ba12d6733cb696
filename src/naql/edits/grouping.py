"""Grouping of unaligned words into substitutions, insertions and deletions."""

from collections.abc import Iterator

import numpy as np

from naql.edits.edit import DELETION, INSERTION, SUBSTITUTION, Edit
from naql.edits.links import UNALIGNED, WordAlignment
from naql.edits.spacing import is_equal_ignoring_spacing
from naql.edits.word_sequence import WordSequence
from naql.numeric.arrays import Bools, Floats, Ints, compute_run_bounds, mark_run_starts

_SEED_THRESHOLD, _FALLBACK_SEED_THRESHOLD = 0.4, 0.005


def group_changed_words(
    alignment: WordAlignment,
    suspect_substituted: Bools,
    source_substituted: Bools,
    suspect_indices: Ints,
    source_indices: Ints,
    probabilities: Floats,
) -> Iterator[Edit]:
    """Yield the substitutions, insertions and deletions, and add the substituted phrases to `alignment`.

    `suspect_indices` and `source_indices` are candidate links between words that the two masks mark as
    substituted. `probabilities` holds one value per candidate.
    """
    suspect, source = alignment.left, alignment.right
    seeds = _select_seed_links(
        alignment,
        _compute_run_ids(suspect, suspect_substituted),
        _compute_run_ids(source, source_substituted),
        suspect_indices,
        source_indices,
        probabilities,
    )
    spans = np.concatenate(
        [_extend_seeds(seeds, suspect_substituted), _extend_seeds(seeds.transposed, source_substituted)],
        axis=1,
    ).T
    seed_indices = np.flatnonzero(seeds.left_to_right != UNALIGNED)
    phrases: list[list[int]] = []
    for start, end, source_start, source_end in np.hstack(
        [spans[seed_indices], spans[len(suspect) + seeds.left_to_right[seed_indices]]]
    ).tolist():
        if phrases and phrases[-1][1] == start and phrases[-1][3] == source_start:
            phrases[-1][1], phrases[-1][3] = end, source_end
        else:
            phrases.append([start, end, source_start, source_end])

    _, lower_bounds, _, upper_bounds = alignment.find_anchors(
        np.array([phrase[0] for phrase in phrases], np.int64)
    )
    previous_source_end = 0
    for (start, end, source_start, source_end), lower_bound, upper_bound in zip(
        phrases, lower_bounds, upper_bounds, strict=True
    ):
        if not is_equal_ignoring_spacing(
            suspect.get_spellings(start, end), source.get_spellings(source_start, source_end)
        ):
            yield Edit(
                SUBSTITUTION,
                *suspect.get_char_span(start, end),
                *source.get_char_span(source_start, source_end),
            )
        elif max(lower_bound + 1, previous_source_end) <= source_start < upper_bound:
            previous_source_end = source_end
        else:
            # Equal words that are out of order stay unaligned: a deletion plus an insertion.
            continue
        alignment.left_to_right[start:end] = source_end - 1
        alignment.right_to_left[source_start:source_end] = end - 1
    for suspect_span, source_span in _iter_unaligned_spans(alignment):
        yield Edit(INSERTION, *suspect_span, *source_span)
    for source_span, suspect_span in _iter_unaligned_spans(alignment.transposed):
        yield Edit(DELETION, *suspect_span, *source_span)


def _compute_run_ids(sequence: WordSequence, mask: Bools) -> Ints:
    """Return each word's run id. A new run starts wherever `mask` or the sentence changes."""
    return np.cumsum(mark_run_starts(mask) | mark_run_starts(sequence.sentences))


def _select_seed_links(
    alignment: WordAlignment,
    suspect_run_ids: Ints,
    source_run_ids: Ints,
    suspect_indices: Ints,
    source_indices: Ints,
    probabilities: Floats,
) -> WordAlignment:
    """Link the high-probability candidates, then the best candidate of each run that still has no link."""
    seeds = WordAlignment.create_empty(alignment.left, alignment.right)
    seeds.add_best_links(suspect_indices, source_indices, probabilities, _SEED_THRESHOLD)
    seeded_suspect_runs = set(suspect_run_ids[seeds.left_to_right != UNALIGNED].tolist())
    seeded_source_runs = set(source_run_ids[seeds.right_to_left != UNALIGNED].tolist())
    order = np.argsort(-probabilities, kind="stable")[
        : np.count_nonzero(probabilities >= _FALLBACK_SEED_THRESHOLD)
    ]
    order = order[
        ~np.isin(suspect_run_ids[suspect_indices[order]], list(seeded_suspect_runs))
        | ~np.isin(source_run_ids[source_indices[order]], list(seeded_source_runs))
    ]
    columns = (
        suspect_indices[order],
        source_indices[order],
        suspect_run_ids[suspect_indices[order]],
        source_run_ids[source_indices[order]],
    )
    for suspect_index, source_index, suspect_run, source_run in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        needs_seed = suspect_run not in seeded_suspect_runs or source_run not in seeded_source_runs
        if (
            needs_seed
            and seeds.left_to_right[suspect_index] == UNALIGNED
            and seeds.right_to_left[source_index] == UNALIGNED
        ):
            seeds.left_to_right[suspect_index], seeds.right_to_left[source_index] = (
                source_index,
                suspect_index,
            )
            seeded_suspect_runs.add(suspect_run)
            seeded_source_runs.add(source_run)
    return seeds


def _extend_seeds(seeds: WordAlignment, is_substituted: Bools) -> Ints:
    """Return a row of phrase starts and a row of phrase ends, indexed by left word.

    A seed extends back to the previous seed of its run. The last seed also extends to the run's end.
    """
    run_ids, indices = _compute_run_ids(seeds.left, is_substituted), np.arange(len(is_substituted))
    run_starts, run_ends = np.searchsorted(run_ids, run_ids), np.searchsorted(run_ids, run_ids, "right")
    previous_seeds, _, next_seeds, _ = seeds.find_anchors(indices)
    return np.array(
        [np.maximum(run_starts, previous_seeds + 1), np.where(next_seeds < run_ends, indices + 1, run_ends)]
    )


def _iter_unaligned_spans(alignment: WordAlignment) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the character span of each run of unaligned left words, and its insertion point on the right."""
    unaligned = alignment.unaligned
    bounds = compute_run_bounds(mark_run_starts(unaligned - np.arange(len(unaligned))))
    starts, ends = unaligned[bounds[:-1]], unaligned[bounds[1:] - 1] + 1
    right_indices = alignment.find_anchors(starts)[1] + 1
    for start, end, right_index in zip(starts.tolist(), ends.tolist(), right_indices.tolist(), strict=True):
        yield (
            alignment.left.get_char_span(start, end),
            alignment.right.get_char_span(right_index, right_index),
        )
