"""Estimate which paragraphs a floating shape overlaps, without laying out the page."""

from collections.abc import Callable, Mapping, Sequence

_LINE_POINTS, _CHARACTERS_PER_LINE = 12, 100


def find_covered_paragraphs[ParagraphT](
    paragraphs: Sequence[ParagraphT],
    height_by_anchor: Mapping[ParagraphT, float],
    count_characters: Callable[[ParagraphT], int],
) -> set[ParagraphT]:
    """Return the `paragraphs` that are within a shape's height, in points, above or below its anchor."""
    covered_paragraphs = set()
    for sequence in (paragraphs, paragraphs[::-1]) if height_by_anchor else ():
        remaining_points = 0.0
        for paragraph in sequence:
            remaining_points = max(remaining_points, height_by_anchor.get(paragraph, 0))
            if remaining_points > 0:
                covered_paragraphs.add(paragraph)
                remaining_points -= _LINE_POINTS * (1 + count_characters(paragraph) // _CHARACTERS_PER_LINE)
    return covered_paragraphs
