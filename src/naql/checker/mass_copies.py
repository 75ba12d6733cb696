"""Keeps the search linear when very many suspects have the same passage.

Such a passage stays searchable in only the first few of them. Every other one then matches those few, which
gives the same coverage and the same cluster as matching all of them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from naql.checker.document_set import DocumentSet
from naql.exclusions.rules import ExclusionRules
from naql.numeric.arrays import (
    Bools,
    Hashes,
    Ints,
    compute_group_ids,
    compute_prefix_sums,
    compute_run_bounds,
    mark_run_starts,
)
from naql.numeric.join import group_equal_keys
from naql.retrieval.postings import get_keys, get_passage_ids
from naql.retrieval.sketch import Sketch

MAX_FULLY_COMPARED_COPIES = 20
_SEARCHABLE_COPIES = 2

_WINDOW_FINGERPRINTS, _MIN_REDUNDANT_FINGERPRINTS = 32, 7
"""A window spans about 30 words. In a lightly edited copy, under half of the fingerprints are intact."""

_MIN_REDUNDANT_TERM_FRACTION = 0.4


def thin_class_sketches(
    documents: DocumentSet, sketches: Mapping[int, Sketch], rules: ExclusionRules
) -> dict[int, Sketch]:
    """Return the `sketches` of the suspects that are also sources, without their redundant postings."""

    def get_priority(file_id: int) -> tuple[bool, int, str, str]:
        """Prefer copies whose matches count, and otherwise be independent of the order of files."""
        document = documents.readable_files[file_id].document
        return rules.is_source_excluded(document.path), -len(document.text), document.text, document.path

    # An author's drafts do not match each other, so they count as one copy.
    ids_by_author = defaultdict(list)
    for file_id in sorted(sketches.keys() & documents.source_file_ids, key=get_priority):
        ids_by_author[documents.authors.author_ids[file_id]].append(file_id)
    file_ids = list(chain.from_iterable(ids_by_author.values()))
    author_ids = compute_group_ids(np.array(list(map(len, ids_by_author.values())), np.int64))
    thinned = _drop_redundant_postings([sketches[file_id] for file_id in file_ids], author_ids)
    return dict(zip(file_ids, thinned, strict=True))


def _drop_redundant_postings(sketches: Sequence[Sketch], author_ids: Ints) -> list[Sketch]:
    """Return `sketches` without the postings of mass-copied passages that earlier authors also have."""
    thinned = list(sketches)
    if len(sketches) <= MAX_FULLY_COMPARED_COPIES:
        return thinned
    fingerprint_masks, is_mass_copy = [], []
    fingerprints = [sketch.fingerprints for sketch in sketches]
    for is_frequent, is_redundant in _mark_frequent_postings(fingerprints, author_ids):
        fingerprint_masks.append(_mark_dense_windows(is_redundant))
        is_mass_copy.append(_mark_dense_windows(is_frequent).any())
    if not (indices := np.flatnonzero(is_mass_copy).tolist()):
        return thinned
    term_masks = _mark_frequent_postings(
        [sketches[index].term_postings for index in indices], author_ids[indices]
    )
    for index, (_, is_redundant) in zip(indices, term_masks, strict=True):
        sketch, passage_ids = sketches[index], get_passage_ids(sketches[index].term_postings)
        if fingerprint_masks[index].any():
            fractions = np.bincount(passage_ids, is_redundant) / np.bincount(passage_ids).clip(1)
            is_copied = fractions >= _MIN_REDUNDANT_TERM_FRACTION
            # The ends of a copy lie in the adjacent passages, whose other postings stay.
            is_adjacent = np.roll(is_copied, 1) | np.roll(is_copied, -1)
            is_dropped = is_copied[passage_ids] | (is_adjacent[passage_ids] & is_redundant)
            thinned[index] = sketch._replace(
                fingerprints=sketch.fingerprints[~fingerprint_masks[index]],
                term_postings=sketch.term_postings[~is_dropped],
            )
    return thinned


def _mark_frequent_postings(postings: Sequence[Hashes], author_ids: Ints) -> list[tuple[Bools, Bools]]:
    """Return two masks per text: very many authors have the key, and enough of them come before this one."""
    counts = np.array(list(map(len, postings)))
    order, is_first = group_equal_keys(get_keys(np.concatenate(postings)))
    owners, bounds = author_ids.repeat(counts)[order], compute_run_bounds(is_first)
    owner_counts = compute_prefix_sums(is_first | mark_run_starts(owners))
    ranks = owner_counts[1:] - owner_counts[bounds[:-1]].repeat(np.diff(bounds))
    masks = np.zeros((2, len(order)), bool)
    is_frequent = (np.diff(owner_counts[bounds]) > MAX_FULLY_COMPARED_COPIES).repeat(np.diff(bounds))
    masks[:, order] = is_frequent, is_frequent & (ranks > _SEARCHABLE_COPIES)
    return [(part[0], part[1]) for part in np.split(masks, counts.cumsum()[:-1], axis=1)]


def _mark_dense_windows(mask: Bools) -> Bools:
    """Return `mask` with the gaps filled where it is dense, and cleared elsewhere."""
    indices = mask.nonzero()[0]
    step = min(_MIN_REDUNDANT_FINGERPRINTS, max(len(mask), 1)) - 1
    firsts, lasts = indices[: max(len(indices) - step, 0)], indices[step:]
    is_dense = lasts - firsts < _WINDOW_FINGERPRINTS
    size = len(mask) + 1
    depths = np.bincount(firsts[is_dense], minlength=size) - np.bincount(lasts[is_dense] + 1, minlength=size)
    return depths.cumsum()[:-1] > 0
