"""Reorderings: permutations of identical segments, and paraphrase patterns whose slots they fill."""

from collections.abc import Iterator

import numpy as np

from naql.edits.edit import Span
from naql.edits.paper.patterns import SLOTS, ParaphraseRules, Pattern
from naql.edits.tiling import Tile, find_greedy_tiles
from naql.edits.word_sequence import WordSequence
from naql.text.hashing import hash_strings

_MIN_TILE_LENGTH = 2


def find_reorderings(suspect: WordSequence, source: WordSequence, rules: ParaphraseRules) -> list[Span]:
    """Return the word spans that match a pattern pair of `rules`, preferring the longer on overlap."""
    segments = _find_identical_segments(suspect, source, rules)
    candidates = {
        (start, end, *source_span)
        for pattern, source_pattern in rules.pattern_pairs
        for start in range(len(suspect))
        for end, slots in _iter_pattern_matches(pattern, start, suspect, segments)
        if (source_span := _match_source_pattern(source_pattern, slots, source))
        and any(suspect.weights[first : first + length].any() for first, _, length in slots.values())
    }
    selected: list[Span] = []
    for span in sorted(candidates, key=lambda span: (span[0] - span[1] + span[2] - span[3], span)):
        if all(
            _are_disjoint(span[:2], prior[:2]) and _are_disjoint(span[2:], prior[2:]) for prior in selected
        ):
            selected.append(span)
    return sorted(selected)


def _find_identical_segments(
    suspect: WordSequence, source: WordSequence, rules: ParaphraseRules
) -> dict[int, list[Tile]]:
    """Return the tiles, and every pair of equal words outside the tiles, keyed by suspect start index."""
    keys, source_keys = (
        hash_strings(list(map(rules.strip_ending, sequence.forms))) for sequence in (suspect, source)
    )
    is_equal = keys[:, None] == source_keys
    segments: dict[int, list[Tile]] = {}
    for start, source_start, length in find_greedy_tiles(keys, source_keys, _MIN_TILE_LENGTH):
        segments[start] = [(start, source_start, length)]
        is_equal[start : start + length] = is_equal[:, source_start : source_start + length] = False
    for start, source_start in np.argwhere(is_equal).tolist():
        segments.setdefault(start, []).append((start, source_start, 1))
    return segments


def _iter_pattern_matches(
    pattern: Pattern, start: int, suspect: WordSequence, segments: dict[int, list[Tile]]
) -> Iterator[tuple[int, dict[str, Tile]]]:
    """Yield the end index and slot bindings of each match of `pattern` at the word index `start`."""
    if not pattern:
        yield start, {}
    elif pattern[0] in SLOTS:
        for segment in segments.get(start, ()):
            for end, slots in _iter_pattern_matches(pattern[1:], start + segment[2], suspect, segments):
                yield end, {pattern[0]: segment, **slots}
    elif start < len(suspect) and suspect.forms[start] == pattern[0]:
        yield from _iter_pattern_matches(pattern[1:], start + 1, suspect, segments)


def _match_source_pattern(
    pattern: Pattern, slots: dict[str, Tile], source: WordSequence
) -> tuple[int, int] | None:
    """Return the word range of `source` that matches `pattern` with the bindings `slots`, or None."""
    first_slot_index = next(index for index, word in enumerate(pattern) if word in SLOTS)
    start = cursor = slots[pattern[first_slot_index]][1] - first_slot_index
    for word in pattern:
        if word in SLOTS and slots[word][1] == cursor:
            cursor += slots[word][2]
        elif 0 <= cursor < len(source) and source.forms[cursor] == word:
            cursor += 1
        else:
            return None
    return start, cursor


def _are_disjoint(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return first[1] <= second[0] or second[1] <= first[0]
