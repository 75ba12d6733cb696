"""Reports a table only where its cells agree with the source more than chance allows."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from naql.align.batch import Batch
from naql.align.filter.overlaps import DropOverlaps
from naql.align.filter.table_cells import estimate_match_probabilities, find_tables, may_have_tables
from naql.align.kinds import compute_bigram_containment
from naql.align.merge.cluster import Cluster
from naql.align.runs import find_verbatim_runs
from naql.align.spans import COPIED, SUMMARIZED, UNDECIDED, Spans
from naql.numeric.arrays import Floats, Ints, compute_group_ids, compute_prefix_sums, concatenate_ranges

_CHANGE_PROBABILITY = 0.1
"""The probability that a cell of a copied table was changed."""
_MARGIN_BITS = 12
"""The evidence required on top of the bits that select one of the possible alignments."""
_MAX_DIAGONALS = 16
_MIN_PROSE_WORDS = 8
_MIN_CONFIRMED_FRACTION, _MIN_REMAINDER_CONTAINMENT = 0.8, 0.3


@dataclass(frozen=True)
class VerifyTables:
    """Runs after `keep-verbatim`, since tables with few distinct values have long runs by chance."""

    def filter(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        is_possible = may_have_tables(batch.texts)
        pair_ids = np.flatnonzero(is_possible[batch.suspects] & is_possible[batch.sources])
        if not len(pair_ids):
            return passages
        passages, runs = passages.sort_by_position(), batch.derived(find_verbatim_runs)
        get_tables = cache(find_tables)
        is_kept, results = np.ones(len(passages), bool), []
        for pair in pair_ids.tolist():
            rows = slice(*passages.pair.searchsorted([pair, pair + 1]))
            pair_runs = runs[slice(*runs.pair.searchsorted([pair, pair + 1]))]
            (suspect, source), whole = batch.pairs[pair], batch.whole[pair : pair + 1]
            if not (len(passages[rows]) + len(pair_runs) and get_tables(suspect) and get_tables(source)):
                continue
            tables = np.array([table[:2] for table in get_tables(suspect)]) + whole.start
            source_tables = np.array([table[:2] for table in get_tables(source)]) + whole.source_start
            evidence = Spans.concatenate([passages[rows], pair_runs])
            alignment_count = np.diff(tables).sum() * np.diff(source_tables).sum()
            copies = [_find_contextual_runs(pair_runs, tables, source_tables)]
            for table, (start, end) in zip(get_tables(suspect), tables.tolist(), strict=True):
                nearby = evidence[(evidence.start < end) & (evidence.end > start)]
                if len(nearby):
                    probabilities = estimate_match_probabilities(suspect, table)
                    copies.append(
                        _find_copied_cells(
                            batch, nearby, start, probabilities, source_tables, alignment_count
                        )
                    )
            merged = DropOverlaps().filter(batch, seeds, Spans.concatenate(copies))
            merged = Cluster(gap=12, source_gap=12).merge(batch, seeds, merged)
            is_kept[rows] = False
            results.append(_apply_copies(batch, passages[rows], merged, tables, source_tables))
        return Spans.concatenate([passages[is_kept], *results])


def _count_table_words(tables: Ints, starts: Ints, ends: Ints) -> Ints:
    """Return how many words of each range `[starts, ends)` are in `tables`, which has sorted range rows."""
    totals = compute_prefix_sums(np.diff(tables).ravel()).repeat(2)[1:-1]
    return (np.interp(ends, tables.ravel(), totals) - np.interp(starts, tables.ravel(), totals)).astype(
        np.int64
    )


def _find_contextual_runs(runs: Spans, tables: Ints, source_tables: Ints) -> Spans:
    """Return the `runs` in `tables` that need no evidence from cells: with prose, or a whole table each."""
    counts = _count_table_words(tables, runs.start, runs.end)
    is_whole = np.ones(len(runs), bool)
    for ranges, starts, ends in (
        (tables, runs.start, runs.end),
        (source_tables, runs.source_start, runs.source_end),
    ):
        is_whole &= ranges[:, 0].searchsorted(starts) < ranges[:, 1].searchsorted(ends, "right")
    return runs[(counts > 0) & (is_whole | (runs.length - counts >= _MIN_PROSE_WORDS))]


def _find_copied_cells(
    batch: Batch,
    evidence: Spans,
    start: int,
    probabilities: Floats,
    source_tables: Ints,
    alignment_count: int,
) -> Spans:
    """Return the significant segments of the table at `start`, on the diagonals that `evidence` suggests.

    Each cell adds its log-likelihood ratio of a copy against an independent table, in bits.
    """
    terms, whole, length = batch.texts.terms, batch.whole[evidence.pair[:1]], len(probabilities)
    match_bits = np.log2((1 - _CHANGE_PROBABILITY) / probabilities + _CHANGE_PROBABILITY)
    min_bits = _MARGIN_BITS + np.log2(alignment_count)
    shifts, inverse = np.unique(
        np.append(evidence.source_start - evidence.start, evidence.source_end - evidence.end),
        return_inverse=True,
    )
    votes = np.bincount(inverse, np.tile(evidence.length, 2))
    rows = []
    for shift in shifts[np.argsort(-votes, kind="stable")[:_MAX_DIAGONALS]].tolist():
        first, last = (
            max(start, whole.source_start[0] - shift),
            min(start + length, whole.source_end[0] - shift),
        )
        if first >= last:
            continue
        is_equal = terms[first:last] == terms[first + shift : last + shift]
        bits = np.where(is_equal, match_bits[first - start : last - start], np.log2(_CHANGE_PROBABILITY))
        sums = np.append(0, bits.cumsum())
        # Two tables of one size have just one alignment as wholes.
        is_same_size = (source_tables == (start + shift, start + shift + length)).all(axis=1).any()
        if is_same_size and sums[-1] >= _MARGIN_BITS + np.log2(len(source_tables)):
            rows.append((first, last, shift))
            continue
        gains = sums - np.minimum.accumulate(sums)
        segment_end = len(gains) - 1 - int(gains[::-1].argmax())
        if gains[segment_end] >= min_bits:
            rows.append((first + int(sums[:segment_end].argmin()), first + segment_end, shift))
    starts, ends, offsets = np.array(rows, np.int64).reshape(-1, 3).T
    segments = Spans.of(evidence.pair[:1].repeat(len(rows)), starts, ends, starts + offsets, ends + offsets)

    # Inserted or reordered rows give more diagonals than are scanned, but each leaves a run.
    runs, sums = evidence[evidence.kind == COPIED], np.append(0, match_bits.cumsum())
    run_bits = sums[(runs.end - start).clip(0, length)] - sums[(runs.start - start).clip(0, length)]
    return Spans.concatenate([segments, runs[run_bits >= min_bits]])


def _apply_copies(batch: Batch, passages: Spans, copies: Spans, tables: Ints, source_tables: Ints) -> Spans:
    """Return `passages` without the table words that `copies` do not confirm, and with the other `copies`."""
    counts = _count_table_words(tables, passages.start, passages.end)
    passage_ids, copy_ids = passages.find_overlaps(copies)
    outer, inner = passages[passage_ids], copies[copy_ids]
    confirmed_counts = _count_table_words(
        tables, np.maximum(outer.start, inner.start), np.minimum(outer.end, inner.end)
    )
    confirmed_counts *= outer.compute_overlap_lengths(inner)[1] > 0
    is_kept = np.bincount(passage_ids, confirmed_counts, len(passages)) >= _MIN_CONFIRMED_FRACTION * counts
    is_kept |= _count_table_words(source_tables, passages.source_start, passages.source_end) == 0
    is_kept |= (passages.kind == SUMMARIZED) & (2 * counts < passages.length)
    kept = Spans.concatenate([passages[is_kept], _cut_tables(batch, passages[~is_kept], tables)])
    if not len(copies):
        return kept
    # A copy and the passages that overlap it in both texts become one passage.
    copy_ids, kept_ids = copies.find_overlaps(kept)
    is_joined = copies[copy_ids].compute_overlap_lengths(kept[kept_ids])[1] > 0
    is_member = np.bincount(kept_ids[is_joined], minlength=len(kept)) > 0
    members = Spans.concatenate([copies, kept[is_member]])
    members = members.changed(kind=np.full(len(members), UNDECIDED, np.int8))
    joined = Cluster(gap=0, source_gap=12).merge(batch, members, members)
    return Spans.concatenate([kept[~is_member], joined])


def _cut_tables(batch: Batch, passages: Spans, tables: Ints) -> Spans:
    """Return the parts of `passages` outside `tables` that still have their source's wording."""
    first = tables[:, 0].searchsorted(passages.start, "right")
    counts = tables[:, 0].searchsorted(passages.end) - first + 1
    gap_ids, outer = concatenate_ranges(first, counts), passages[compute_group_ids(counts)]
    starts = np.maximum(outer.start, np.append(0, tables[:, 1])[gap_ids])
    ends = np.minimum(outer.end, np.append(tables[:, 0], len(batch.texts.entries))[gap_ids])
    shifts = np.where(ends == outer.end, outer.source_end - outer.end, outer.source_start - outer.start)
    source_range = np.clip([starts + shifts, ends + shifts], outer.source_start, outer.source_end)
    parts = outer.with_boundaries(np.array([starts, ends, *source_range]))
    parts = parts[(parts.length > 0) & (parts.source_length > 0)]
    is_long = parts.length >= 4 * _MIN_PROSE_WORDS
    return parts[is_long | (compute_bigram_containment(batch, parts) >= _MIN_REMAINDER_CONTAINMENT)]
