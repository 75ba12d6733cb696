"""The result types of an explanation."""

from dataclasses import dataclass, field

SUBSTITUTION, REORDERING, INSERTION, DELETION = KINDS = "substitution", "reordering", "insertion", "deletion"

type Span = tuple[int, int, int, int]
"""`start, end, source_start, source_end`: a half-open interval of the suspect, then one of the source."""


@dataclass(frozen=True, slots=True)
class Edit:
    """One edit, with offsets in code points.

    An insertion has an empty source span, and a deletion has an empty suspect span.
    """

    kind: str
    start: int
    end: int
    source_start: int
    source_end: int


@dataclass(frozen=True, slots=True)
class SkippedSentence:
    """A suspect sentence that the filter of the `paper` method rejected."""

    start: int
    end: int
    reason: str


@dataclass(frozen=True)
class Explanation:
    """The edits between two texts, and their side-by-side layout."""

    edits: list[Edit]
    rows: list[Span]
    """The character spans of each row of a side-by-side view."""
    left_out: list[SkippedSentence] = field(default_factory=list)


def sort_edits(edits: list[Edit]) -> list[Edit]:
    """Return `edits` sorted by suspect offsets, then by source offset."""
    return sorted(edits, key=lambda edit: (edit.start, edit.end, edit.source_start))
