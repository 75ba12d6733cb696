"""The user's options for reporting only some matches."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from naql.align.match import Match
from naql.align.spans import KINDS
from naql.errors import UsageError, make_unknown_name_error
from naql.readers.arguments import to_list


@dataclass(frozen=True)
class MatchFilter:
    kinds: tuple[str, ...] = KINDS
    min_score: float = 0

    @classmethod
    def from_options(cls, kinds: str | Iterable[str] | None, min_score: float | None) -> Self:
        """Build the filter from the keyword arguments of `naql.check`. Empty `kinds` selects all."""
        selected_kinds = to_list(kinds) or KINDS
        for kind in selected_kinds:
            if kind not in KINDS:
                raise make_unknown_name_error("kind", kind, KINDS)
        if min_score is not None and not (isinstance(min_score, int | float) and 0 <= min_score <= 1):
            raise UsageError(f"min_score must be a number from 0 to 1, not {min_score!r}")
        return cls(tuple(kind for kind in KINDS if kind in selected_kinds), min_score or 0)

    def select_matches(self, matches_by_suspect: Mapping[int, list[Match]]) -> dict[int, list[Match]]:
        """Return the matches that pass the filter, under the same keys."""
        return {
            suspect_id: [
                match for match in matches if match.kind in self.kinds and match.score >= self.min_score
            ]
            for suspect_id, matches in matches_by_suspect.items()
        }

    def build_signature_parts(self) -> list[str]:
        """Return one signature component for each difference from the default."""
        parts = [] if self.kinds == KINDS else [f"kinds:{','.join(self.kinds)}"]
        return [*parts, f"min-score:{self.min_score:g}"] if self.min_score else parts
