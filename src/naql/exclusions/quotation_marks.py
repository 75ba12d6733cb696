"""Pairs opening and closing quotation marks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from naql.exclusions.punctuation import PARAGRAPH_BREAK, SENTENCE_END
from naql.numeric.intervals import Interval
from naql.text.conventions import QuotationMarks
from naql.text.pack import APOSTROPHES

_MAX_QUOTATION_CHARACTERS = 6000
"""Quotation marks further apart than this are not paired."""

_PARAGRAPH_END = re.compile(r"\W{0,3}(?:[(\[][^\n]{0,80})?(?:\n|\Z)")
_INCH_MARK = re.compile(r"""(?<=\d)(?<!\d{3})["”](?= ?[^\W\d])""")
_NEXT_WORD = re.compile(r"[^\S\n]*\n?[^\S\n]*[^\W\d]")


class _CompiledMarks(NamedTuple):
    pattern: re.Pattern[str]
    """Matches any opening or closing quotation mark."""
    openings_by_closing: dict[str, list[str]]
    openings: set[str]


def has_quotation_marks(passage: str, marks: QuotationMarks) -> bool:
    """Return whether `passage` contains any of the `marks` other than an apostrophe."""
    return any(mark not in APOSTROPHES for mark in _compile_marks(marks).pattern.findall(passage))


def pair_quotation_marks(
    text: str, lower_bound: int, upper_bound: int, marks: QuotationMarks, possessive_endings: tuple[str, ...]
) -> Iterator[Interval]:
    """Yield the interval from each opening quotation mark to the end of its closing mark.

    An apostrophe after one of the `possessive_endings` closes a quotation unless a later one does, so several
    intervals may have the same start.
    """
    pattern, openings_by_closing, openings = _compile_marks(marks)
    open_offsets: dict[str, list[int]] = defaultdict(list)
    possessive: Interval | None = None
    for occurrence in pattern.finditer(text, lower_bound, upper_bound):
        mark, (start, end) = occurrence[0], occurrence.span()
        before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        is_apostrophe = mark in APOSTROPHES
        if is_apostrophe and _is_word_character(before) and _is_word_character(after):
            continue
        # A mark that can both open and close is disambiguated by its adjacent characters.
        in_opening_position = (before.isspace() or before in "([") and not after.isspace()
        in_closing_position = not before.isspace() and not _is_word_character(after)
        if (
            possessive
            and is_apostrophe
            and mark in openings
            and in_opening_position
            and not after.isdecimal()
        ):
            possessive = None
        may_be_possessive = (
            is_apostrophe and text.endswith(possessive_endings, 0, start) and _NEXT_WORD.match(text, end)
        )
        if possessive and is_apostrophe and in_closing_position and mark in openings_by_closing:
            opening_offset, previous_end = possessive
            is_valid = _is_valid_pair(text, opening_offset, start, is_apostrophe)
            if is_valid and not (may_be_possessive and SENTENCE_END.search(text, previous_end, start)):
                yield opening_offset, end
            possessive = (opening_offset, previous_end) if is_valid and may_be_possessive else None
            continue
        stacks = [
            open_offsets[opening] for opening in openings_by_closing.get(mark, ()) if open_offsets[opening]
        ]
        if stacks and not ((mark in openings or is_apostrophe) and in_opening_position):
            stack = max(stacks, key=lambda offsets: offsets[-1])
            if _INCH_MARK.match(text, start) and SENTENCE_END.search(
                text, max(stack[-1], start - _MAX_QUOTATION_CHARACTERS), start
            ):
                continue
            opening_offset = stack.pop()
            if _is_valid_pair(text, opening_offset, start, is_apostrophe):
                while stack and _continues_quotation(text, stack[-1], opening_offset, end):
                    opening_offset = stack.pop()
                yield opening_offset, end
                if may_be_possessive:
                    possessive = opening_offset, end
                continue
            stack.clear()
        if is_apostrophe and mark in openings_by_closing and (not in_opening_position or after.isdecimal()):
            continue
        if mark in openings and not (mark in openings_by_closing and in_closing_position):
            open_offsets[mark].append(start)


def _is_valid_pair(text: str, opening_offset: int, closing_offset: int, is_apostrophe: bool) -> bool:
    """Return whether the mark at `closing_offset` closes the one at `opening_offset`."""
    if closing_offset - opening_offset > _MAX_QUOTATION_CHARACTERS:
        return False
    if not PARAGRAPH_BREAK.search(text, opening_offset, closing_offset):
        return True
    # In a later paragraph, the mark may be an apostrophe, an inch symbol or another unpaired mark.
    before = text[closing_offset - 1]
    return not (is_apostrophe or before.isdecimal() or before.isspace())


def _continues_quotation(text: str, previous_offset: int, opening_offset: int, end: int) -> bool:
    """Return whether the quotation `opening_offset:end` continues the one opened at `previous_offset`.

    A multi-paragraph quotation has an opening mark in each paragraph, and a closing mark only in the last.
    """
    return (
        opening_offset - previous_offset <= _MAX_QUOTATION_CHARACTERS
        and text[opening_offset - 1] == "\n"
        and not PARAGRAPH_BREAK.search(text[previous_offset:opening_offset].rstrip())
        and bool(_PARAGRAPH_END.match(text, end))
    )


def _is_word_character(character: str) -> bool:
    return character.isalnum() or (character > "\x7f" and f"a{character}".isidentifier())


@cache
def _compile_marks(marks: QuotationMarks) -> _CompiledMarks:
    openings_by_closing = defaultdict(list)
    for opening, closing in marks:
        openings_by_closing[closing].append(opening)
    longest_first = sorted({mark for pair in marks for mark in pair}, key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)))
    return _CompiledMarks(pattern, dict(openings_by_closing), {opening for opening, _ in marks})
