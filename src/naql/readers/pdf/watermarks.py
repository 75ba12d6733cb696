"""Remove watermarks and stamps, which would make unrelated documents match."""

from collections import Counter, defaultdict

from naql.readers.pdf.content import FAINT_LAYER, WATERMARK_LAYER
from naql.readers.pdf.lines import Line
from naql.readers.sentinels import HIDDEN_END, strip_sentinels

_MAX_WATERMARK_WORDS = 40
"""More distinct words on a page are read, so that a copy cannot pass as a watermark."""

_MIN_TILE_COUNT = 3
_MIN_LARGE_FONT_RATIO = 2.2


def remove_watermarks(pages: list[list[Line]]) -> list[list[Line]]:
    """Return `pages` without short text that is tagged as a watermark or diagonal, or that stands out and
    repeats, in tiles or at one position on at least half of the pages."""
    candidates = list(map(_find_candidates, pages))
    page_indices_by_key: defaultdict[tuple[str, int, int], set[int]] = defaultdict(set)
    for page_index, lines in enumerate(candidates):
        for line in lines:
            page_indices_by_key[_get_position_key(line)].add(page_index)
    kept_pages = []
    for lines, page_candidates in zip(pages, candidates, strict=True):
        word_counts = Counter(word for line in page_candidates for word in set(line.text.split()))
        watermarks = [
            line
            for line in page_candidates
            if line.layer == WATERMARK_LAYER
            or line.angle % 90
            or len(page_indices_by_key[_get_position_key(line)]) >= max(2, len(pages) / 2)
            or (
                line.layer == FAINT_LAYER
                and min(word_counts[word] for word in line.text.split()) >= _MIN_TILE_COUNT
            )
        ]
        words = {word for line in watermarks for word in line.text.split()}
        removed_ids = set(map(id, watermarks)) if len(words) <= _MAX_WATERMARK_WORDS else set()
        kept_pages.append([line for line in lines if id(line) not in removed_ids])
    return kept_pages


def _find_candidates(lines: list[Line]) -> list[Line]:
    """Return the `lines` of a page that differ from its main text in angle, layer or size."""
    length_by_style: Counter[tuple[int, int, int]] = Counter()
    for line in {line.text: line for line in lines}.values():
        length_by_style[line.angle, line.layer, round(line.font_size)] += len(line.text)
    if not length_by_style:
        return []
    [((angle, layer, font_size), _)] = length_by_style.most_common(1)
    candidates = []
    for line in lines:
        stands_out = line.angle != angle or line.font_size > _MIN_LARGE_FONT_RATIO * font_size
        # White text of ordinary size is left in, to be flagged.
        is_pale = line.layer == FAINT_LAYER != layer and HIDDEN_END not in line.text
        if stands_out or is_pale or line.layer == WATERMARK_LAYER:
            candidates.append(line)
    return candidates


def _get_position_key(line: Line) -> tuple[str, int, int]:
    return strip_sentinels(line.text), round(line.left / 4), round(line.baseline / 4)
