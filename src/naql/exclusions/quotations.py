"""Finds the intervals of a text that are formatted as quotations."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import regex

from naql.exclusions.citations import CitationIndex
from naql.exclusions.keywords import Keywords
from naql.exclusions.punctuation import LIST_MARKER, MATH_SYMBOL, PARAGRAPH_BREAK, SENTENCE_END, ends_sentence
from naql.exclusions.quotation_marks import pair_quotation_marks
from naql.exclusions.references import score_reference
from naql.numeric.intervals import Interval, compute_overlap, find_overlapping, merge_intervals
from naql.results.coverage import count_non_whitespace
from naql.text.conventions import Conventions, load_conventions
from naql.text.document import HIDDEN_TEXT, Document, IndentedBlock

_MAX_QUOTED_FRACTION = 0.5
_MAX_WRAPPED_LINE_LENGTH = 120
_CONTEXT_CHARACTERS = 1500
_MAX_MARK_DISTANCE = 30
"""A mark within this many characters of a match's edge delimits that match."""

_MIN_BLOCK_WORDS, _MIN_INTRODUCTION_WORDS = 8, 4
_MIN_LETTER_FRACTION = 0.75

_PREFIXED_BLOCK = re.compile(r"(?m)(?:^ {0,3}>.*\n?)+")
_INDENTED_BLOCK = re.compile(r"(?m)(?:^(?: {4}|\t)[^\S\n]*+\S.*\n?)+")
_NON_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_COLON_AT_END = re.compile(r":[-–—۔]?\s*\Z")


def find_suspect_quotations(
    document: Document, keywords: Keywords, citations: CitationIndex, matched: list[Interval]
) -> list[Interval]:
    """Return the sorted, disjoint quotations of `document`. `matched` must be sorted and disjoint.

    Return none if they make up most of the text, because the formatting then does not indicate quoting.
    """
    text, marks = document.text, load_conventions(keywords.pack).quotation_marks
    possessive_endings = keywords.conventions.possessive_endings
    indented = [
        *_find_indented_quotations(text, 0, len(text)),
        *_select_indented_blocks(document, keywords, citations),
    ]
    if _covers_most_text(text, indented):
        indented = []
    hidden = merge_intervals((flag.start, flag.end) for flag in document.flags if flag.kind == HIDDEN_TEXT)
    marked = [
        (start, end)
        for start, end in pair_quotation_marks(text, 0, len(text), marks, possessive_endings)
        if not (find_overlapping(hidden, start, start + 1) or find_overlapping(hidden, end - 1, end))
    ]
    blocks = [*document.block_quotes, *_find_prefixed_blocks(text, 0, len(text)), *indented]
    if _covers_most_text(text, merge_intervals([*marked, *blocks])):
        return []
    deliberate = [interval for interval in marked if not _has_stray_marks(text, interval, citations, matched)]
    return merge_intervals([*deliberate, *blocks])


def find_source_quotations(
    document: Document, start: int, end: int, conventions: Conventions
) -> list[Interval]:
    """Return the quotations of `document` that overlap `start:end`, clipped to it. They may be nested."""
    text, bounds = document.text, (max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS)
    # Block quotes are sorted by start. The last one before the context may extend into it.
    first, last = (bisect_left(document.block_quotes, (bound,)) for bound in bounds)
    quotations = [
        *pair_quotation_marks(text, *bounds, conventions.quotation_marks, conventions.possessive_endings),
        *document.block_quotes[max(first - 1, 0) : last],
        *((block.start, block.end) for block in find_overlapping(document.indented_blocks, start, end)),
        *_find_prefixed_blocks(text, *bounds),
        *_find_indented_quotations(text, *bounds),
    ]
    return [
        (max(quotation_start, start), min(quotation_end, end))
        for quotation_start, quotation_end in quotations
        if quotation_start < end and start < quotation_end
    ]


def _has_stray_marks(
    text: str, quotation: Interval, citations: CitationIndex, matched: list[Interval]
) -> bool:
    """Return whether the marks at the ends of `quotation` are probably unrelated to each other.

    The further apart two marks are, the more evidence they need: an attribution, and matches between them.
    """
    start, end = quotation
    breaks = [paragraph_break.end() for paragraph_break in PARAGRAPH_BREAK.finditer(text, start, end)]
    if not breaks and not any(
        sentence_end.end() < end for sentence_end in SENTENCE_END.finditer(text, start, end)
    ):
        return False
    is_attributed = (
        bool(_COLON_AT_END.search(text, max(start - 20, 0), start))
        or citations.is_cited(start, start + 1)
        or citations.is_cited(end - 4, end)
    )
    if is_attributed and not breaks:
        return False
    if 2 * compute_overlap(matched, start, end) < end - start:
        return True
    if breaks:
        is_reopened = all(text.startswith(text[start], offset) for offset in breaks)
        return not (is_attributed or is_reopened)
    nearby = find_overlapping(matched, start, end)
    return min(nearby[0][0] - start, end - nearby[-1][1]) > _MAX_MARK_DISTANCE


def _select_indented_blocks(
    document: Document, keywords: Keywords, citations: CitationIndex
) -> Iterator[Interval]:
    """Yield the blocks that the file's formatting indents, if they are prose that is presented as quoted.

    Lists, formulas, references, abstracts and answers to questions are indented too.
    """
    text = document.text
    for start, end, is_inset in _merge_adjacent_blocks(text, document.indented_blocks):
        paragraphs = PARAGRAPH_BREAK.split(text[start:end])
        if (
            not _is_prose(text[start:end], _MIN_BLOCK_WORDS)
            or any(map(LIST_MARKER.match, paragraphs))
            or score_reference(text[start:end][:_CONTEXT_CHARACTERS], keywords).is_reference
        ):
            continue
        introduction = PARAGRAPH_BREAK.split(text[max(start - _CONTEXT_CHARACTERS, 0) : start].rstrip())[-1]
        follows_prose = _is_prose(introduction, _MIN_INTRODUCTION_WORDS) and not LIST_MARKER.match(
            introduction
        )
        has_colon = bool(_COLON_AT_END.search(introduction[-4:]))
        is_introduced = has_colon and (follows_prose or citations.is_cited(start, start + 1))
        is_set_off = is_inset and follows_prose and ends_sentence(introduction)
        is_complete = all(map(ends_sentence, paragraphs))
        if citations.is_cited(end - 4, end) or (is_complete and is_set_off) or is_introduced:
            yield start, end


def _merge_adjacent_blocks(text: str, blocks: Sequence[IndentedBlock]) -> list[IndentedBlock]:
    merged: list[IndentedBlock] = []
    for block in blocks:
        if merged and not text[merged[-1].end : block.start].strip():
            merged[-1] = IndentedBlock(merged[-1].start, block.end, merged[-1].is_inset and block.is_inset)
        else:
            merged.append(block)
    return merged


def _is_prose(text: str, min_word_count: int) -> bool:
    has_few_symbols = len(_NON_LETTERS.sub("", text)) >= _MIN_LETTER_FRACTION * count_non_whitespace(text)
    return has_few_symbols and not MATH_SYMBOL.search(text) and len(text.split()) >= min_word_count


def _find_prefixed_blocks(text: str, lower_bound: int, upper_bound: int) -> Iterator[Interval]:
    if text.find(">", lower_bound, upper_bound) >= 0:
        yield from (block.span() for block in _PREFIXED_BLOCK.finditer(text, lower_bound, upper_bound))


def _covers_most_text(text: str, intervals: list[Interval]) -> bool:
    covered_count = sum(count_non_whitespace(text[start:end]) for start, end in intervals)
    return covered_count > 0 and covered_count > _MAX_QUOTED_FRACTION * count_non_whitespace(text)


def _find_indented_quotations(text: str, lower_bound: int, upper_bound: int) -> Iterator[Interval]:
    """Yield the indented blocks that end a paragraph.

    A single long line may be a first-line indent, so it counts only after a colon.
    """
    # The offsets are equal only if both are -1.
    if text.find("\t", lower_bound, upper_bound) == text.find("    ", lower_bound, upper_bound):
        return
    for block in _INDENTED_BLOCK.finditer(text, lower_bound, upper_bound):
        if LIST_MARKER.match(block[0].lstrip()):
            continue
        start, end = block.span()
        lines = block[0].splitlines()
        is_wrapped = len(lines) > 1 and max(map(len, lines)) <= _MAX_WRAPPED_LINE_LENGTH
        before = text[max(start - 20, 0) : start]
        follows_colon = before.rstrip().endswith(":")
        follows_blank_line = before[len(before.rstrip()) :].count("\n") > 1
        ends_paragraph = not text[end : end + 20].partition("\n")[0].strip()
        if (follows_colon or (is_wrapped and follows_blank_line)) and ends_paragraph:
            yield start, end
