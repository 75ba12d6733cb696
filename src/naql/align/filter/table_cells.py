"""Locates tables of numbers or of a few repeated values, and estimates how predictable each cell is."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from naql.align.texts import Texts
from naql.numeric.arrays import (
    Array,
    Bools,
    Floats,
    Hashes,
    Ints,
    compute_prefix_sums,
    compute_run_bounds,
    mark_run_starts,
)
from naql.numeric.join import salt_hashes
from naql.text.analysis import NUMERIC, Analysis
from naql.text.hashing import combine_hashes, to_code_points

_MAX_REPEAT_DISTANCE = 12
_WINDOW_WORDS, _MIN_GATE_CELLS, _MIN_WINDOW_CELLS = 32, 22, 29
_MIN_ROWS, _MAX_LABEL_WORDS, _MIN_VALUE_COUNT = 4, 8, 3
_MAX_COLUMN_PERIOD = 64
_DELIMITERS = "\t|"


class Table(NamedTuple):
    """A word range of one text."""

    start: int
    end: int
    line_ids: Ints
    """The line of each word in the range."""


def may_have_tables(texts: Texts) -> Bools:
    """Return, for each of `texts`, False if `find_tables` is not worth calling."""
    keys, bounds = texts.terms.astype(np.uint16), texts.word_bounds
    is_cell = texts.marks & NUMERIC > 0
    for distance in range(1, _MAX_REPEAT_DISTANCE + 1):
        is_cell[distance:] |= keys[distance:] == keys[:-distance]
    # The first words of a text were compared with the previous text, which must not affect the result.
    head_words = (bounds[:-1, None] + np.arange(_MAX_REPEAT_DISTANCE)).ravel()
    is_cell[head_words[head_words < len(keys)]] = True
    counts = np.append(is_cell, np.ones(_WINDOW_WORDS, bool)).view(np.uint8)
    for exponent in range(_WINDOW_WORDS.bit_length() - 1):
        counts = counts[1 << exponent :] + counts[: -(1 << exponent)]
    window_starts = np.flatnonzero(counts >= _MIN_GATE_CELLS)
    has_dense_window = window_starts.searchsorted(
        bounds[:-1] + _MAX_REPEAT_DISTANCE
    ) < window_starts.searchsorted(bounds[1:] - _WINDOW_WORDS, "right")
    is_short = np.diff(bounds) < _MAX_REPEAT_DISTANCE + _WINDOW_WORDS
    has_delimiter = [_has_delimited_lines(analysis.text) for analysis in texts.analyses]
    return has_dense_window | is_short | np.array(has_delimiter)


def _has_delimited_lines(text: str) -> bool:
    """Return whether `text` has enough lines with an inner delimiter for a table."""
    return any(
        delimiter in text and sum(delimiter in line.strip() for line in text.split("\n")) >= _MIN_ROWS
        for delimiter in _DELIMITERS
    )


def find_tables(analysis: Analysis) -> list[Table]:
    """Return the tables in `analysis`, with their row labels and headers."""
    terms, word_starts = analysis.terms, analysis.words[:, 0]
    if len(terms) < _MIN_ROWS:
        return []
    is_cell = analysis.marks & NUMERIC > 0
    for distance in range(1, _MAX_REPEAT_DISTANCE + 1):
        is_repeat = terms[distance:] == terms[:-distance]
        is_cell[distance:] |= is_repeat
        is_cell[:-distance] |= is_repeat
    characters = to_code_points(analysis.text)
    line_ids = np.flatnonzero(characters == ord("\n")).searchsorted(word_starts)
    bounds = compute_run_bounds(mark_run_starts(line_ids))
    lengths, last_words = np.diff(bounds), bounds[1:] - 1
    delimiters = np.flatnonzero(np.isin(characters, to_code_points(_DELIMITERS)))
    is_delimited = delimiters.searchsorted(word_starts[bounds[:-1]]) < delimiters.searchsorted(
        word_starts[last_words]
    )
    is_cell[last_words[is_delimited]] |= (
        _count_occurrences(terms[last_words[is_delimited]]) >= _MIN_VALUE_COUNT
    )
    label_counts = np.diff(compute_prefix_sums(~is_cell)[bounds])
    is_row = (
        np.where(is_delimited, label_counts <= _MAX_LABEL_WORDS, 3 * label_counts <= lengths)
        & is_cell[last_words]
    )
    is_row[1:-1] |= is_row[:-2] & is_row[2:] & is_delimited[1:-1]

    is_table = np.zeros(len(terms), bool)
    for first, last in _find_true_ranges(is_row):
        if last - first >= _MIN_ROWS:
            # The header, and rows whose values are too rare to look like cells, are delimited too.
            first -= bool(first and is_delimited[first - 1])
            last += bool(last < len(lengths) and is_delimited[last])
            is_table[bounds[first] : bounds[last]] = True
    # A table may have lost its line breaks.
    sums = compute_prefix_sums(is_cell)
    for first, last in _find_true_ranges(sums[_WINDOW_WORDS:] - sums[:-_WINDOW_WORDS] >= _MIN_WINDOW_CELLS):
        cells = first + np.flatnonzero(is_cell[first : last + _WINDOW_WORDS - 1])
        if not is_table[cells].any():
            is_table[cells[0] : cells[-1] + 1] = True
    return [
        Table(start, end, line_ids[start:end])
        for start, end in _find_true_ranges(is_table)
        if not _is_prose(analysis, characters, start, end)
    ]


def _is_prose(analysis: Analysis, characters: Array, start: int, end: int) -> bool:
    """Return whether the word range `[start, end)` is mostly punctuated sentences, such as a refrain."""
    first, last = analysis.sentence_starts.searchsorted([start, end], "right") - 1
    bounds = analysis.sentence_starts[first : last + 1]
    is_punctuated = analysis.sentences[first:last, 1] > analysis.words[bounds[1:] - 1, 1]
    is_punctuated &= characters[analysis.sentences[first:last, 1] - 1] != ord("|")
    is_punctuated &= np.diff(bounds) <= _WINDOW_WORDS
    return (
        bool(2 * np.diff(bounds.clip(start))[is_punctuated].sum() > end - start)
        and not np.isin(
            characters[analysis.words[start, 0] : analysis.words[end - 1, 0]], to_code_points(_DELIMITERS)
        ).any()
    )


def estimate_match_probabilities(analysis: Analysis, table: Table) -> Floats:
    """Return, for each word of `table`, the probability that an independent table of its layout has it too.

    That is the best of several predictions from the rest of `table`. It is 1 for labels and index columns.
    """
    entries = analysis.entries[table.start : table.end]
    terms, is_numeric = analysis.lexicon.terms[entries], analysis.marks[table.start : table.end] & NUMERIC > 0
    counts = _count_occurrences(terms)
    is_label = ~is_numeric & (counts < _MIN_VALUE_COUNT)
    probabilities = np.where(is_label, 1, counts / max(int(np.count_nonzero(~is_label)), 1))
    bounds = compute_run_bounds(mark_run_starts(table.line_ids))
    lengths, indices = np.diff(bounds), np.arange(len(terms))
    # Labels vary in word count, so columns are counted from both ends of the line.
    column_ids = [indices - bounds[:-1].repeat(lengths), bounds[1:].repeat(lengths) - indices]
    previous = np.roll(terms, 1)
    for context in (previous, combine_hashes(previous, np.roll(terms, 2)), *column_ids):
        keys = salt_hashes(np.unique(context, return_inverse=True)[1], terms)
        probabilities = np.maximum(
            probabilities, (_count_occurrences(keys) - 1) / (_count_occurrences(context) + 1)
        )
    for ids in column_ids if len(lengths) >= _MIN_ROWS else ():
        order = np.argsort(ids, kind="stable")
        for first, last in pairwise(compute_run_bounds(mark_run_starts(ids[order]))):
            cells = order[first:last]
            cells = cells[~is_label[cells]]
            if len(cells) >= _MIN_ROWS and (
                _is_periodic(terms[cells]) or _is_progression(analysis, entries[cells])
            ):
                probabilities[cells] = 1
    return probabilities


def _is_periodic(terms: Hashes) -> bool:
    """Return whether a column's `terms` repeat or form blocks, as the inputs of a truth table do."""
    is_start = mark_run_starts(terms)
    block_lengths = np.diff(compute_run_bounds(is_start))
    periods = np.flatnonzero(terms[1 : min(len(terms) // 2, _MAX_COLUMN_PERIOD) + 1] == terms[0]) + 1
    return bool(block_lengths.min() == block_lengths.max() > 1) or any(
        np.array_equal(terms[period:], terms[:-period]) for period in periods
    )


def _is_progression(analysis: Analysis, entries: Ints) -> bool:
    """Return whether a column's `entries` are numbers with a constant step, such as row numbers or years."""
    try:
        values = np.array([float(analysis.lexicon.normalized[entry]) for entry in entries.tolist()])
    except ValueError:
        return False
    return bool(np.isfinite(values).all() and np.allclose(np.diff(values), values[1] - values[0]))


def _count_occurrences(values: Array) -> Ints:
    """Return how often each of `values` occurs in `values`."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]


def _find_true_ranges(mask: Bools) -> list[list[int]]:
    """Return `[start, end]` for each run of True in `mask`."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()
