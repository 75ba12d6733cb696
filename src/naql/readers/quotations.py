"""Format-independent rules for the formatting of quotations: indented blocks and concealed marks."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from naql.readers.sentinels import INDENT_START, INSET_START

_MIN_INDENT_POINTS = 14
_MAX_CONCEALED_POINTS, _MAX_CONCEALED_SIZE_RATIO = 5, 0.5
_MIN_LIGHTNESS_DIFFERENCE = 0.75

# TeX, Persian and Urdu typists also build quotation marks from the ASCII characters.
_ONLY_MARKS = regex.compile(r"[\s.,:]*+(?:(?:[\p{Quotation_Mark}`]|<<|>>|\(\(|\)\))[\s.,:]*+)++")


class ParagraphLayout(NamedTuple):
    """Indents are in points, on the side where lines start and on the side where they end."""

    character_count: int
    start_indent: float
    end_indent: float


class Appearance(NamedTuple):
    font_size: float
    lightness: float = 0


def choose_indent_sentinels(layouts: Sequence[ParagraphLayout]) -> list[str]:
    """Return the opening sentinel of each paragraph; empty unless it is indented more than most text."""
    character_counts: Counter[tuple[float, float]] = Counter()
    for layout in layouts:
        character_counts[layout.start_indent, layout.end_indent] += layout.character_count
    body_start, body_end = max(character_counts, key=character_counts.__getitem__, default=(0, 0))
    return [
        (INSET_START if layout.end_indent - body_end >= _MIN_INDENT_POINTS else INDENT_START)
        if layout.character_count and layout.start_indent - body_start >= _MIN_INDENT_POINTS
        else ""
        for layout in layouts
    ]


def is_only_quotation_marks(text: str) -> bool:
    return bool(_ONLY_MARKS.fullmatch(text))


def is_concealed_mark(text: str, appearance: Appearance, context: Appearance) -> bool:
    """Return whether `text` is quotation marks that a reader of text with the `context` appearance misses.

    The context contrasts with the background, so a mark of the opposite lightness does not. A larger mark
    in such a color is a decoration.
    """
    is_tiny = appearance.font_size <= min(
        _MAX_CONCEALED_POINTS, _MAX_CONCEALED_SIZE_RATIO * context.font_size
    )
    is_faint = (
        abs(appearance.lightness - context.lightness) >= _MIN_LIGHTNESS_DIFFERENCE
        and appearance.font_size < 2 * context.font_size
    )
    return (is_tiny or is_faint) and is_only_quotation_marks(text)
