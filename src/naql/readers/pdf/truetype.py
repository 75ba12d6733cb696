"""Read what an embedded TrueType font says about its glyphs, to correct the PDF's own Unicode map."""

import io
import struct
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import regex
from playa.font import CIDFont, Font
from playa.pdftypes import ContentStream, resolve1
lazy from fontTools.ttLib import TTFont

type DotPattern = tuple[int, ...]
"""The number of dots in each group. It is negative for a group below the letter."""

_MAX_DOT_EMS = 0.25
_MIN_COMPARED_LETTERS = 8
_LETTER = regex.compile(r"\p{L}")


class FontTables(NamedTuple):
    """The `cmap` and `glyf` facts about an embedded font, keyed by the PDF's character code."""

    characters: dict[int, list[str]]
    """The characters that the font draws with each glyph, in code point order."""
    composite_codes: set[int]
    """The glyphs that are assembled from other glyphs, such as a letter that includes its dots."""
    dots: dict[int, DotPattern]
    """The dots that a composite glyph adds to its first component, or that a zero-width glyph draws."""


def read_font_tables(font: Font) -> FontTables:
    """Return the tables of `font`. They are empty unless it embeds TrueType with a Unicode `cmap`."""
    tables = FontTables({}, set(), {})
    stream = resolve1(font.descriptor.get("FontFile2"))
    if not isinstance(font, CIDFont) or not isinstance(stream, ContentStream):
        return tables
    try:
        program: Any = TTFont(io.BytesIO(stream.buffer), lazy=True)
        # Numeric glyph names spare fontTools from deriving thousands of names from the `cmap`.
        program.setGlyphOrder(list(map(str, range(program["maxp"].numGlyphs))))
        characters_by_glyph: dict[int, list[str]] = {}
        for code_point, glyph_name in sorted((program.getBestCmap() or {}).items()):
            if unicodedata.category(chr(code_point)) not in ("Co", "Cc", "Cs", "Cn"):
                characters_by_glyph.setdefault(program.getGlyphID(glyph_name), []).append(chr(code_point))
        glyph_by_code, offsets = font.cid2gid, program["loca"].locations
        outlines = program.getTableData("glyf")
        max_dot_width = _MAX_DOT_EMS * program["head"].unitsPerEm

        def get_record(glyph: int) -> bytes:
            return outlines[offsets[glyph] : offsets[glyph + 1]] if 0 < glyph < len(offsets) - 1 else b""

        for code in {*font.widths, *_list_mapped_codes(font), *characters_by_glyph}:
            glyph = glyph_by_code.get(code, 0) if isinstance(glyph_by_code, dict) else code
            if glyph and glyph in characters_by_glyph:
                tables.characters[code] = characters_by_glyph[glyph]
            record = get_record(glyph)
            if record[:1] == b"\xff":  # A composite glyph has a negative contour count.
                tables.composite_codes.add(code)
                table = program["glyf"]
                components = map(int, table[str(glyph)].getComponentNames(table)[1:])
                tables.dots[code] = _count_dots(map(get_record, components), max_dot_width)
            elif not font.hdisp(code):
                tables.dots[code] = _count_dots([record], max_dot_width)
    except MemoryError:
        raise
    except Exception:  # Subsetters omit tables, and fontTools raises many types for a malformed one.
        return FontTables({}, set(), {})
    return tables


def _count_dots(glyph_records: Iterable[bytes], max_dot_width: float) -> DotPattern:
    """Return the dots in the `glyf` entries `glyph_records`. Each contour is a dot, unless it is wide."""
    headers = [struct.unpack_from(">5h", record) for record in glyph_records if record]
    return tuple(
        -contour_count if y_min < 0 else contour_count
        for contour_count, x_min, y_min, x_max, _ in headers
        if x_max - x_min < max_dot_width * contour_count
    )


def contradicts_unicode_map(font: Font, tables: FontTables) -> bool:
    """Return whether the ToUnicode map of `font` gives most letters of `tables` another letter."""
    agreements = [
        is_equivalent(text, tables.characters[code])
        for code, text in _list_mapped_codes(font).items()
        if code in tables.characters and _LETTER.match(tables.characters[code][0])
        # A legacy font has Latin letters in its `cmap`, and a ToUnicode map into another script is right.
        if text.isascii() or not tables.characters[code][0] < "\u0250"
    ]
    return len(agreements) >= _MIN_COMPARED_LETTERS and sum(agreements) < len(agreements) / 2


def is_equivalent(text: str, characters: list[str]) -> bool:
    """Return whether `text` equals one of `characters`, apart from contextual forms."""
    return unicodedata.normalize("NFKC", text) in (unicodedata.normalize("NFKC", item) for item in characters)


def _list_mapped_codes(font: Font) -> dict[int, str]:
    unicode_map = font.tounicode if isinstance(font, CIDFont) else None
    entries = unicode_map.bytes2unicode.items() if unicode_map else ()
    return {int.from_bytes(code): text for code, text in entries}
