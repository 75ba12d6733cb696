"""Measure clusters: glyphs that stand for one piece of text, which an ActualText entry may give."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from operator import sub
from typing import Any, NamedTuple

from playa.parser import ObjectParser
from playa.pdftypes import resolve1
from playa.utils import decode_text

from naql.readers.pdf.fonts import FontDecoder, normalize_glyph_text, tag_zero_width_letter
from naql.readers.pdf.order import to_visual_order
from naql.readers.pdf.placeholders import MIN_GAP_EMS, OPTIONAL_SPACE
from naql.readers.pdf.syntax import CLUSTER, CLUSTER_OR_REMAINDER, GLYPH_STEP, SINGLE_GLYPH

type _Cluster = tuple[str, float, float, float, float, float | None, float]
"""A cluster's text, left edge, right edge, baseline and advance, and how far it moves the line start in x and
y. Lengths are relative to the line start, or to the current position if it has no x displacement."""

type _Run = tuple[str, float, float, float]
"""The text, left edge, right edge and baseline of clusters that abut."""

_WINDOW_BYTES = 8192
_SINGLE_GLYPH_SPANS = re.compile(r"(?:g|\(\))*+\(?")
_MAX_BASELINE_ERROR = 0.001


class MergedClusters(NamedTuple):
    """Runs in text space, the length of their source, and the line start and text position after them."""

    runs: list[_Run]
    length: int
    line_x: float
    x: float
    y: float


class _Cache[Value](dict[bytes, Value]):
    """Unlike `functools.cache`, its `__getitem__` hashes no argument tuple."""

    def __init__(self, compute: Callable[[bytes], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: bytes) -> Value:
        return self.setdefault(key, self._compute(key))


class ClusterReader:
    """Reads clusters in `font`, whose size is `em_width` in text space, and merges those that abut."""

    def __init__(self, font: FontDecoder, em_width: float) -> None:
        self._em = em_width * font.em
        self._clusters = _Cache(lambda source: _measure_cluster(source, font, em_width))
        self._glyphs = _Cache(lambda source: _measure_glyph(source, font, em_width))

    def read(self, content: bytes, offset: int, line_x: float, x: float, y: float) -> MergedClusters:
        """Read some of the clusters at `offset` in `content`, given the line start and the text position."""
        stop = content.find(b" Tm\n", offset, offset + _WINDOW_BYTES)
        window = content[offset : stop if stop > 0 else offset + _WINDOW_BYTES]
        return self._read_single_run(window, line_x, y) or self._read_runs(window, line_x, x, y)

    def _read_single_run(self, window: bytes, line_x: float, y: float) -> MergedClusters | None:
        """Return the clusters of `window` if they are single glyphs that form one level run, else None.

        This is the usual line, and it needs neither a regular expression nor a Python loop per glyph.
        """
        *sources, remainder = window.split(b"Tj\n")
        if not sources:
            return None
        kinds, texts, steps, widths = zip(*map(self._glyphs.__getitem__, sources), strict=True)
        has_open_span = kinds[-1].endswith("(")
        if not _SINGLE_GLYPH_SPANS.fullmatch("".join(kinds)) or (has_open_span and remainder[:4] != b"EMC\n"):
            return None
        # Justification widens the spaces, so only the gaps after other glyphs count.
        gaps = compress(map(sub, steps[1:], widths, strict=False), map(" ".__ne__, texts))
        if min(steps) < 0 or max(gaps, default=0) > MIN_GAP_EMS * self._em:
            return None
        text, start, last_x = "".join(texts), line_x + steps[0], line_x + sum(steps)
        end = last_x + widths[-1]
        length = len(window) - len(remainder) + len(b"EMC\n") * has_open_span
        return MergedClusters([(text, start, end, y)], length, last_x, end, y)

    def _read_runs(self, window: bytes, line_x: float, x: float, y: float) -> MergedClusters:
        sources = CLUSTER_OR_REMAINDER.findall(window)
        length = len(window) - (0 if CLUSTER.fullmatch(sources[-1]) else len(sources.pop()))
        runs: list[_Run] = []
        run_text, start, end, run_y, max_gap = "", 0.0, math.inf, 0.0, MIN_GAP_EMS * self._em
        for text, left, right, rise, advance, dx, dy in map(self._clusters.__getitem__, sources):
            if dx is not None:
                x = line_x
                line_x += dx
            if abs(x + left - end) < max_gap and abs(y + rise - run_y) < _MAX_BASELINE_ERROR and right > left:
                run_text += text
            else:
                runs.append((run_text, start, end, run_y))
                run_text, start, run_y = text, x + left, y + rise
            end = x + right
            x += advance
            y += dy
        runs.append((run_text, start, end, run_y))
        return MergedClusters([run for run in runs if run[0]], length, line_x, x, y)


def _measure_glyph(source: bytes, font: FontDecoder, em_width: float) -> tuple[str, str, float, float]:
    """Return the kind, text, x displacement and width of `source`, a match of `SINGLE_GLYPH`.

    The kind has `)` if a span ends before the glyph, and then `(` if one starts or `g` if not. It is `?` for
    any other `source`.
    """
    match = SINGLE_GLYPH.fullmatch(source)
    if match is None:
        return "?", "", 0, 0
    span_end, span_start, dx, string = match.groups(b"")
    text, left, right, *_ = _measure_cluster(span_start + string + b" Tj", font, em_width)
    return ")" * bool(span_end) + ("(" if span_start else "g"), text, float(dx), right - left


def merge_extents(
    extents: Sequence[tuple[float, float, float, *tuple[Any, ...]]],
) -> tuple[float, float, float]:
    """Return the left edge, right edge and baseline of a cluster, given those of its glyphs."""
    left, right, baseline = extents[0][:3]
    for extent in extents[1:]:
        if (
            extent[1] > extent[0]
        ):  # Skip dots and vowel marks, which have zero width and are off the baseline.
            if right > left:
                left, right = min(left, extent[0]), max(right, extent[1])
            else:
                left, right, baseline = extent[:3]
    return left, right, baseline


def _measure_cluster(source: bytes, font: FontDecoder, em_width: float) -> _Cluster:
    """Return the measurements of `source`, a match of `CLUSTER`, in text space."""
    extents, texts = [], []
    x = y = 0.0
    line_x = None
    for dx, dy, string in GLYPH_STEP.findall(source):
        if dx:
            x = line_x = (line_x or 0) + float(dx)
            y += float(dy)
        fragments, advance = font.get_layout(string, 0, 0)
        end = x + advance * em_width
        extents.append((x, end, y))
        texts += [fragment[0].replace(OPTIONAL_SPACE, " ") for fragment in fragments]
        x = end
    left, right, rise = merge_extents(extents)
    text = parse_inline_actual_text(source.partition(b"BDC")[0]) if source.startswith(b"/") else None
    if text is None:
        text = "".join(texts)
    elif right <= left:
        text = tag_zero_width_letter(text)
    return text, left, right, rise, x, line_x, y


@lru_cache(4096)
def parse_inline_actual_text(operands: bytes) -> str | None:
    return get_actual_text([value for _, value in ObjectParser(operands + b" ")][-1])


def get_actual_text(properties: object) -> str | None:
    """Return the ActualText entry of the property list `properties` in visual order, or None."""
    raw_text = resolve1(properties.get("ActualText")) if isinstance(properties, dict) else None
    return (
        to_visual_order(normalize_glyph_text(decode_text(raw_text))) if isinstance(raw_text, bytes) else None
    )
