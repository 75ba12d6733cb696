"""Join pages of lines into text without headers or page numbers, with a blank line between paragraphs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import regex

from naql.readers.pdf.indents import find_indent_sentinels
from naql.readers.pdf.lines import Line
from naql.readers.sentinels import PAGE_START, strip_sentinels

_MAX_MARGIN_LINES = 3
_MARGIN_FRACTION = 0.18
"""The fraction of the page height, at the top and at the bottom, that may contain headers and footers."""

_MAX_HEADER_PAGE_DISTANCE = 4
"""A running header repeats within this many pages, though it may change between chapters."""

_NUMBER = re.compile(r"\d+|^[ivxlc]+$")
_PAGE_NUMBER = re.compile(r"\W*(?:\d{1,4}|[ivxlc]{1,7})(?:\W+\d{1,4})?\W*")
_SOFT_HYPHEN = re.compile("\xad(?:[\xad‐-]?\n(?!\n))?")
_SENTENCE_END = regex.compile(r"""(?r)[\p{Sentence_Terminal}:…][\p{Pe}\p{Pf}"']*$""")


def remove_headers_and_footers(pages: list[list[Line]], page_heights: list[float]) -> list[list[Line]]:
    """Return `pages` without page numbers, and without margin lines that repeat on a nearby page."""
    removed_ids = set()
    occurrences_by_text: defaultdict[str, list[tuple[int, Line]]] = defaultdict(list)
    for page_index, (lines, height) in enumerate(zip(pages, page_heights, strict=True)):
        for line, is_detached in _find_margin_lines(lines, height):
            if _PAGE_NUMBER.fullmatch(line.text):
                removed_ids.add(id(line))
            elif is_detached:
                occurrences_by_text[_NUMBER.sub("0", strip_sentinels(line.text))].append((page_index, line))
    for occurrences in occurrences_by_text.values():
        for (page_index, line), (next_page_index, next_line) in pairwise(occurrences):
            is_aligned = abs(line.baseline - next_line.baseline) < line.font_size / 2
            if 0 < next_page_index - page_index <= _MAX_HEADER_PAGE_DISTANCE and is_aligned:
                removed_ids |= {id(line), id(next_line)}
    return [[line for line in lines if id(line) not in removed_ids] for lines in pages]


def _find_margin_lines(lines: list[Line], page_height: float) -> Iterator[tuple[Line, bool]]:
    """Yield the top and bottom `lines`, and whether each is detached from the body."""
    horizontal_lines = sorted((line for line in lines if line.angle == 0), key=lambda line: line.baseline)
    spacing = _estimate_line_spacing(lines)
    for lines_from_edge, edge_y in ((horizontal_lines, 0), (horizontal_lines[::-1], page_height)):
        distances = [abs(line.baseline - edge_y) for line in lines_from_edge[: _MAX_MARGIN_LINES + 1]]
        distances.append(math.inf)
        margin_ends = [
            index + 1
            for index, (outer, inner) in enumerate(pairwise(distances[: _MAX_MARGIN_LINES + 1]))
            if outer < _MARGIN_FRACTION * page_height
            and inner - outer > min(1.15 * spacing, 2.6 * lines_from_edge[index].font_size)
        ]
        yield from ((line, bool(margin_ends)) for line in lines_from_edge[: max(margin_ends, default=1)])


def join_lines(pages: list[list[Line]]) -> str:
    """Return the text of `pages`, with `PAGE_START` before every page and soft hyphens removed."""
    parts = []
    previous: Line | None = None
    indent_sentinels = find_indent_sentinels(pages)
    for lines in pages:
        spacing = _estimate_line_spacing(lines)
        page_sentinel = PAGE_START
        for line in lines:
            if previous is not None:
                parts.append(
                    "\n\n" if _starts_paragraph(previous, line, spacing, bool(page_sentinel)) else "\n"
                )
            indent_start, indent_end = indent_sentinels.get(id(line), ("", ""))
            parts += [page_sentinel, indent_start, line.text, indent_end]
            previous, page_sentinel = line, ""
        parts.append(page_sentinel)
    return _SOFT_HYPHEN.sub("", "".join(parts))


def _estimate_line_spacing(lines: list[Line]) -> float:
    distances = [above.baseline - below.baseline for above, below in pairwise(lines)]
    distances = sorted(
        distance for distance, line in zip(distances, lines, strict=False) if distance > 0.8 * line.font_size
    )
    return distances[len(distances) // 3] if distances else 0


def _starts_paragraph(previous: Line, line: Line, spacing: float, is_new_page: bool) -> bool:
    """Return whether a paragraph break separates `previous` and `line`, given the line `spacing`."""
    font_size = line.font_size
    if previous.angle != line.angle or not 0.87 * font_size <= previous.font_size <= 1.15 * font_size:
        return True
    if not is_new_page and previous.baseline - line.baseline > 1.25 * spacing > 0:
        return True
    previous_width, width = previous.right - previous.left, line.right - line.left
    if _SENTENCE_END.match(previous.text):
        is_indented = max(line.left - previous.left, previous.right - line.right) > font_size
        is_flush = min(abs(line.left - previous.left), abs(line.right - previous.right)) < 0.1 * font_size
        return previous_width < width - 3 * font_size or (
            is_indented and is_flush and previous_width - width < 4 * font_size
        )
    # A short line is a heading, unless the next word was too long to fit on it.
    first_word_width = width * (len(line.text.partition(" ")[0]) + 2) / len(line.text)
    return previous_width + 2 * first_word_width < 0.7 * width
