"""The parts of one suspect that the rules recognize from its text and formatting alone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from naql.align.match import Match
from naql.exclusions.bibliography import find_bibliographies
from naql.exclusions.citations import CitationIndex
from naql.exclusions.contents import find_contents
from naql.exclusions.declarations import find_declarations
from naql.exclusions.keywords import Keywords
from naql.exclusions.quotations import find_suspect_quotations
from naql.exclusions.rules import BIBLIOGRAPHY, CONTENTS, DECLARATION, QUOTATION
from naql.exclusions.splitting import MIN_QUOTATION_WORDS, ExcludedInterval
from naql.numeric.intervals import Interval, compute_overlap, find_overlapping, merge_intervals
from naql.text.document import Document

_SECTION_FINDERS = {
    DECLARATION: find_declarations,
    CONTENTS: find_contents,
    BIBLIOGRAPHY: find_bibliographies,
}
"""By increasing precedence."""

_MAX_TERM_CHARACTERS = 20
_MIN_QUOTED_FRACTION = 0.8


class SuspectStructure:
    """The quotations, citations and standard sections of one suspect. `keep` names the disabled rules."""

    def __init__(
        self, document: Document, matches: list[Match], keywords: Keywords, keep: frozenset[str]
    ) -> None:
        self._document, self._keywords, self._keep = document, keywords, keep
        self._matched = merge_intervals({(match.start, match.end) for match in matches})
        self._citations = CitationIndex(document, keywords)
        self._sections = {
            reason: merge_intervals(find_sections(document.text, keywords))
            for reason, find_sections in _SECTION_FINDERS.items()
            if reason not in keep
        }

    def find_excluded_sections(self, start: int, end: int) -> Iterator[ExcludedInterval]:
        """Yield the excluded sections that overlap `start:end`, by increasing precedence."""
        for reason, sections in self._sections.items():
            yield from ((*section, reason) for section in find_overlapping(sections, start, end))

    def find_excluded_quotations(self, start: int, end: int) -> list[Interval]:
        """Return the quotations that overlap `start:end`, unless their rule is disabled."""
        return [] if QUOTATION in self._keep else list(find_overlapping(self._quotations, start, end))

    def mark_attributions(self, matches: list[Match]) -> list[Match]:
        """Return `matches` with `cited` and `quoted` set."""

        @cache
        def get_attribution(start: int, end: int, excluded: str | None) -> tuple[bool, bool]:
            is_quoted = excluded == QUOTATION or (
                QUOTATION in self._keep and self._is_mostly_quoted(start, end)
            )
            if is_quoted:
                # The citation follows the closing mark, which may be far from the matched part.
                for quotation in find_overlapping(self._quotations, start, end):
                    start, end = min(start, quotation[0]), max(end, quotation[1])
            # The years and numbers of a reference list are not citations.
            return excluded not in _SECTION_FINDERS and self._citations.is_cited(start, end), is_quoted

        attributions = (get_attribution(match.start, match.end, match.excluded) for match in matches)
        return [
            replace(match, cited=cited, quoted=quoted) if cited or quoted else match
            for match, (cited, quoted) in zip(matches, attributions, strict=True)
        ]

    def _is_mostly_quoted(self, start: int, end: int) -> bool:
        return compute_overlap(self._quotations, start, end) >= _MIN_QUOTED_FRACTION * (end - start)

    @cached_property
    def _quotations(self) -> list[Interval]:
        quotations = find_suspect_quotations(self._document, self._keywords, self._citations, self._matched)
        return [
            (start, end) for start, end in quotations if not _is_quoted_term(self._document.text[start:end])
        ]


def _is_quoted_term(quoted_text: str) -> bool:
    """Return whether `quoted_text` is too short to be a quotation."""
    # The character count is tested too, because some scripts have no spaces.
    return len(quoted_text) < _MAX_TERM_CHARACTERS and len(quoted_text.split()) < MIN_QUOTATION_WORDS
