"""Convert Malayalam typed in legacy 8-bit fonts to Unicode, with the glyph maps of libindic."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

lazy from libindic.unicode_conversion_maps import maps

from naql.plugin import LanguagePack

MAP_NAMES_BY_FONT = {
    # The typefaces of a series share one layout, but documents often name the wrong series.
    r"ML[BW]{0,2}[-_ ]?TT|FML": ("ML-TTKarthika", "MLB-TTIndulekha"),
    r"Manorama|Panchari": ("Manorama", "panchari"),
    r"Matweb": ("Matweb",),
    r"Haritha": ("Haritha",),
}
"""The candidate maps, the likeliest first, for the fonts whose names start with each pattern."""

_CORRECTIONS = {
    # The hyphen is an invisible line-break opportunity. The other codes are duplicates of common glyphs.
    "ML-TTKarthika": {"-": "", "ð": "ൽ", "ñ": "ല്ല", "ò": "ന്മ", "ó": "ന്ന", "ô": "ഞ്ച"},
}
_CONSONANT = "[ക-ഺ]"
_PRE_BASE = "\0"
"""Precedes a sign whose glyph is typed before its consonant."""

_PRE_BASE_SIGNS = ("െ", "േ", "ൈ", "്ര")
_VISUAL_SYLLABLE = re.compile(rf"((?:{_PRE_BASE}[െേൈ])*)(?:{_PRE_BASE}(്ര))?(എ|{_CONSONANT}(?:്{_CONSONANT})*)")
_VISIBLE_VIRAMA = "\1"
"""A virama with a glyph of its own ends the cluster: a following pre-base sign is typed after it."""

_COMPOSITIONS = {"െെ": "ൈ", "എെ": "ഐ", "ഇൗ": "ഈ", "ഉൗ": "ഊ", "ഒാ": "ഓ", "ഒൗ": "ഔ"}
_LONG_WORD = re.compile("[ഀ-ൿ]{4,}")
_SAMPLE_SIZE = 500
_MIN_WORDS_TO_JUDGE = 20
_MIN_KNOWN_FRACTION = 0.15
_MAC_TO_WINDOWS = {
    ord(bytes([code]).decode("mac_roman")): bytes([code]).decode("cp1252", "ignore")
    for code in range(128, 256)
}
"""Some PDF producers name the glyphs of these fonts after Mac OS Roman."""


@dataclass(frozen=True)
class MalayalamEncoding:
    """A `LegacyEncoding` that uses whichever of `map_names` gives the most words that `pack` knows."""

    font_pattern: str
    map_names: tuple[str, ...]
    pack: LanguagePack

    def accepts(self, font_name: str) -> bool:
        return bool(re.match(self.font_pattern, font_name, re.IGNORECASE))

    def decode(self, words: Sequence[str]) -> Sequence[str]:
        sample = words[:: len(words) // _SAMPLE_SIZE + 1]
        known_counts = {
            (name, is_mac): self._count_known_words(_convert_words(sample, name, is_mac))
            for name in self.map_names
            for is_mac in (False, True)
        }
        best = max(known_counts, key=known_counts.__getitem__)
        long_word_count = sum(len(word) >= 4 for word in sample)
        if (
            long_word_count >= _MIN_WORDS_TO_JUDGE
            and known_counts[best] < _MIN_KNOWN_FRACTION * long_word_count
        ):
            return words  # The layout is unknown, or this is Latin text that only names the font.
        return _convert_words(words, *best)

    def _count_known_words(self, words: list[str]) -> int:
        forms = self.pack.normalize_words(_LONG_WORD.findall(" ".join(words)))
        return sum(form in self.pack.frequencies for form in forms)


def _convert_words(words: Sequence[str], map_name: str, is_mac: bool) -> list[str]:
    text = "\n".join(words)
    text = (text.translate(_MAC_TO_WINDOWS) if is_mac else text).translate(_build_table(map_name))
    text = _VISUAL_SYLLABLE.sub(lambda match: match[3] + (match[2] or "") + match[1], text)
    text = text.replace(_PRE_BASE, "").replace(_VISIBLE_VIRAMA, "്")
    for parts, letter in _COMPOSITIONS.items():
        text = text.replace(parts, letter)
    return unicodedata.normalize("NFC", text).split("\n")


@cache
def _build_table(map_name: str) -> dict[int, str]:
    """Return the translation table of single glyphs. `_convert_words` composes the sequences."""
    glyphs = {code: text.replace("\u200c", "") for code, text in maps[map_name].items() if len(code) == 1}
    return {
        ord(code): _PRE_BASE + text if text in _PRE_BASE_SIGNS else _VISIBLE_VIRAMA if text == "്" else text
        for code, text in (glyphs | _CORRECTIONS.get(map_name, {})).items()
    }
