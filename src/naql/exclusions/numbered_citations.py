"""Finds the citations that are numbers: keys of a reference list, and footnote marks typed as text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

import regex

from naql.exclusions.keywords import Keywords, split_words
from naql.exclusions.named_citations import find_named_citations, has_citation_word
from naql.exclusions.punctuation import CLAUSE_END, MATH_SYMBOL, ends_sentence
from naql.exclusions.references import URL, score_reference
from naql.numeric.intervals import Interval

_MIN_NOTE_EVIDENCE = 1.5
_MAX_NOTE_CANDIDATES = 3
"""Headings and list items start with a number too, so the first such line may not be the note."""

_CONTEXT_CHARACTERS = 60

_NUMBERS = r"[1-9]\d{0,2}(?: ?(?:[,،;‐-―-]|\p{Lo}) ?\n?[1-9]\d{0,2})*"
_LIST_KEY = regex.compile(
    rf"\[(?:\^?{_NUMBERS}|\p{{Lu}}\p{{L}}{{1,5}}\+?\d\d\p{{Ll}}?)(?:, \p{{Lu}}[^\[\]]{{1,30}})?\]"
)
_PARENTHESIZED = regex.compile(rf"\(({_NUMBERS})\)")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUPERSCRIPT_VALUES = str.maketrans(_SUPERSCRIPTS, "0123456789")
_NUMBER = re.compile(
    rf"(?<![\s\d{_SUPERSCRIPTS}])(?:[{_SUPERSCRIPTS}]{{1,3}}|[1-9]\d{{0,2}})(?=[.,;،۔]?(?:\s|$))"
)
# Each of these matches the end of the text that precedes a mark.
_WORD_END = regex.compile(r"(?r)(?<![\p{L}\p{M}])\p{Lu}?[\p{Ll}\p{Lo}\p{M}\p{Cf}]{3,}")
_PUNCTUATION_END = regex.compile(r"(?r)(?:[\p{L}\p{M}]{2}|\)|\d{4})([\p{Terminal_Punctuation}\"“”«»‘’]{1,4})")
_QUOTATION_MARK = re.compile('["“”«»]|‘‘|’’')
_CODE_SYMBOL = regex.compile(r"[\p{Sm}*·{}]")
_NOTE_LINE = re.compile(rf"(?m)^[^\S\n]*+\(?([\d{_SUPERSCRIPTS}]{{1,3}}+)[^\w\n]{{0,3}}+([^\W\d].*)")
_TRAILING_PAGE = regex.compile(r"(?r)\p{L}\W?[,،:] ?\d{1,4}(?:[‐-―-]\d{1,4})?\W?$")


def find_numbered_citations(text: str, keywords: Keywords) -> Iterator[Interval]:
    """Yield the numbers in `text` that cite a source. `text` is a result of `fold_digits`."""
    notes = _TypedNotes(text, keywords)
    yield from _find_list_keys(text)
    yield from _find_parenthesized_numbers(text, keywords, notes)
    yield from _find_attached_numbers(text, notes)
    for sign in map(re.escape, filter(None, keywords.conventions.footnote_signs)):
        yield from (mark.span() for mark in re.finditer(rf"\d ?{sign}|{sign} ?\d{{1,3}}", text))


def is_citing_note(note: str, keywords: Keywords) -> bool:
    """Return whether the footnote `note` names a source. Many notes explain or translate a term."""
    if has_citation_word(note, keywords) or any(find_named_citations(note, keywords)):
        return True
    score = score_reference(note, keywords)
    evidence = score.evidence + bool(_TRAILING_PAGE.match(note.rstrip()))
    return evidence - score.prose_word_count / 2 >= _MIN_NOTE_EVIDENCE and not MATH_SYMBOL.search(
        URL.sub("", note)
    )


class _TypedNotes:
    """The lines of a text that start with a number, as candidates for its footnotes and endnotes."""

    def __init__(self, text: str, keywords: Keywords) -> None:
        self._text = text
        self._is_citing = cache(lambda note: is_citing_note(note, keywords))

    def resolve_mark(self, number: str, offset: int) -> bool | None:
        """Return whether the note `number` after `offset` cites a source; None if it is missing."""
        notes = self._notes_by_number.get(number.translate(_SUPERSCRIPT_VALUES), [])
        first = bisect_left(notes, (offset,))
        candidates = notes[first : first + _MAX_NOTE_CANDIDATES]
        return any(self._is_citing(note) for _, note in candidates) if candidates else None

    @cached_property
    def _notes_by_number(self) -> dict[str, list[tuple[int, str]]]:
        notes = defaultdict(list)
        for line in _NOTE_LINE.finditer(self._text):
            # A line that continues a sentence may start with a number too.
            if (not line[2][0].islower() or URL.match(line[2])) and not _CODE_SYMBOL.search(line[2][:20]):
                notes[line[1].translate(_SUPERSCRIPT_VALUES)].append((line.start(), line[2][:300]))
        return notes


def _find_list_keys(text: str) -> Iterator[Interval]:
    """Yield the keys in square brackets, except subscripts and the labels of the reference list itself."""
    for key in _LIST_KEY.finditer(text):
        before = _get_text_before(text, key.start())
        is_subscript = before[-1:].isalpha() and not _WORD_END.match(before) and not before[-2:].isupper()
        if not is_subscript and not _is_item_label(text, key.span()):
            yield key.span()


def _find_parenthesized_numbers(text: str, keywords: Keywords, notes: _TypedNotes) -> Iterator[Interval]:
    """Yield the numbers in parentheses, except those of equations and of the items of an enumeration."""
    marks = [(mark, _get_text_before(text, mark.start())) for mark in _PARENTHESIZED.finditer(text)]
    if any(MATH_SYMBOL.search(before) and text.startswith("\n", mark.end()) for mark, before in marks):
        return
    for mark, before in marks:
        is_clause_end = bool(CLAUSE_END.match(text, mark.end()))
        if _is_item_label(text, mark.span()):
            continue
        if punctuation := _PUNCTUATION_END.match(before.rstrip()):
            closes_sentence = ends_sentence(before.rstrip()) and (
                is_clause_end or not before[-1].isspace() or notes.resolve_mark(mark[1], mark.end())
            )
            if closes_sentence or _QUOTATION_MARK.search(punctuation[1]):
                yield mark.span()
        elif is_clause_end and _WORD_END.match(before.rstrip()):
            is_label = not keywords.non_author_words.isdisjoint(
                keywords.normalize_words(split_words(before)[-1:])
            )
            if not is_label and notes.resolve_mark(mark[1], mark.end()) is not False:
                yield mark.span()


def _find_attached_numbers(text: str, notes: _TypedNotes) -> Iterator[Interval]:
    """Yield the footnote marks that are superscripts, or digits attached to a word or its punctuation."""
    for mark in _NUMBER.finditer(text):
        before = _get_text_before(text, mark.start())
        punctuation = _PUNCTUATION_END.match(before)
        if (punctuation or _WORD_END.match(before)) and not _CODE_SYMBOL.search(before[-20:]):
            is_citation = notes.resolve_mark(mark[0], mark.end())
            if is_citation is None:
                is_citation = mark[0][0] in _SUPERSCRIPTS or bool(
                    punctuation and _QUOTATION_MARK.search(punctuation[1])
                )
            if is_citation:
                yield mark.span()


def _is_item_label(text: str, span: Interval) -> bool:
    """Return whether the number at `span` starts a line after a complete sentence or paragraph."""
    before = _get_text_before(text, span[0])
    previous_text = before.rstrip()
    newline_count = before.count("\n", len(previous_text))
    starts_item = not previous_text or newline_count > 1 or (newline_count and ends_sentence(previous_text))
    return bool(starts_item) and not CLAUSE_END.match(text, span[1])


def _get_text_before(text: str, offset: int) -> str:
    return text[max(offset - _CONTEXT_CHARACTERS, 0) : offset]
