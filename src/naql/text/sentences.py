"""Sentence boundary detection: decides which token separators end a sentence."""

import numpy as np

from naql.numeric.arrays import Bools, Ints, compute_group_ids, concatenate_ranges, mark_run_starts
from naql.text.characters import DIGIT, SPACED, UNSPACED_LETTERS, CharacterTable
from naql.text.hashing import combine_hashes
from naql.text.lexicon import Lexicon
from naql.text.pack import ABBREVIATION, CONTINUATION, LAST_ABBREVIATION, STOPWORD
from naql.text.separators import (
    BARE_DOT,
    ELLIPSIS,
    FULL_STOP,
    HYPHEN_WRAP,
    PARAGRAPH,
    QUOTED_STOP,
    SeparatorTable,
)
from naql.text.token_stream import TokenStream

MAX_SENTENCE_WORDS = 160
"""A longer run of words lacks sentence terminators, and is split into chunks."""

_MAX_UNSPACED_SENTENCE_WORDS = 30
"""The same limit for scripts that have neither spaces between words nor sentence terminators."""

_MIN_CHUNK_WORDS = 10
_MAX_ITEM_NUMBER_LENGTH = 5


def find_sentence_ends(
    stream: TokenStream, separators: SeparatorTable, lexicon: Lexicon, characters: CharacterTable
) -> Ints:
    """Return the index of each sentence's last word in `stream`, except for the final sentence."""
    is_last = np.zeros(len(stream.separator_ids), bool)
    is_last[_find_terminator_ends(stream, lexicon, characters)] = True
    is_last[_find_pack_terminator_ends(stream, separators, lexicon)] = True
    is_last[_split_long_sentences(np.flatnonzero(is_last), stream, lexicon, characters)] = True
    return np.flatnonzero(is_last)


def _find_terminator_ends(stream: TokenStream, lexicon: Lexicon, characters: CharacterTable) -> Ints:
    """Return the indices of the words after which a language-independent terminator ends a sentence."""
    codes, (starts, ends, scripts) = stream.codes, stream.words
    before = np.flatnonzero(stream.separator_kinds >= ELLIPSIS)
    after, kinds = before + 1, stream.separator_kinds[before]
    roles, next_roles = lexicon.roles[stream.entries[before]], lexicon.roles[stream.entries[after]]
    next_upper, next_lower = (
        characters.is_upper[codes[starts[after]]],
        characters.is_lower[codes[starts[after]]],
    )
    next_number, is_number = scripts[after] == DIGIT, scripts[before] == DIGIT

    next_acronym = characters.is_upper[codes[starts[after] + 1]]

    # An abbreviation's dot follows it directly, with no space, closing bracket or quote in between.
    is_attached = (codes[ends[before]] > ord(" ")) & ~np.isin(codes[ends[before]], list(b")]\"'"))
    has_dot = (kinds >= BARE_DOT) & (kinds <= FULL_STOP) & is_attached
    is_spaced_script = characters.spacing[scripts[before]] == SPACED
    is_letter = (ends[before] - starts[before] == 1) & ~is_number & is_spaced_script
    is_initial = has_dot & is_letter & (kinds != FULL_STOP)
    is_title = has_dot & (roles & ABBREVIATION > 0)
    may_be_last = has_dot & (roles & LAST_ABBREVIATION > 0) & ~is_initial
    is_abbreviation = is_initial | is_title | may_be_last
    is_adjacent = before[1:] == after[:-1]
    next_abbreviation = _pad_pair_mask(is_adjacent & is_abbreviation[1:], len(before), at_start=False)
    previous_abbreviation = _pad_pair_mask(is_adjacent & is_abbreviation[:-1], len(before), at_start=True)

    # In a cased script, a capital that is not part of a name starts a sentence. In an uncased script, only a
    # chain of abbreviations is known to continue one.
    starts_sentence = (
        next_upper & ~next_abbreviation & ((next_roles | np.where(may_be_last, roles, 0)) & STOPWORD > 0)
    )
    is_isolated = may_be_last & ~(
        next_upper | next_lower | next_number | next_abbreviation | previous_abbreviation
    )
    continues = is_abbreviation & (is_title | ~(starts_sentence | is_isolated))

    continues |= (kinds == ELLIPSIS) & ~next_upper
    continues |= (kinds == QUOTED_STOP) & next_lower
    continues |= (kinds == BARE_DOT) & (next_lower | next_number | next_acronym | is_initial)
    # Where a script's full stop also serves as a dash, it joins a name to its number.
    continues |= (kinds == FULL_STOP) & next_number & is_spaced_script & (roles & STOPWORD == 0)
    continues |= next_roles & CONTINUATION > 0
    # An ordinal, or the number of a list item.
    is_first_word = (before == 0) | _pad_pair_mask(is_adjacent, len(before), at_start=True)
    is_short_number = has_dot & is_number & (ends[before] - starts[before] <= _MAX_ITEM_NUMBER_LENGTH)
    continues |= (
        is_short_number
        & is_first_word
        & ~_pad_pair_mask(is_adjacent & is_abbreviation[:-1], len(before), at_start=True)
    )
    return before[~continues | (kinds == PARAGRAPH)]


def _pad_pair_mask(pair_mask: Bools, length: int, at_start: bool) -> Bools:
    """Convert a mask over adjacent pairs to a mask over `length` elements.

    A pair's value goes to its second element if `at_start` is true, and otherwise to its first.
    """
    return np.concatenate([[False], pair_mask] if at_start else [pair_mask, [False]])[:length]


def _find_pack_terminator_ends(stream: TokenStream, separators: SeparatorTable, lexicon: Lexicon) -> Ints:
    """Return the indices of the words after which a terminator of the word's pack ends a sentence."""
    before = np.flatnonzero((separators.pack_terminators > 0).take(stream.separator_ids))
    separator_ids, pack_ids = stream.separator_ids[before], stream.pack_ids[before]
    terminators, separator_starts = separators.pack_terminators[separator_ids], stream.words.ends[before]
    is_spaced = (
        stream.words.starts[before + 1] - separator_starts
        > separators.closing_lengths[separator_ids] + separators.opening_lengths[separator_ids]
    )
    is_likely = (stream.codes[separator_starts] == terminators) & is_spaced
    is_likely |= lexicon.roles[stream.entries[before]] & STOPWORD > 0
    is_end = np.zeros(len(before), bool)
    for pack_id, pack in enumerate(lexicon.packs):
        for terminator in pack.sentence_ends + pack.weak_sentence_ends:
            is_end |= (
                (pack_ids == pack_id)
                & (terminators == ord(terminator))
                & (is_likely | (terminator in pack.sentence_ends))
            )
    return before[is_end & (lexicon.roles[stream.entries[before + 1]] & CONTINUATION == 0)]


def _split_long_sentences(
    ends: Ints, stream: TokenStream, lexicon: Lexicon, characters: CharacterTable
) -> Ints:
    """Return the word indices at which to split overlong sentences, given the sentence `ends`.

    Punctuation is preferred to spaces. Splits fall at local maxima of a hash of the adjacent words, so every
    copy of a passage is split identically.
    """
    words, word_count = stream.words, len(stream.entries)
    sentence_starts = np.append(0, ends + 1)[:word_count]
    lengths = np.diff(sentence_starts, append=word_count)
    is_unspaced = characters.spacing[words.scripts[sentence_starts]] == UNSPACED_LETTERS
    long_sentences = np.flatnonzero(
        lengths > np.where(is_unspaced, _MAX_UNSPACED_SENTENCE_WORDS, MAX_SENTENCE_WORDS)
    )
    candidate_counts = lengths[long_sentences] - 2 * _MIN_CHUNK_WORDS
    before = concatenate_ranges(sentence_starts[long_sentences] + _MIN_CHUNK_WORDS, candidate_counts)
    if not len(before):
        return before
    rank = (stream.separator_kinds[before] >= HYPHEN_WRAP).astype(np.uint64)
    rank += words.starts[before + 1] > words.ends[before]
    keys = combine_hashes(lexicon.forms[stream.entries[before]], lexicon.forms[stream.entries[before + 1]])
    keys = (keys >> np.uint64(2)) | (rank << np.uint64(62))
    sentence_ids, is_peak = compute_group_ids(candidate_counts), np.ones(len(before), bool)
    for step in range(1, _MIN_CHUNK_WORDS + 1):
        in_other_sentence = sentence_ids[step:] != sentence_ids[:-step]
        is_peak[step:] &= in_other_sentence | (keys[step:] > keys[:-step])
        is_peak[:-step] &= in_other_sentence | (keys[:-step] >= keys[step:])
    # Text that repeats a few words has no local maxima, so also split at a fixed interval.
    indices = np.arange(len(before))
    peak_distances = indices - np.maximum.accumulate(
        np.where(is_peak | mark_run_starts(sentence_ids), indices, 0)
    )
    return before[is_peak | (peak_distances % (MAX_SENTENCE_WORDS // 2) == MAX_SENTENCE_WORDS // 2 - 1)]
