"""Convert text in legacy fonts, which draw the letters of one script at the codes of another.

A reader replaces each character in such a font with a placeholder. The conversion runs on the assembled text,
because it reorders signs within words, and a word may span several runs.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import groupby

from naql.registry import discovery
from naql.registry.protocols import LegacyEncoding

# Private-use code points, which are left-to-right. The PDF reader uses those below.
_FIRST_PLACEHOLDER, _LAST_PLACEHOLDER = 0xFC000, 0xFFFFD
_PLACEHOLDER_RUN = re.compile(f"([{chr(_FIRST_PLACEHOLDER)}-{chr(_LAST_PLACEHOLDER)}]+)")
_GLYPH_CODE = re.compile(r"[!-~\xa1-\u02ff\u03a9\u03c0\u2010-\u2027\u2030-\u25ca\uf021-\uf0ff\ufb01\ufb02]")
"""Covers Windows-1252, Mac OS Roman, and the private-use codes of a symbol font."""

_SYMBOL_OFFSET = 0xF000

_placeholders: dict[tuple[LegacyEncoding, str], str] = {}
_originals: dict[str, tuple[LegacyEncoding, str]] = {}


@lru_cache(maxsize=1024)
def find_legacy_encoding(font_name: str) -> LegacyEncoding | None:
    """Return the encoding that a plugin supplies for the font `font_name`, or None for a Unicode font."""
    encodings = _load_encodings() if font_name else []
    return next((encoding for encoding in encodings if encoding.accepts(font_name)), None)


@cache
def _load_encodings() -> list[LegacyEncoding]:
    return discovery.collect_hook_items("naql_legacy_encodings")


def mark_legacy_text(text: str, encoding: LegacyEncoding) -> str:
    """Replace the glyph codes in `text` with placeholders for `decode_legacy_text`."""

    def get_placeholder(match: re.Match[str]) -> str:
        key = encoding, match[0]
        if key not in _placeholders:
            _placeholders[key] = chr(_FIRST_PLACEHOLDER + len(_placeholders))
            code = ord(match[0]) - _SYMBOL_OFFSET
            character = bytes([code]).decode("cp1252", "ignore") if 0 < code < 0x100 else match[0]
            _originals[_placeholders[key]] = encoding, character
        return _placeholders[key]

    return _GLYPH_CODE.sub(get_placeholder, text)


def decode_legacy_text(text: str) -> str:
    """Replace the placeholders in `text` with Unicode text."""
    if not _originals:
        return text
    parts: list[str] = []
    indices_by_encoding = defaultdict(list)
    for index, segment in enumerate(_PLACEHOLDER_RUN.split(text)):
        if index % 2 == 0:
            parts.append(segment)
            continue
        for encoding, entries in groupby(filter(None, map(_originals.get, segment)), lambda entry: entry[0]):
            indices_by_encoding[encoding].append(len(parts))
            parts.append("".join([character for _, character in entries]))
    for encoding, indices in indices_by_encoding.items():
        for index, word in zip(indices, encoding.decode([parts[index] for index in indices]), strict=True):
            parts[index] = word
    return "".join(parts)
