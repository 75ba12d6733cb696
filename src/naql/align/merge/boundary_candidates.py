"""Candidate positions for the boundaries of passages, with the features that score them."""

from typing import NamedTuple

import numpy as np

from naql.align.batch import Batch
from naql.align.match_features import MatchFeatures, compute_weighted_lengths
from naql.align.network import Features
from naql.align.similarity import FULL_STRENGTH
from naql.align.spans import TRANSLATED, Spans
from naql.align.windows import BIGRAM, CHANNELS, NEAR, PAIRED, SEEDED, SUPPORTED, VERBATIM, WEIGHT, Windows
from naql.numeric.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    argmax_by_group,
    compute_group_ids,
    compute_prefix_sums,
    concatenate_ranges,
)
from naql.text.analysis import AFTER_PUNCTUATION, CAPITALIZED

_MARGIN, _TRANSLATED_MARGIN = 42, 56
_MAX_INWARD_WORDS = 72
_PUNCTUATION_RADIUS = 16
_GAIN_PER_WORD = 16 * FULL_STRENGTH * 16
_MAX_GAIN_LOSS = 4 * _GAIN_PER_WORD
"""A position inside the passage that loses more gain than this is pruned."""
_CONTEXT_LENGTHS = {"close": 3, "mid": 9, "far": 24}
_CONTEXT_CHANNELS = (NEAR, PAIRED, SUPPORTED, SEEDED, BIGRAM)


class BoundaryCandidates(NamedTuple):
    """Candidates grouped by boundary, in the order of `Spans.boundaries.ravel()`."""

    bounds: Ints
    """The index of each boundary's first candidate, followed by the candidate count."""
    words: Ints
    features: Features


def find_boundary_candidates(batch: Batch, seeds: Spans, passages: Spans) -> BoundaryCandidates:
    """Return the candidates for the four boundaries of `passages`, with the input of the "edges" network."""
    margins = np.where(passages.kind == TRANSLATED, _TRANSLATED_MARGIN, _MARGIN)
    matching = MatchFeatures(batch, seeds, passages, margins)
    run_passage_ids, runs = matching.runs
    run_boundaries = (runs.start, runs.end), (runs.source_start, runs.source_end)
    sides = [_Side(batch, windows) for windows in matching.sides]
    sides[0].set_aligned_words(sides[1], matching.mutual_links.slot, matching.mutual_links.source_slot)
    sides[1].set_aligned_words(sides[0], matching.mutual_links.source_slot, matching.mutual_links.slot)
    whole = batch.whole[passages.pair]
    text_boundaries = whole.boundaries
    seeded_lengths = np.bincount(seeds.pair, compute_weighted_lengths(seeds), len(batch))[passages.pair]
    seeded_fractions = [
        (seeded_lengths / length).clip(max=1) for length in (whole.length, whole.source_length)
    ]
    parts = []
    for is_source, side in enumerate(sides):
        for is_end in (0, 1):
            run_lengths = np.zeros(len(side.windows.words) + 1, np.int64)
            np.maximum.at(
                run_lengths,
                side.windows.find_slots(run_passage_ids, run_boundaries[is_source][is_end]) - is_end,
                runs.length,
            )
            passage_ids, words, features = side.extract_candidates(
                bool(is_end), run_lengths, sides[1 - is_source]
            )
            features |= {
                "is_source": np.full(len(passage_ids), bool(is_source)),
                "is_end": np.full(len(passage_ids), bool(is_end)),
                "translated": matching.is_translated[passage_ids],
                "summarized": matching.is_summarized[passage_ids],
                "has_vectors": matching.has_vectors[passage_ids],
                "seeded_text": seeded_fractions[is_source][passage_ids],
                "to_text_edge": np.log1p(
                    np.abs(words - text_boundaries[2 * is_source + is_end][passage_ids]).clip(max=150)
                ),
            }
            parts.append((np.bincount(passage_ids, minlength=len(passages)), words, features))
    counts, word_parts, feature_parts = zip(*parts, strict=True)
    all_features = {name: np.concatenate([part[name] for part in feature_parts]) for name in feature_parts[0]}
    return BoundaryCandidates(
        compute_prefix_sums(np.concatenate(counts)), np.concatenate(word_parts), all_features
    )


class _Side:
    """The suspect or source windows. A candidate is identified by the adjacent slot inside the passage."""

    def __init__(self, batch: Batch, windows: Windows) -> None:
        self.texts, self.windows = batch.texts, windows
        # The sums may overflow int32, but their differences remain correct.
        self.prefix_sums = np.zeros((len(CHANNELS), len(windows.words) + 1), np.int32)
        np.cumsum(windows.features, axis=1, dtype=np.int32, out=self.prefix_sums[:, 1:])
        self.passage_means = self._compute_channel_means(windows.start, windows.end)
        # A word's gain is its match strength minus a threshold that separates it from coincidental matches.
        features = windows.features
        thresholds = np.rint(
            16 * (0.45 * (self.passage_means[PAIRED] + self.passage_means[SUPPORTED])).clip(0.12, 0.6)
        ).astype(np.int64)
        self.cumulative_gain = compute_prefix_sums(
            16 * (features[PAIRED] + features[SUPPORTED]) - thresholds[windows.passage_ids] * features[WEIGHT]
        )
        self.search_ranges = [self._compute_search_range(is_end) for is_end in (False, True)]
        self.max_gain_slots = [self._find_max_gain_slots(is_end) for is_end in (False, True)]
        self.is_anchor = (features[PAIRED] * 2 > features[WEIGHT]) & (
            features[SUPPORTED] * 4 > features[WEIGHT]
        )
        self.anchors_before = compute_prefix_sums(self.is_anchor)
        self.aligned_words = np.zeros(len(windows.words), np.int64)

    def set_aligned_words(self, opposite: _Side, slots: Ints, opposite_slots: Ints) -> None:
        """Record that `slots` are aligned with the words at `opposite_slots` of `opposite`."""
        self.aligned_words[slots] = opposite.windows.words[opposite_slots]

    def _compute_channel_means(self, from_slots: Ints, to_slots: Ints) -> Floats:
        """Return each channel's sum between `from_slots` and `to_slots`, as a fraction of its maximum.

        The WEIGHT row holds the log of the total weight instead.
        """
        sums = np.abs(
            self.prefix_sums.take(from_slots, axis=1) - self.prefix_sums.take(to_slots, axis=1)
        ).astype(np.float32)
        weight, max_unweighted = (
            sums[WEIGHT].copy(),
            (FULL_STRENGTH * np.abs(from_slots - to_slots)).astype(np.float32),
        )
        sums[SEEDED:] /= max_unweighted + FULL_STRENGTH / 2
        sums[NEAR:SEEDED] /= weight + 8 * FULL_STRENGTH
        sums[WEIGHT] = np.log1p(weight / (16 * FULL_STRENGTH))
        return sums

    def _compute_search_range(self, is_end: bool) -> tuple[Ints, Ints]:
        """Return the slots that the passages' starts or ends may move to, and their count per passage."""
        windows = self.windows
        inward = np.minimum((windows.end - windows.start) * 3 // 4, _MAX_INWARD_WORDS)
        first = windows.end - 1 - inward if is_end else windows.bounds[:-1]
        counts = (windows.bounds[1:] if is_end else windows.start + 1 + inward) - first
        return concatenate_ranges(first, counts), counts

    def _find_max_gain_slots(self, is_end: bool) -> Ints:
        """Return the start or end slot that maximizes each passage's total gain."""
        slots, counts = self.search_ranges[is_end]
        return slots[
            argmax_by_group(
                self.cumulative_gain[slots + 1] if is_end else -self.cumulative_gain[slots],
                compute_prefix_sums(counts),
            )
        ]

    def get_boundary_words(self, slots: Ints, is_end: bool) -> Ints:
        """Return the word indices of boundaries at `slots`; exclusive if `is_end`."""
        return self.windows.words[slots] + is_end

    def extract_candidates(
        self, is_end: bool, run_lengths: Ints, opposite: _Side
    ) -> tuple[Ints, Ints, Features]:
        """Return the passage ids, word indices and features of the start or end candidates.

        `run_lengths` has, by slot, the length of the longest verbatim run with this boundary there.
        """
        windows, texts = self.windows, self.texts
        slots = self._select_slots(is_end, run_lengths)
        passage_ids, words, positions = (
            windows.passage_ids[slots],
            self.get_boundary_words(slots, is_end),
            slots + is_end,
        )
        lower_bounds, upper_bounds = windows.bounds[passage_ids], windows.bounds[passage_ids + 1]
        inward = -1 if is_end else 1
        outer_bounds = upper_bounds if is_end else lower_bounds

        features: Features = {}
        words_before = words - texts.sentence_starts[texts.find_sentence_ids(words - 1).clip(0)]
        words_after = (
            texts.sentence_starts[
                (texts.find_sentence_ids(words) + 1).clip(max=len(texts.sentence_starts) - 1)
            ]
            - words
        )
        inner_length, outer_length = (words_before, words_after) if is_end else (words_after, words_before)
        for region, direction, sentence_length in (
            ("inner", inward, inner_length),
            ("outer", -inward, outer_length),
        ):
            for scale, length in (*_CONTEXT_LENGTHS.items(), ("sentence", sentence_length)):
                means = self._compute_channel_means(
                    positions, (positions + direction * length).clip(lower_bounds, upper_bounds)
                )
                channels = (
                    (PAIRED, SUPPORTED, BIGRAM, VERBATIM)
                    if scale == "close"
                    else (WEIGHT, *_CONTEXT_CHANNELS)
                )
                features |= {f"{region}_{scale}_{CHANNELS[channel]}": means[channel] for channel in channels}
            features[f"{region}_sentence_length"] = np.log1p(
                np.minimum(sentence_length, np.abs(positions - outer_bounds))
                if region == "outer"
                else sentence_length
            )
        features |= {
            f"core_{CHANNELS[channel]}": self.passage_means[channel][passage_ids]
            for channel in (*_CONTEXT_CHANNELS, VERBATIM)
        }

        best_slots = self.max_gain_slots[is_end][passage_ids]
        initial_positions = (windows.end if is_end else windows.start)[passage_ids]
        gain_loss = (
            np.abs(self.cumulative_gain[best_slots + is_end] - self.cumulative_gain[positions])
            / _GAIN_PER_WORD
        )
        far_boundaries = self.get_boundary_words(self.max_gain_slots[not is_end], not is_end)[passage_ids]
        length = (inward * (far_boundaries - words)).clip(1)
        opposite_length = (
            opposite.get_boundary_words(opposite.max_gain_slots[1], True)
            - opposite.get_boundary_words(opposite.max_gain_slots[0], False)
        ).clip(1)
        is_text_boundary = np.zeros(len(texts.entries) + 1, bool)
        is_text_boundary[texts.word_bounds] = True
        token_flags = texts.marks.take(words, mode="clip") * ~is_text_boundary[words]
        overhang, opposite_overhang = self._compute_overhangs(slots, is_end)
        opposite_boundaries = opposite.get_boundary_words(opposite.max_gain_slots[is_end], is_end)
        features |= {
            "at_sentence": texts.starts_sentence[words],
            "at_punctuation": (token_flags & AFTER_PUNCTUATION > 0) | is_text_boundary[words],
            "at_capital": token_flags & CAPITALIZED > 0,
            "at_text_edge": is_text_boundary[words],
            "at_window_edge": (positions == outer_bounds) & ~is_text_boundary[words],
            "other_at_sentence": texts.starts_sentence[opposite_boundaries][passage_ids],
            "run_length": np.log1p(run_lengths[slots].clip(max=60)),
            "loss": np.log1p(gain_loss),
            "from_best": _compute_signed_log(inward * (slots - best_slots)),
            "from_rough": _compute_signed_log(inward * (positions - initial_positions)),
            "length": np.log(length.clip(max=300)),
            "length_ratio": np.log(length / opposite_length[passage_ids]).clip(-1.5, 1.5),
            "overhang": np.log1p(overhang),
            "other_overhang": np.log1p(opposite_overhang),
            "overhang_mismatch": np.log1p(np.abs(overhang - opposite_overhang)),
        }
        return passage_ids, words, features

    def _select_slots(self, is_end: bool, run_lengths: Ints) -> Ints:
        """Return the candidate slots: at punctuation, and at the ends of runs and link sequences."""
        windows, texts = self.windows, self.texts
        slots, counts = self.search_ranges[is_end]
        passage_ids = compute_group_ids(counts)
        words = self.get_boundary_words(slots, is_end)
        best_slots = self.max_gain_slots[is_end]
        distance = np.abs(slots - best_slots[passage_ids])
        is_candidate: Bools = texts.starts_sentence[words] | (run_lengths[slots] > 0) | (distance == 0)
        is_candidate |= (texts.marks.take(words, mode="clip") & AFTER_PUNCTUATION > 0) & (
            distance < _PUNCTUATION_RADIUS
        )
        outer_slots = (slots + (5 if is_end else -4)).clip(
            windows.bounds[passage_ids], windows.bounds[passage_ids + 1]
        )
        is_candidate |= self.is_anchor[slots] & (
            self.anchors_before[slots + is_end] == self.anchors_before[outer_slots]
        )
        # With no sentence boundary nearby, the passage boundary may be between any two words.
        is_near_sentence_start = (
            np.bincount(
                passage_ids[texts.starts_sentence[words] & (distance <= 5)], minlength=len(best_slots)
            )
            > 0
        )
        is_candidate |= ((distance == 2) | (distance == 5)) & ~is_near_sentence_start[passage_ids]
        gain_loss = (
            self.cumulative_gain[best_slots + is_end][passage_ids] - self.cumulative_gain[slots + is_end]
        )
        is_inside = (slots < best_slots[passage_ids]) == is_end
        is_candidate &= (
            ~is_inside
            | (np.abs(gain_loss) < _MAX_GAIN_LOSS)
            | (texts.starts_sentence[words] & (np.abs(gain_loss) < 3 * _MAX_GAIN_LOSS))
        )
        is_candidate |= slots + is_end == (windows.end if is_end else windows.start)[passage_ids]
        return slots[is_candidate]

    def _compute_overhangs(self, slots: Ints, is_end: bool) -> tuple[Ints, Ints]:
        """Return two distances in words for each of `slots`.

        The first is to the nearest anchor inside the passage. The second is from that anchor's aligned word
        to its sentence boundary.
        """
        windows, texts = self.windows, self.texts
        all_anchors = np.concatenate([[-1], np.flatnonzero(self.is_anchor), [len(self.aligned_words)]])
        anchors = all_anchors[self.anchors_before[slots + is_end] + 1 - is_end]
        passage_ids = windows.passage_ids[slots]
        has_anchor = (anchors >= windows.bounds[passage_ids]) & (anchors < windows.bounds[passage_ids + 1])
        aligned_words = self.aligned_words.take(anchors, mode="clip")
        sentence_boundaries = texts.sentence_starts[texts.find_sentence_ids(aligned_words) + is_end] - is_end
        return (
            np.where(has_anchor, np.abs(anchors - slots), 40).clip(max=40),
            (np.abs(aligned_words - sentence_boundaries) * has_anchor).clip(max=40),
        )


def _compute_signed_log(values: Array) -> Floats:
    return np.sign(values) * np.log1p(np.abs(values))
