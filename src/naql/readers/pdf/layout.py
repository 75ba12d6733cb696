"""Lay out the operands of a text-showing operator as fragments of text, each ordered left to right."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex
from playa.parser import Lexer

from naql.readers.pdf.placeholders import FIRST_DOTS, MIN_GAP_EMS, OPTIONAL_SPACE, encode_gap
from naql.readers.pdf.syntax import LITERAL_STRING

type Glyph = tuple[str, float, bool]
"""A glyph's text, its width in units of the font size, and whether word spacing applies to it."""

type Fragment = tuple[str, float, float]
"""The text, left edge and right edge of glyphs that follow each other from left to right."""

_MAX_KERNING_EMS = 0.04
_MIN_COLUMN_GAP_EMS = 0.8
_MIN_SPACE_EMS = 0.15
"""A narrower space, as in a Nastaliq font, leaves no gap that could confirm it."""

_NUMBER = rb"[-+]?(?:\d++\.?\d*+|\.\d++)"
# A string with the displacement after it, or a displacement alone.
_TOKEN = re.compile(rb"(?s)(?:<[^>]*+>|%b)\s*+(?:%b)?+|%b" % (LITERAL_STRING, _NUMBER, _NUMBER))
_BIDIRECTIONAL = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Script=Arabic}]")
_MARK_BY_ACCENT = {accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "¨´¯¸˘˙˚˜˝"} | {
    "`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c"
}  # fmt: skip
_MAX_CACHED_TOKEN_BYTES = 24
_MAX_CACHED_OPERAND_BYTES = 32


class TextLayout(NamedTuple):
    """The glyphs of one operator in drawing order. Lengths are in units of the font size."""

    fragments: list[Fragment]
    advance: float


class StringLayout:
    """Lays out strings in the font that `decode_string` decodes, whose em size is `em`."""

    def __init__(self, decode_string: Callable[[bytes], Sequence[Glyph]], em: float) -> None:
        self._decode_string, self._em = decode_string, em
        self._token_cache: dict[bytes, tuple[Sequence[Glyph], float]] = {}
        self._string_cache: dict[bytes, Sequence[Glyph]] = {}
        self._layout_cache: dict[tuple[bytes, float, float], TextLayout] = {}
        self._space_width = 0.0
        self._is_bidirectional = False
        """Whether the font has drawn right-to-left text, whose gaps other operators may fill."""

    def get_layout(self, operands: bytes, letter_spacing: float, word_spacing: float) -> TextLayout:
        """Return the layout of the `operands` of `Tj` or `TJ`. Spacings are in units of the font size."""
        key = (operands, letter_spacing, word_spacing)
        layout = self._layout_cache.get(key)
        if layout is None:
            layout = self._compute_layout(operands, letter_spacing, word_spacing)
            if len(operands) < _MAX_CACHED_OPERAND_BYTES:
                self._layout_cache[key] = layout
        return layout

    def _parse_token(self, token: bytes) -> tuple[Sequence[Glyph], float]:
        """Return the glyphs of the string in `token`, and the displacement that follows them."""
        string_end = max(token.rfind(b">"), token.rfind(b")")) + 1
        number = token[string_end:].strip()
        value = self._parse_string(token[:string_end]), -float(number) / 1000 if number else 0.0
        if len(token) < _MAX_CACHED_TOKEN_BYTES:
            self._token_cache[token] = value
        return value

    def _parse_string(self, source: bytes) -> Sequence[Glyph]:
        glyphs = self._string_cache.get(source)
        if glyphs is None:
            string = next(Lexer(source))[1] if source else None
            glyphs = self._decode_string(string) if isinstance(string, bytes) else []
            for text, width, _ in glyphs:
                if text == " ":
                    self._space_width = width
                elif not (self._is_bidirectional or text.isascii()):
                    self._is_bidirectional = bool(_BIDIRECTIONAL.search(text))
            if len(source) < _MAX_CACHED_TOKEN_BYTES:
                self._string_cache[source] = glyphs
        return glyphs

    def _compute_layout(self, operands: bytes, letter_spacing: float, word_spacing: float) -> TextLayout:
        fragments: list[Fragment] = []
        parts: list[str] = []
        x = left = right = previous_width = 0.0
        min_gap, max_overlap = MIN_GAP_EMS * self._em, -_MAX_KERNING_EMS * self._em
        get_cached = self._token_cache.get
        for token in _TOKEN.findall(operands):
            glyphs, displacement = get_cached(token) or self._parse_token(token)
            for text, width, is_space in glyphs:
                gap = x - right
                if width and parts and max_overlap < gap <= min_gap:
                    parts.append(text)
                    right, previous_width = x + width, width
                elif not width and text >= FIRST_DOTS:
                    # Dots belong to the next glyph, wherever they are drawn.
                    fragments += [("".join(parts), left, right), (text, x, x)]
                    parts = []
                elif parts and parts[-1] in _MARK_BY_ACCENT and gap < -previous_width / 2 and text.isalpha():
                    parts[-1] = _compose_accent(text, parts[-1])  # TeX moves back to draw a letter under it.
                    right, previous_width = x + width, width
                elif not (parts and width and text == parts[-1] and abs(gap + width) < width / 4):  # Bold.
                    if parts and width and self._ends_fragment(parts[-1], text, gap, previous_width, width):
                        fragments.append(("".join(parts), left, right))
                        parts = []
                    if not parts:
                        left = right = x
                    elif gap > (min_gap if width else 2 * min_gap):
                        parts.append(encode_gap(gap / self._em))
                        right = x
                    if width:
                        right, previous_width = x + width, width
                    parts.append(text)
                x += width + letter_spacing + word_spacing if is_space else width + letter_spacing
            x += displacement
        fragments.append(("".join(parts), left, right))
        return TextLayout([self._trim_spaces(*fragment) for fragment in fragments if fragment[0]], x)

    def _ends_fragment(
        self, previous: str, text: str, gap: float, previous_width: float, width: float
    ) -> bool:
        """Return whether the glyph `text`, drawn `gap` after the glyph `previous`, starts a new fragment."""
        if gap > 0:
            may_be_number = not (previous.isalpha() or text.isalpha())
            return self._is_bidirectional or may_be_number or gap > _MIN_COLUMN_GAP_EMS * self._em
        is_backwards = gap < -(previous_width + width) / 2
        return is_backwards or (self._is_bidirectional and " " in (previous, text))

    def _trim_spaces(self, text: str, left: float, right: float) -> Fragment:
        """Exclude a space at either end of `text` from the extent, so that its neighbors can confirm it."""
        if self._space_width < _MIN_SPACE_EMS * self._em or (text[0] != " " and text[-1] != " "):
            return text, left, right
        if not text.strip():
            return OPTIONAL_SPACE, left, right
        if text[0] == " ":
            text, left = OPTIONAL_SPACE + text[1:], left + self._space_width
        if text[-1] == " ":
            text, right = text[:-1] + OPTIONAL_SPACE, right - self._space_width
        return text, left, right


def _compose_accent(letter: str, accent: str) -> str:
    """Return `letter` with the spacing `accent`. TeX puts an accent on a dotless `i`."""
    return unicodedata.normalize("NFC", letter.replace("\u0131", "i") + _MARK_BY_ACCENT[accent])
