"""Per-token match features: how well each word in and around a passage matches the opposite text."""

import numpy as np

from naql.align.batch import Batch
from naql.align.content import compute_damped_weights
from naql.align.links import (
    MAX_PAIRS_PER_KEY,
    SAME_STEM_STRENGTH,
    Links,
    find_stem_links,
    find_vector_links,
    interpolate_seed_links,
)
from naql.align.runs import find_verbatim_runs
from naql.align.similarity import FULL_STRENGTH, has_vectors
from naql.align.spans import SUMMARIZED, TRANSLATED, Spans
from naql.align.windows import BIGRAM, EXACT, NEAR, PAIRED, SEEDED, SUPPORTED, VERBATIM, WEIGHT, Windows
from naql.numeric.arrays import Floats, Ints, compute_prefix_sums, concatenate_ranges
from naql.numeric.join import join_keys, salt_hashes

_WINDOW_DEPTH = 100
"""A window includes at most this many words from each end of a passage."""

_PASSAGE_BATCH_SIZE = 600
_BIN_WORDS = 6
_HALF_SATURATION_SUPPORT = 50 * FULL_STRENGTH


def split_passages(passages: Spans) -> list[Spans]:
    """Split `passages` into parts of a size that bounds the memory use of `MatchFeatures`."""
    return [
        passages[start : start + _PASSAGE_BATCH_SIZE]
        for start in range(0, len(passages), _PASSAGE_BATCH_SIZE)
    ]


class MatchFeatures:
    """The suspect and source windows of `passages`, extended by `margin` words, with every channel filled."""

    def __init__(self, batch: Batch, seeds: Spans, passages: Spans, margin: Ints | int) -> None:
        whole = batch.whole[passages.pair]
        self.is_summarized = passages.kind == SUMMARIZED
        depth = np.full(len(passages), _WINDOW_DEPTH)
        source_depth = np.where(self.is_summarized, passages.source_length, depth)
        self.suspect = Windows(passages.start, passages.end, whole.start, whole.end, margin, depth)
        self.source = Windows(
            passages.source_start,
            passages.source_end,
            whole.source_start,
            whole.source_end,
            margin,
            source_depth,
        )
        self.sides = suspect, source = self.suspect, self.source
        self.is_translated = passages.kind == TRANSLATED
        uses_word_vectors = has_vectors(batch, passages.start) & has_vectors(batch, passages.source_start)
        uses_word_vectors &= ~self.is_summarized
        self.has_vectors = uses_word_vectors | self.is_translated
        for side in self.sides:
            side.features[WEIGHT] = batch.derived(compute_damped_weights).take(side.words)

        extents = passages.changed(
            start=suspect.first_word,
            end=suspect.end_word,
            source_start=source.first_word,
            source_end=source.end_word,
        )
        self.seeds = passage_ids, nearby_seeds = self._fill_span_channel(SEEDED, extents, seeds)
        self.runs = self._fill_span_channel(VERBATIM, extents, batch.derived(find_verbatim_runs))
        """`(passage_ids, runs)`, with a row per verbatim run that overlaps both windows of a passage."""
        self._fill_bigram_channel(batch)

        links = [find_stem_links(batch, suspect, source)]
        for translated in (False, True):
            if (passage_mask := uses_word_vectors & (self.is_translated == translated)).any():
                links.append(find_vector_links(batch, suspect, source, passage_mask, translated, links[0]))
        if (lacks_vectors := (self.is_translated & ~uses_word_vectors)[passage_ids]).any():
            links.append(
                interpolate_seed_links(
                    suspect, source, passage_ids[lacks_vectors], nearby_seeds[lacks_vectors]
                )
            )
        self.mutual_links = self._fill_link_channels(Links.concatenate(links))
        """The links that are the best for both of their words. Their `strength` is the link weight."""

    def _fill_bigram_channel(self, batch: Batch) -> None:
        keys = [salt_hashes(side.passage_ids, batch.texts.bigrams[side.words]) for side in self.sides]
        for side, slots in zip(self.sides, join_keys(keys[0], keys[1], MAX_PAIRS_PER_KEY), strict=True):
            slots = slots[slots + 1 < side.bounds[side.passage_ids[slots] + 1]]
            side.features[BIGRAM, slots] = side.features[BIGRAM, slots + 1] = FULL_STRENGTH

    def _fill_link_channels(self, links: Links) -> Links:
        """Fill NEAR, PAIRED, SUPPORTED and EXACT from `links`, and return the mutual best links."""
        suspect, source = self.sides
        passage_ids = suspect.passage_ids[links.slot]
        strength, slots_by_side = np.minimum(links.strength, FULL_STRENGTH), (links.slot, links.source_slot)
        weights = strength * np.minimum(
            suspect.features[WEIGHT, links.slot], source.features[WEIGHT, links.source_slot]
        )
        support = self._sum_neighborhood_weights(passage_ids, links, weights) - weights
        supported_strength = strength * support // (support + _HALF_SATURATION_SUPPORT)
        # The offsets break ties, so that each word has exactly one best link.
        offsets = links.slot - suspect.bounds[passage_ids] + links.source_slot - source.bounds[passage_ids]
        priority = ((links.strength * (support + _HALF_SATURATION_SUPPORT)) << 16) - offsets
        is_mutual = np.ones(len(priority), bool)
        for side, slots in zip(self.sides, slots_by_side, strict=True):
            max_priority = np.zeros(len(side.words), np.int64)
            np.maximum.at(max_priority, slots, priority)
            is_mutual &= max_priority[slots] == priority
        for side, slots, opposite, opposite_slots in zip(
            self.sides, slots_by_side, self.sides[::-1], slots_by_side[::-1], strict=True
        ):
            is_inside = (opposite_slots >= opposite.start[passage_ids]) & (
                opposite_slots < opposite.end[passage_ids]
            )
            side.update_maximum(NEAR, slots, strength * is_inside)
            side.update_maximum(SUPPORTED, slots, supported_strength)
            side.features[PAIRED, slots[is_mutual]] = strength[is_mutual]
            side.features[EXACT, slots[is_mutual & (links.strength == SAME_STEM_STRENGTH)]] = FULL_STRENGTH
            for channel in (NEAR, PAIRED, SUPPORTED, EXACT):
                side.features[channel] *= side.features[WEIGHT]
            side.features[WEIGHT] *= FULL_STRENGTH
        return Links(links.slot[is_mutual], links.source_slot[is_mutual], weights[is_mutual])

    def _sum_neighborhood_weights(self, passage_ids: Ints, links: Links, weights: Ints) -> Ints:
        """Return, for each of `links`, the sum of `weights` in the surrounding 3x3 bins of the dot plot."""
        suspect, source = self.sides
        heights, widths = suspect.sizes // _BIN_WORDS + 3, source.sizes // _BIN_WORDS + 3
        bin_bounds, width = compute_prefix_sums(heights * widths), widths[passage_ids]
        bin_ids = (
            bin_bounds[passage_ids] + ((links.slot - suspect.bounds[passage_ids]) // _BIN_WORDS + 1) * width
        )
        bin_ids += (links.source_slot - source.bounds[passage_ids]) // _BIN_WORDS + 1
        totals = np.zeros(bin_bounds[-1] + 2, np.int32)
        np.add.at(totals, bin_ids + 1, weights.astype(np.int32))
        row_sums = totals[:-2] + totals[1:-1] + totals[2:]
        return (row_sums[bin_ids - width] + row_sums[bin_ids] + row_sums[bin_ids + width]).astype(np.int64)

    def _fill_span_channel(self, channel: int, extents: Spans, spans: Spans) -> tuple[Ints, Spans]:
        """Fill `channel` with the scores of the `spans` that overlap `extents` in both texts.

        Return `(passage_ids, spans)`, with a row per overlap.
        """
        passage_ids, span_ids = extents.find_overlaps(spans)
        overlaps_source = extents[passage_ids].compute_overlap_lengths(spans[span_ids])[1] > 0
        passage_ids, spans = passage_ids[overlaps_source], spans[span_ids[overlaps_source]]
        ranges_by_side = (spans.start, spans.end), (spans.source_start, spans.source_end)
        for side, (starts, ends) in zip(self.sides, ranges_by_side, strict=True):
            first_slots = side.find_slots(passage_ids, starts)
            lengths = side.find_slots(passage_ids, ends) - first_slots
            side.update_maximum(
                channel,
                concatenate_ranges(first_slots, lengths),
                np.repeat(np.rint(spans.score * FULL_STRENGTH), lengths),
            )
        return passage_ids, spans


def compute_weighted_lengths(seeds: Spans) -> Floats:
    """Return each seed's length times its squared score, in multiples of 1/1024 so that sums are exact."""
    return np.rint(seeds.score**2 * 1024) / 1024 * np.minimum(seeds.length, seeds.source_length)
