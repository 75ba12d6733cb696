"""Classifies token separators: spaces, punctuation, sentence terminators and line-end hyphens."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import regex

from naql.numeric.arrays import Array, Ints, compute_prefix_sums, concatenate_ranges
from naql.text.hashing import HashInterner, hash_spans
from naql.text.pack import LanguagePack
from naql.text.words import Words

# Kinds from HYPHEN_WRAP up contain punctuation; from ELLIPSIS up they may end a sentence in any language.
(
    SPACE,
    SOFT_WRAP,
    HYPHEN_WRAP,
    PUNCTUATION,
    ELLIPSIS,
    BARE_DOT,
    DOT,
    FULL_STOP,
    QUOTED_STOP,
    STOP,
    PARAGRAPH,
) = range(11)

_LINE_END = r"(?:\r\n|[\n\r\x85\u2028])"
_WRAP = regex.compile(rf"([-‐\xad])[ \t]*{_LINE_END}[ \t]*")
_BLANK_LINE = regex.compile(rf"(?>{_LINE_END})[^\S\r\n]*+{_LINE_END}|\u2029")
_TERMINATOR = regex.compile(r"(?r)[\p{Sentence_Terminal}…]")
_INVISIBLE = regex.compile(r"[\s\p{Cf}]*")
_CLOSER = regex.compile(r"""\s?[\p{Pe}\p{Pf}]|["'\p{Pi}]""")
_SPACED_CLOSERS = regex.compile(r"(?:\s*+[\p{Pe}\p{Pf}](?=[\s\p{P}]))*+")
_CONTINUED = regex.compile(r"\s?[\p{Terminal_Punctuation}--\p{Sentence_Terminal}]", regex.V1)
_SPACE = regex.compile(r"\s")
_TO_OPENER = regex.compile(r"[^\p{Ps}\p{Pi}]*+")


class SeparatorTable:
    """Classifies each distinct separator once and stores the results in columns. Id 0 is a single space."""

    def __init__(self, packs: Iterable[LanguagePack]) -> None:
        self._terminator_set = {
            terminator for pack in packs for terminator in pack.sentence_ends + pack.weak_sentence_ends
        }
        self._interner = HashInterner()
        self._properties = np.zeros((1, 4), np.int32)
        self.kinds = np.zeros(1, np.uint8)
        self.closing_lengths = np.zeros(1, np.int32)
        """The number of the separator's characters that belong to the preceding sentence."""
        self.opening_lengths = np.zeros(1, np.int32)
        """The number of its characters that belong to the following sentence."""
        self.pack_terminators = np.zeros(1, np.int32)
        """The code point of a sentence terminator that some pack declares, or 0."""

    def intern_separators(self, text: str, codes: Array, words: Words) -> Ints:
        """Return the id of the separator after each of `words` except the last."""
        starts, ends = words.ends[:-1], words.starts[1:]
        separator_ids = np.zeros(len(starts), np.int64)
        lengths = ends - starts
        nontrivial = np.flatnonzero((lengths > 1) | (codes.take(starts) != ord(" ")))
        starts, lengths = starts[nontrivial], lengths[nontrivial]

        def add_separators(new_rows: Ints) -> None:
            spans = zip(starts[new_rows].tolist(), lengths[new_rows].tolist(), strict=True)
            rows = np.array(
                [self._classify_separator(text[start : start + length]) for start, length in spans], np.int32
            )
            self._properties = np.concatenate([self._properties, rows])
            kinds, self.closing_lengths, self.opening_lengths, self.pack_terminators = (
                self._properties.T.copy()
            )
            self.kinds = kinds.astype(np.uint8)

        bounds = compute_prefix_sums(lengths)
        hashes = hash_spans(codes.take(concatenate_ranges(starts, lengths)), bounds[:-1], bounds[1:])
        separator_ids[nontrivial] = self._interner.intern_hashes(hashes, add_separators) + 1
        return separator_ids

    def _classify_separator(self, separator: str) -> tuple[int, int, int, int]:
        """Return the kind, closing length, opening length and pack terminator of `separator`."""
        pack_terminator = max(
            map(ord, self._terminator_set.intersection(separator.replace("..", "…"))), default=0
        )
        if wrap := _WRAP.fullmatch(separator):
            return SOFT_WRAP if wrap[1] == "\xad" else HYPHEN_WRAP, 1, 0, pack_terminator
        terminator, blank_line = _TERMINATOR.search(separator), _BLANK_LINE.search(separator)
        terminator_end = (
            terminator.end()
            if terminator
            else separator.rfind(chr(pack_terminator)) + 1
            if pack_terminator
            else 0
        )
        space = blank_line or _SPACE.search(
            separator, _find_match_end(_SPACED_CLOSERS, separator, terminator_end)
        )
        boundary = space.start() if space else _find_match_end(_TO_OPENER, separator, terminator_end)
        if blank_line:
            kind = PARAGRAPH
        elif (
            not terminator
            or _CONTINUED.search(separator, terminator_end, boundary)
            or _CONTINUED.match(separator, boundary)
        ):
            kind = SPACE if _INVISIBLE.fullmatch(separator) else PUNCTUATION
        else:
            kind = _classify_terminator(separator, terminator_end, bool(space))
        return kind, len(separator[:boundary].rstrip()), len(separator[boundary:].lstrip()), pack_terminator


def _classify_terminator(separator: str, terminator_end: int, is_spaced: bool) -> int:
    terminator = separator[terminator_end - 1]
    if terminator == "…" or "".join(separator[:terminator_end].split()).endswith(".."):
        return ELLIPSIS
    if terminator in ".．" and not (_CLOSER.match(separator, terminator_end) and is_spaced):
        return DOT if is_spaced else BARE_DOT
    if _CLOSER.match(separator, terminator_end):
        return QUOTED_STOP
    return FULL_STOP if "FULL STOP" in unicodedata.name(terminator, "") else STOP


def _find_match_end(pattern: regex.Pattern[str], separator: str, start: int) -> int:
    match = pattern.match(separator, start)
    return match.end() if match else start
