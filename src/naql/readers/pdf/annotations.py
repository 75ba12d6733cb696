"""Read the text that form fields and typewriter annotations add to a page."""

import textwrap
from collections.abc import Iterator
from typing import Any

from playa.page import Page
from playa.pdftypes import ContentStream, Matrix, Rect, matrix_value, rect_value, resolve1
from playa.utils import decode_text, mult_matrix, transform_bbox

from naql.readers.pdf.content import TextInterpreter
from naql.readers.pdf.fonts import normalize_glyph_text
from naql.readers.pdf.lines import Line, find_lines
from naql.readers.pdf.placeholders import UNMAPPED_GLYPH

_DISPLAYED_SUBTYPES = ("Widget", "FreeText", "Stamp")
_UNDISPLAYED_FLAGS = 1 << 1 | 1 << 5  # Hidden and NoView; ISO 32000-1, table 165.
_PASSWORD_FLAG = 1 << 13
_MAX_FIELD_DEPTH = 16
_VALUE_FONT_SIZE = 10
_VALUE_LINE_LENGTH = 100


def insert_annotation_lines(lines: list[Line], page: Page, interpreter: TextInterpreter) -> list[Line]:
    """Return the `lines` of `page` with those of its displayed annotations, each below the line above it."""
    blocks: list[tuple[float, list[Line]]] = []
    for annotation in _list_annotations(page):
        if _get_name(annotation, "Subtype") not in _DISPLAYED_SUBTYPES:
            continue
        try:
            is_button = getattr(_get_inherited(annotation, "FT"), "name", "") == "Btn"
            if is_button or (_get_inherited(annotation, "F") or 0) & _UNDISPLAYED_FLAGS:
                continue
            box = transform_bbox(page.ctm, rect_value(annotation["Rect"]))
            blocks.append((box[3] - _VALUE_FONT_SIZE, _read_annotation(annotation, box, page, interpreter)))
        except KeyError, TypeError, ValueError:
            interpreter.is_damaged = True
    blocks.sort(key=lambda block: block[0])
    merged_lines: list[Line] = []
    for line in lines:
        while blocks and not line.angle and blocks[-1][0] > line.baseline + line.font_size:
            merged_lines += blocks.pop()[1]
        merged_lines.append(line)
    return merged_lines + [line for _, block in reversed(blocks) for line in block]


def count_comment_words(page: Page) -> int:
    """Return the number of words in the comments of `page`, which a viewer shows only on request."""
    return sum(
        len(_decode_value(annotation.get("Contents")).split())
        for annotation in _list_annotations(page)
        if _get_name(annotation, "Subtype") not in (*_DISPLAYED_SUBTYPES, "Link", "Popup")
    )


def _read_annotation(
    annotation: dict[str, Any], box: Rect, page: Page, interpreter: TextInterpreter
) -> list[Line]:
    """Return the lines of the appearance of `annotation`, or else those of its value, placed in `box`."""
    is_field = _get_name(annotation, "Subtype") == "Widget"
    if is_field and (_get_inherited(annotation, "Ff") or 0) & _PASSWORD_FLAG:
        return []
    value = _decode_value(_get_inherited(annotation, "V") if is_field else annotation.get("Contents"))
    appearances = resolve1(annotation.get("AP"))
    stream = resolve1(appearances.get("N")) if isinstance(appearances, dict) else None
    if isinstance(stream, ContentStream) and "BBox" in stream:
        matrix = _fit_appearance(stream, rect_value(annotation["Rect"]))
        lines = find_lines(interpreter.draw_appearance(stream, mult_matrix(matrix, page.ctm)))
        text = " ".join(line.text for line in lines)
        # A field that scrolls draws only a part of its value.
        if not value or (len(text) > 0.9 * len(value) and not UNMAPPED_GLYPH.search(text)):
            return lines
    if _get_name(annotation, "Subtype") == "Stamp":
        return []
    texts = [text for paragraph in value.splitlines() for text in _wrap_paragraph(paragraph)]
    return [Line(text, box[0], box[2], box[3] - _VALUE_FONT_SIZE, _VALUE_FONT_SIZE, 0) for text in texts]


def _wrap_paragraph(paragraph: str) -> list[str]:
    return textwrap.wrap(
        normalize_glyph_text(paragraph), _VALUE_LINE_LENGTH, break_long_words=False, break_on_hyphens=False
    )


def _fit_appearance(stream: ContentStream, rect: Rect) -> Matrix:
    """Return the matrix that maps the bounding box of `stream` onto `rect`; ISO 32000-1, section 12.5.5."""
    box = transform_bbox(matrix_value(stream.get("Matrix", [1, 0, 0, 1, 0, 0])), rect_value(stream["BBox"]))
    x_scale = abs(rect[2] - rect[0]) / (box[2] - box[0] or 1)
    y_scale = abs(rect[3] - rect[1]) / (box[3] - box[1] or 1)
    return x_scale, 0, 0, y_scale, min(rect[::2]) - box[0] * x_scale, min(rect[1::2]) - box[1] * y_scale


def _list_annotations(page: Page) -> Iterator[dict[str, Any]]:
    references = resolve1(page.attrs.get("Annots"))
    for annotation in map(resolve1, references if isinstance(references, list) else ()):
        if isinstance(annotation, dict):
            yield annotation


def _get_name(annotation: dict[str, Any], key: str) -> str:
    return getattr(resolve1(annotation.get(key)), "name", "")


def _get_inherited(field: Any, key: str) -> Any:
    """Return the entry `key` of `field` or of its nearest ancestor that has one, or None."""
    for _ in range(_MAX_FIELD_DEPTH):
        if not isinstance(field, dict):
            break
        if key in field:
            return resolve1(field[key])
        field = resolve1(field.get("Parent"))
    return None


def _decode_value(value: Any) -> str:
    """Return the text of a string or a text stream, and an empty string for any other `value`."""
    value = resolve1(value)
    value = value.buffer if isinstance(value, ContentStream) else value
    return decode_text(value) if isinstance(value, bytes) else ""
