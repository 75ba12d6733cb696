"""Classifies matches by how the writer credits the source: as a quotation, by a citation, or not at all."""

from collections.abc import Sequence

from naql.align.match import Match
from naql.numeric.intervals import Interval
from naql.results.coverage import count_characters_by_group, count_non_whitespace

QUOTED_AND_CITED, QUOTED_ONLY, CITED_ONLY, UNATTRIBUTED = "quoted_cited", "quoted", "cited", "unattributed"
ATTRIBUTION_LABELS = {
    QUOTED_AND_CITED: "quoted and cited",
    QUOTED_ONLY: "quoted but not cited",
    CITED_ONLY: "cited but not quoted",
    UNATTRIBUTED: "neither quoted nor cited",
}
"""The display label of each value of `get_attribution`."""


def get_attribution(match: Match) -> str:
    """Return the key of `ATTRIBUTION_LABELS` that describes `match`."""
    if match.quoted:
        return QUOTED_AND_CITED if match.cited else QUOTED_ONLY
    return CITED_ONLY if match.cited else UNATTRIBUTED


def compute_attribution_shares(
    text: str, matches: Sequence[Match], assessed_characters: int | None = None
) -> dict[str, float]:
    """Return the fraction of `text` in each attribution class, keyed like `ATTRIBUTION_LABELS`.

    Excluded matches other than quotations are ignored. A character that is in matches of several classes
    is assigned to the first of them, so the fractions can be summed. The denominator is that of
    `compute_coverage`.
    """
    intervals: dict[str, list[Interval]] = {attribution: [] for attribution in ATTRIBUTION_LABELS}
    for match in matches:
        if match.quoted or not match.excluded:
            intervals[get_attribution(match)].append((match.start, match.end))
    total_count = assessed_characters or count_non_whitespace(text) or 1
    return {name: count / total_count for name, count in count_characters_by_group(text, intervals).items()}
