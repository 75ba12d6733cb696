"""Word-level links between suspect windows and source windows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from naql.align.batch import Batch
from naql.align.content import find_content_words
from naql.align.similarity import (
    FULL_STRENGTH,
    add_phonetic_bonus,
    compute_phonetic_ids,
    compute_product_range,
    compute_strengths,
)
from naql.align.spans import Spans
from naql.align.windows import WEIGHT, Windows
from naql.numeric.arrays import Bools, Ints, compute_group_ids, concatenate_ranges
from naql.numeric.join import join_keys, salt_hashes

SAME_STEM_STRENGTH = FULL_STRENGTH + 1
"""Ranks a link between equal stems above every vector link."""

MAX_PAIRS_PER_KEY = 36
_SEED_STRENGTH = 0.7 * FULL_STRENGTH


class Links(NamedTuple):
    """Columns with one row per link between a suspect slot and a source slot."""

    slot: Ints
    source_slot: Ints
    strength: Ints

    @classmethod
    def concatenate(cls, parts: Iterable[Links]) -> Links:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def find_stem_links(batch: Batch, suspect: Windows, source: Windows) -> Links:
    """Return links between content words with equal stems in the same passage's windows."""
    slots, source_slots = (
        np.flatnonzero(suspect.features[WEIGHT] > 0),
        np.flatnonzero(source.features[WEIGHT] > 0),
    )
    terms = batch.texts.terms
    left, right = join_keys(
        salt_hashes(suspect.passage_ids[slots], terms[suspect.words[slots]]),
        salt_hashes(source.passage_ids[source_slots], terms[source.words[source_slots]]),
        MAX_PAIRS_PER_KEY,
    )
    return Links(slots[left], source_slots[right], np.full(len(left), SAME_STEM_STRENGTH))


def find_vector_links(
    batch: Batch, suspect: Windows, source: Windows, passage_mask: Bools, translated: bool, existing: Links
) -> Links:
    """Return links between words with similar vectors, in the passages selected by `passage_mask`.

    Words that have a link in `existing` are skipped.
    """

    def find_unlinked_words(windows: Windows, linked_slots: Ints) -> tuple[Ints, Ints, Ints]:
        is_unlinked = (windows.features[WEIGHT] > 0) & passage_mask[windows.passage_ids]
        is_unlinked[linked_slots] = False
        slots = np.flatnonzero(is_unlinked)
        return slots, np.searchsorted(slots, windows.bounds), batch.texts.entries[windows.words[slots]]

    slots, bounds, entries = find_unlinked_words(suspect, existing.slot)
    source_slots, source_bounds, source_entries = find_unlinked_words(source, existing.source_slot)
    block_bounds = np.array([bounds[:-1], bounds[1:], source_bounds[:-1], source_bounds[1:]])[:, passage_mask]
    vectors, min_product = batch.texts.lexicon.vectors, np.float32(compute_product_range(translated)[0])
    row_offsets = batch.derived(find_content_words).row_offsets
    words_by_side = suspect.words[slots], source.words[source_slots]
    phonetic_ids = (
        [batch.derived(compute_phonetic_ids)[row_offsets[words]] for words in words_by_side]
        if translated
        else []
    )
    cells, products = [], []
    for row_start, row_end, column_start, column_end in block_bounds.T.tolist():
        rows = vectors.take(entries[row_start:row_end], axis=0).astype(np.float32)
        columns = vectors.take(source_entries[column_start:column_end], axis=0).astype(np.float32)
        block = rows @ columns.T
        if translated:
            add_phonetic_bonus(
                block, phonetic_ids[0][row_start:row_end], phonetic_ids[1][column_start:column_end]
            )
        block = block.ravel()
        cells.append((block > min_product).nonzero()[0])
        products.append(block[cells[-1]])
    row_start, _, column_start, column_end = np.repeat(block_bounds, list(map(len, cells)), axis=1)
    left, right = np.divmod(np.concatenate(cells), column_end - column_start)
    strength = compute_strengths(np.concatenate(products), translated).astype(np.int64)
    return Links(slots[left + row_start], source_slots[right + column_start], strength)


def interpolate_seed_links(suspect: Windows, source: Windows, passage_ids: Ints, seeds: Spans) -> Links:
    """Link the content words of each of `seeds` in order, for languages that have only sentence vectors."""

    def find_content_slots(windows: Windows, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
        slots = np.flatnonzero(windows.features[WEIGHT])
        first = np.searchsorted(slots, windows.find_slots(passage_ids, starts))
        return slots, first, np.searchsorted(slots, windows.find_slots(passage_ids, ends)) - first

    slots, first, counts = find_content_slots(suspect, seeds.start, seeds.end)
    source_slots, source_first, source_counts = find_content_slots(
        source, seeds.source_start, seeds.source_end
    )
    link_counts = np.minimum(counts, source_counts)
    seed_ids, steps = (
        compute_group_ids(link_counts),
        concatenate_ranges(np.zeros_like(link_counts), link_counts),
    )
    return Links(
        slots[first[seed_ids] + steps * counts[seed_ids] // link_counts[seed_ids]],
        source_slots[source_first[seed_ids] + steps * source_counts[seed_ids] // link_counts[seed_ids]],
        np.ceil(seeds.score * _SEED_STRENGTH).astype(np.int64)[seed_ids],
    )
