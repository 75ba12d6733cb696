"""Decides whether a passage is cited, from the positions of a document's citations."""

import re
from bisect import bisect_right
from functools import cached_property

from naql.exclusions.keywords import Keywords
from naql.exclusions.named_citations import find_named_citations
from naql.exclusions.numbered_citations import find_numbered_citations, is_citing_note
from naql.exclusions.punctuation import PARAGRAPH_BREAK, SENTENCE_END, ends_sentence
from naql.exclusions.references import fold_digits
from naql.numeric.intervals import Interval, merge_intervals
from naql.text.document import Document

_MAX_DISTANCE = 160
"""A citation in the same sentence as a passage applies to it within this many characters."""

_ONLY_PUNCTUATION = re.compile(r"[\W_]*")


class CitationIndex:
    """The citations of one document, found on first use."""

    def __init__(self, document: Document, keywords: Keywords) -> None:
        self._document, self._keywords = document, keywords

    def is_cited(self, start: int, end: int) -> bool:
        """Return whether a citation stands in the passage `start:end`, right after it, or introduces it."""
        index = bisect_right(self._intervals, start, key=lambda interval: interval[1])
        if index < len(self._intervals) and self._is_in_or_after(self._intervals[index][0], start, end):
            return True
        return index > 0 and self._is_introduction(self._intervals[index - 1], start)

    def _is_in_or_after(self, citation_start: int, start: int, end: int) -> bool:
        text = self._document.text
        return (
            citation_start - end <= _MAX_DISTANCE
            and (
                bool(_ONLY_PUNCTUATION.fullmatch(text[end:citation_start]))
                # The passage may include its full stop and closing marks.
                or not _has_sentence_break(text[max(end - 4, start) : citation_start])
            )
        )

    def _is_introduction(self, citation: Interval, passage_start: int) -> bool:
        """Return whether `citation` is in the clause that introduces the passage at `passage_start`."""
        text, (start, end) = self._document.text, citation
        if passage_start - end > _MAX_DISTANCE:
            return False
        gap = text[end:passage_start]
        introduction, colon, rest = gap.rpartition(":")
        if colon and _ONLY_PUNCTUATION.fullmatch(rest):
            return not _has_sentence_break(introduction)
        follows_sentence = ends_sentence(text[max(start - 8, 0) : start].rstrip())
        closes_sentence = follows_sentence and not gap.lstrip(", ")[:1].islower()
        return not closes_sentence and not _has_sentence_break(gap)

    @cached_property
    def _intervals(self) -> list[Interval]:
        text, keywords = fold_digits(self._document.text), self._keywords
        anchors = [
            (offset, offset)
            for offset, note in self._document.note_anchors
            if note is None or is_citing_note(fold_digits(note), keywords)
        ]
        return merge_intervals(
            [*anchors, *find_named_citations(text, keywords), *find_numbered_citations(text, keywords)]
        )


def _has_sentence_break(text: str) -> bool:
    return bool(SENTENCE_END.search(text) or PARAGRAPH_BREAK.search(text))
