"""Find the blocks of lines that are indented from the margin of their column."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import regex

from naql.readers.pdf.lines import Line
from naql.readers.pdf.order import RTL_LETTERS, is_mostly_rtl
from naql.readers.sentinels import INDENT_END, INDENT_START, INSET_START

type _Edges = tuple[float, float]

_MAX_LINE_COUNT_RATIO = 2
_MIN_INDENT_EMS, _MAX_INDENT_EMS = 1.2, 9
_MIN_FULL_LINE_CHARACTERS = 30
_MAX_MARGIN_CANDIDATES = 12
_CLAUSE_END = regex.compile(r"(?r)(?:[\p{Sentence_Terminal}:…][\p{Pe}\p{Pf}\"'\d]*|[()\]])$")


def find_indent_sentinels(pages: list[list[Line]]) -> dict[int, tuple[str, str]]:
    """Return the sentinels before and after the first and last line of each block, keyed by `id(line)`."""
    lines = [line for page in pages for line in page]
    edges_by_page = list(map(_compute_edges, pages))
    line_counts = Counter(
        round(start)
        for page, edges in zip(pages, edges_by_page, strict=True)
        for line, (start, _) in zip(page, edges, strict=True)
        if len(line.text) >= _MIN_FULL_LINE_CHARACTERS
    )
    start_sentinels = [
        sentinel
        for page, edges in zip(pages, edges_by_page, strict=True)
        for sentinel in _classify_lines(page, edges, line_counts)
    ]
    sentinels = {}
    for is_indented, group in groupby(range(len(lines)), lambda index: bool(start_sentinels[index])):
        # A first-line indent or a hanging indent is part of a sentence that is also on unindented lines.
        indices = list(group) if is_indented else []
        boundaries = [
            index
            for index in ([indices[0] - 1, *indices] if indices else [])
            if index >= 0 and _CLAUSE_END.match(lines[index].text)
        ]
        if len(boundaries) > 1 and lines[boundaries[1]].text.endswith(":"):
            del boundaries[0]
        if boundaries and boundaries[0] <= indices[0] and boundaries[-1] - boundaries[0] > 1:
            first, last = boundaries[0] + 1, boundaries[-1]
            is_inset = set(start_sentinels[first : last + 1]) == {INSET_START}
            sentinels[id(lines[first])] = INSET_START if is_inset else INDENT_START, ""
            sentinels[id(lines[last])] = "", INDENT_END
    return sentinels


def _compute_edges(lines: list[Line]) -> list[_Edges]:
    """Return where each of one page's `lines` starts and ends, along the page's writing direction."""
    page_text = "".join([line.text for line in lines])
    is_rtl = bool(RTL_LETTERS.search(page_text)) and is_mostly_rtl(page_text)
    return [(-line.right, -line.left) if is_rtl else (line.left, line.right) for line in lines]


def _classify_lines(lines: list[Line], edges: list[_Edges], line_counts: Counter[int]) -> Iterator[str]:
    """Yield the sentinel that would open a block with each of one page's `lines`; empty if unindented.

    `line_counts` has the number of full lines in the document by start edge.
    """
    end_by_start: dict[int, float] = {}
    for line, (start, end) in zip(lines, edges, strict=True):
        if len(line.text) >= _MIN_FULL_LINE_CHARACTERS and not line.angle:
            end_by_start[round(start)] = max(end, end_by_start.get(round(start), end))
    columns = sorted(end_by_start.items(), key=lambda column: column[0] - column[1])[:_MAX_MARGIN_CANDIDATES]
    for line, (start, end) in zip(lines, edges, strict=True):
        min_indent, max_indent = _MIN_INDENT_EMS * line.font_size, _MAX_INDENT_EMS * line.font_size
        for column_start, column_end in columns:
            # Body text is not indented, though the line numbers of a listing may stand out from it.
            is_margin = _MAX_LINE_COUNT_RATIO * line_counts[column_start] >= line_counts[round(start)]
            if min_indent <= start - column_start <= max_indent and is_margin and not line.angle:
                is_inset = column_end - end >= 0.8 * (start - column_start)
                yield INSET_START if is_inset else INDENT_START
                break
        else:
            yield ""
