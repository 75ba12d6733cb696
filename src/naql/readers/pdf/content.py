"""Interpret the text operators of a page's content stream into glyph runs."""

import math
import re
from collections.abc import Callable
from typing import Any

from playa.page import Page
from playa.pdftypes import ContentStream, Matrix, resolve1
from playa.utils import mult_matrix

from naql.readers.pdf.canvas import MAX_INVISIBLE_OPACITY, GraphicsInterpreter, OperatorHandlers
from naql.readers.pdf.clusters import ClusterReader, get_actual_text, merge_extents, parse_inline_actual_text
from naql.readers.pdf.fonts import FontCache, FontDecoder, tag_zero_width_letter
from naql.readers.pdf.order import to_visual_order
from naql.readers.pdf.placeholders import FIRST_DOTS, OPTIONAL_SPACE
from naql.readers.sentinels import HIDDEN_NARROW, HIDDEN_WIDE, MIN_LEGIBLE_POINTS, NEAR_WHITE_LIGHTNESS

type GlyphRun = tuple[float, float, float, float, str, str, int, int]
"""Glyphs drawn together: left, right, baseline, font size, text, hidden-text sentinel, angle in degrees, and
layer. Coordinates are in points, along and across the writing direction; the baseline increases upwards."""

BODY_LAYER, FAINT_LAYER, WATERMARK_LAYER, EQUATION_LAYER = range(4)
"""Faint text is pale or translucent. The watermark layer is the content that the producer tagged so."""

_IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
_MIN_FAINT_LIGHTNESS = 0.45
_MAX_FAINT_OPACITY = 0.75


class TextInterpreter(GraphicsInterpreter):
    """Interprets one page on construction, and collects its text in `glyph_runs`."""

    def __init__(self, page: Page, font_cache: FontCache) -> None:
        super().__init__(page)
        self.glyph_runs: list[GlyphRun] = []
        self.is_ocr_layer = False
        """Whether most of the text is unpainted and lies on an image."""
        self._font_cache = font_cache
        self._marked_content_stack: list[tuple[int, str | None, bool]] = []
        """The first glyph run index, the ActualText and the watermark tag of every open marked content."""
        self._unpainted_indices: list[int] = []
        self._pending_dots = ""
        self._parameters_by_state: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self._selected_fonts: dict[tuple[int, bytes], tuple[FontDecoder, float, object]] = {}
        """The font and size for the operands of `Tf`. An entry keeps its resources, and their `id`, alive."""
        self._text_matrix = _IDENTITY
        self._handlers |= self._build_text_handlers()
        self._begin_text(b"")
        streams = list(page.streams)
        contents = page.attrs.get("Contents")
        listed_streams = resolve1(contents)
        self.is_damaged = len(streams) < (
            len(listed_streams) if isinstance(listed_streams, list) else contents is not None
        )
        self._interpret_stream(b"\n".join(map(self._decode_stream, streams)))
        if self.image_fraction < 0.3:  # On a scan, unpainted text is the OCR layer and is not hidden.
            for index in self._unpainted_indices:
                run = self.glyph_runs[index]
                if run[6] or not self._is_drawn_as_graphics((run[0], run[2], run[1], run[2] + run[3])):
                    self.glyph_runs[index] = (*run[:5], HIDDEN_WIDE, run[6], run[7])
        else:
            self.is_ocr_layer = len(self._unpainted_indices) > len(self.glyph_runs) / 2

    def draw_appearance(self, stream: ContentStream, ctm: Matrix) -> list[GlyphRun]:
        """Return the glyph runs of an annotation's appearance `stream`, which `ctm` maps onto the page."""
        page_runs, self.glyph_runs = self.glyph_runs, []
        self._marked_content_stack.clear()
        self._unpainted_indices.clear()
        self._reset_state()
        try:
            self._draw_form(stream, ctm)
            return self.glyph_runs
        finally:
            self.glyph_runs = page_runs

    def _build_text_handlers(self) -> OperatorHandlers:
        def make_setter(attribute: str, scale: float = 1) -> Callable[[bytes], None]:
            def set_attribute(operands: bytes) -> None:
                setattr(self._state, attribute, float(operands) * scale)
                self._text_parameters = None

            return set_attribute

        return {
            b"BT": self._begin_text,
            b"Tf": self._set_font,
            b"Tc": make_setter("letter_spacing"),
            b"Tw": make_setter("word_spacing"),
            b"Tz": make_setter("horizontal_scale", 0.01),
            b"TL": make_setter("leading"),
            b"Tr": make_setter("render_mode"),
            b"Tm": self._set_text_matrix,
            b"Td": self._move_line_start,
            b"TD": self._move_and_set_leading,
            b"T*": self._move_to_next_line,
            **dict.fromkeys((b"Tj", b"TJ"), self._show_text),
            b"'": self._show_text_on_next_line,
            b'"': self._set_spacing_and_show_text,
            **dict.fromkeys((b"BMC", b"BDC"), self._begin_marked_content),
            b"EMC": self._end_marked_content,
        }

    def _set_font(self, operands: bytes) -> None:
        state = self._state
        if operands != state.font_operands:
            key = id(self._resources), operands
            if key not in self._selected_fonts:
                name, size = operands.split()
                font = self._font_cache.get_decoder(self._get_resource("Font", name))
                self._selected_fonts[key] = font, float(size), self._resources
            state.font, state.font_size, _ = self._selected_fonts[key]
            state.font_operands, self._text_parameters = operands, None

    def _begin_text(self, _: bytes) -> None:
        self._line_x = self._line_y = self._x = 0.0
        if self._text_matrix is not _IDENTITY:
            self._text_matrix, self._text_parameters = _IDENTITY, None

    def _set_text_matrix(self, operands: bytes) -> None:
        a, b, c, d, e, f = map(float, operands.split())
        if a and d and not (b or c):
            # Treating the translation as a move of the line start lets all lines share their text parameters.
            matrix, self._line_x, self._line_y = (a, b, c, d, 0.0, 0.0), e / a, f / d
        else:
            matrix, self._line_x, self._line_y = (a, b, c, d, e, f), 0.0, 0.0
        self._x = self._line_x
        if matrix != self._text_matrix:
            self._text_matrix, self._text_parameters = matrix, None

    def _move_line_start(self, operands: bytes) -> None:
        dx, dy = operands.split()
        self._x = self._line_x = self._line_x + float(dx)
        self._line_y += float(dy)

    def _move_and_set_leading(self, operands: bytes) -> None:
        self._state.leading = -float(operands.split()[1])
        self._move_line_start(operands)

    def _move_to_next_line(self, _: bytes) -> None:
        self._x = self._line_x
        self._line_y -= self._state.leading

    def _show_text_on_next_line(self, operands: bytes) -> None:
        self._move_to_next_line(b"")
        self._show_text(operands)

    def _set_spacing_and_show_text(self, operands: bytes) -> None:
        word_spacing, letter_spacing, string = re.split(rb"\s+|(?=[(<])", operands.strip(), maxsplit=2)
        self._state.word_spacing, self._state.letter_spacing = float(word_spacing), float(letter_spacing)
        self._text_parameters = None
        self._show_text_on_next_line(string)

    def _show_text(self, operands: bytes) -> None:
        parameters = self._text_parameters or self._get_text_parameters()
        get_layout, letter_spacing, word_spacing, em_width = parameters[0]
        fragments, advance = get_layout(operands, letter_spacing, word_spacing)
        x = self._x
        self._x += advance * em_width
        for text, left, right in fragments:
            self._append_run(text, x + left * em_width, x + right * em_width, self._line_y, parameters)

    def _append_run(self, text: str, start: float, end: float, y: float, parameters: tuple[Any, ...]) -> None:
        """Append a glyph run for `text`, from `start` to `end` at the height `y` in text space."""
        if start == end and text >= FIRST_DOTS:
            self._pending_dots += text
            return
        if self._pending_dots:
            text, self._pending_dots = self._pending_dots + text, ""
        _, x0, y0, x_scale, shear, y_scale, font_size, angle, layer, is_clearly_visible = parameters
        sentinel = ""
        if not is_clearly_visible:
            sentinel = self._choose_sentinel((start + end) / 2, y, font_size)
            text = text.replace(OPTIONAL_SPACE, " ")  # The word boxes of an OCR layer may overlap.
        left, right = x0 + start * x_scale + y * shear, x0 + end * x_scale + y * shear
        if left > right:  # Mirrored glyphs advance leftwards, which is how OCR writes right-to-left words.
            left, right, text = right, left, to_visual_order(text)
        self.glyph_runs.append((left, right, y0 + y * y_scale, font_size, text, sentinel, angle, layer))

    def _show_clusters(self, content: bytes, offset: int) -> int:
        """Show the clusters at `offset` in `content`, and return the offset after them."""
        parameters = self._text_parameters or self._get_text_parameters()
        _, letter_spacing, word_spacing, em_width = parameters[0]
        font = self._state.font
        if letter_spacing or word_spacing or em_width <= 0 or font is None or not parameters[-1]:
            return offset
        if em_width not in font.cluster_readers:
            font.cluster_readers[em_width] = ClusterReader(font, em_width)
        runs, length, self._line_x, self._x, self._line_y = font.cluster_readers[em_width].read(
            content, offset, self._line_x, self._x, self._line_y
        )
        for text, start, end, y in runs:
            self._append_run(text, start, end, y, parameters)
        return offset + length

    def _get_text_parameters(self) -> tuple[Any, ...]:
        key = self._text_matrix, *vars(self._state).values()
        parameters = self._parameters_by_state.get(key)
        if parameters is None:
            parameters = self._parameters_by_state[key] = self._compute_text_parameters()
        self._text_parameters = parameters
        return parameters

    def _compute_text_parameters(self) -> tuple[Any, ...]:
        """Return the values that text derives from the graphics state, which has few distinct values."""
        state = self._state
        if state.font is None:
            raise ValueError("text is shown before a Tf operator sets the font")
        a, b, c, d, e, f = mult_matrix(self._text_matrix, state.ctm)
        font_size = state.font_size or 1e-6
        # Mirrored text is upright if it is turned by 180 degrees. A Type 3 font may flip its own glyphs.
        is_mirrored = a * d < b * c and a * font_size < abs(b) and not state.font.is_type3
        direction = -font_size if is_mirrored else font_size
        rotation = math.atan2(b * direction, a * direction)
        cos, sin = math.cos(rotation), math.sin(rotation)
        y_scale = d * cos - c * sin
        rendered_size = abs(font_size * y_scale) * state.font.em
        is_clearly_visible = (
            rendered_size >= MIN_LEGIBLE_POINTS
            and state.lightness <= NEAR_WHITE_LIGHTNESS
            and state.opacity > MAX_INVISIBLE_OPACITY
            and state.render_mode % 4 != 3
        )
        is_faint = state.lightness > _MIN_FAINT_LIGHTNESS or state.opacity < _MAX_FAINT_OPACITY
        return (
            (
                state.font.get_layout,
                state.letter_spacing / font_size,
                state.word_spacing / font_size,
                font_size * state.horizontal_scale,
            ),
            e * cos + f * sin,
            f * cos - e * sin,
            a * cos + b * sin,
            c * cos + d * sin,
            y_scale,
            rendered_size,
            round(math.degrees(rotation) / 10) * 10,
            EQUATION_LAYER if state.font.is_equation_font else FAINT_LAYER if is_faint else BODY_LAYER,
            is_clearly_visible,
        )

    def _choose_sentinel(self, x: float, y: float, font_size: float) -> str:
        """Return the sentinel for the next glyph run, at (`x`, `y`) in text space; empty if it is visible.

        An unpainted run is only recorded, because it depends on the whole page whether it is hidden.
        """
        state = self._state
        if self._is_in_figure:
            return ""  # Figures are scaled down, and their makers leave white and unpainted labels in them.
        if state.render_mode % 4 == 3 or state.opacity <= MAX_INVISIBLE_OPACITY:
            self._unpainted_indices.append(len(self.glyph_runs))
            return ""
        if font_size < MIN_LEGIBLE_POINTS:
            return HIDDEN_NARROW
        if state.render_mode % 4:
            return ""  # The glyph outlines are stroked.
        a, b, c, d, e, f = mult_matrix(self._text_matrix, state.ctm)
        x, y = a * x + c * y + e, b * x + d * y + f + font_size / 4
        return HIDDEN_WIDE if self._has_white_background(x, y) else ""

    def _begin_marked_content(self, operands: bytes) -> None:
        if b"ActualText" in operands:
            text = parse_inline_actual_text(operands)
        elif b"<<" not in operands and operands.count(b"/") == 2:
            text = get_actual_text(resolve1(self._get_resource("Properties", operands, 1)))
        else:
            text = None
        self._marked_content_stack.append((len(self.glyph_runs), text, b"/Watermark" in operands))

    def _end_marked_content(self, _: bytes) -> None:
        """Replace the glyph runs of the sequence with one run of its ActualText, if it has any."""
        first_index, text, is_watermark = self._marked_content_stack.pop()
        runs = self.glyph_runs
        if is_watermark:
            runs[first_index:] = [(*run[:7], WATERMARK_LAYER) for run in runs[first_index:]]
        if text is None or first_index == len(runs):
            return
        left, right, baseline = merge_extents(runs[first_index:])
        font_size, _text, sentinel, angle, layer = runs[first_index][3:]
        text = text if right > left else tag_zero_width_letter(text)
        runs[first_index:] = [(left, right, baseline, font_size, text, sentinel, angle, layer)]
        while self._unpainted_indices and self._unpainted_indices[-1] > first_index:
            self._unpainted_indices.pop()
