"""The result type of alignment."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, slots=True)
class Match:
    """A suspect passage and the source passage that it reuses. Offsets count code points, end exclusive."""

    start: int
    end: int
    source_start: int
    source_end: int
    kind: str
    score: float
    """The probability that the passage is reused."""
    source: str = ""
    excluded: str | None = None
    page: int | None = None
    source_page: int | None = None
    cited: bool = False
    """Whether a citation stands in or right after the suspect passage. It does not exclude the match."""
    quoted: bool = False
    """Whether the suspect passage is formatted as the writer's own quotation, excluded or not."""

    def swap_sides(self) -> Self:
        """Return a copy with the suspect and source offsets exchanged."""
        return replace(
            self, start=self.source_start, end=self.source_end, source_start=self.start, source_end=self.end
        )
