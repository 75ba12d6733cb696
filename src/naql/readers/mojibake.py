"""Detect mojibake: text garbled by a wrong encoding, or by a font with no valid glyph-to-Unicode map."""

import re
from typing import NamedTuple

REPLACEMENT_CHARACTER = "\ufffd"

_WINDOW_LENGTH = 120
_MIN_GARBLED_WORDS = 8
_MIN_LOST_LETTERS, _MAX_LOST_PER_LETTER = 20, 0.4
_UNREADABLE_FRACTION, _MIN_GARBLED_FRACTION = 0.45, 0.15

_INVALID_CHARACTERS = r"\x00-\x08\x0e-\x1b\x7f-\x9f\ue000-\uf8ff\ufffd"
_RARE_SYMBOLS = "¡-ª¬®¯¶¸-º¿ƒˆ˜†‡‰™"
_SYMBOLS = rf"\\\[\]{{}}|^~°-³µ·¼-¾×÷{_RARE_SYMBOLS}"
_LETTERS = "A-Za-zÀ-ÖØ-öø-ÿŒœŠšŸŽž"
_LOST_LETTERS_REASON = (
    "its letters are lost, as when a font has no Unicode map (InPage and some PDF makers) or the text was "
    "saved in the wrong encoding; ask for the original as DOCX, or run OCR"
)
_LEGACY_FONT_REASON = (
    "it is typed in a legacy font that draws other letters than it stores (such as ML-TT or InPage fonts), "
    "or was saved in the wrong encoding; convert it to Unicode, or run OCR"
)
_LOST_LETTERS = re.compile(rf"[{_INVALID_CHARACTERS}]\S|\S[{_INVALID_CHARACTERS}]|(?<!\w)\?\?")
_IRREGULAR_WORD = re.compile(
    rf"[a-zß-öø-ÿ][A-ZÀ-ÖØ-Þ]|[{_LETTERS}][{_SYMBOLS}]+[{_LETTERS}]|[À-ÿ][{_SYMBOLS}]|[À-ÿ]{{4}}"
)
"""Most words in a legacy font match, but so do identifiers, chemical formulas, units and transcriptions."""

_LEGACY_WORD = re.compile(
    rf"[a-zß-öø-ÿ][À-ÖØ-Þ]|[{_LETTERS}][{_RARE_SYMBOLS}]+[{_LETTERS}]|[À-ÖØ-öø-ÿ][{_RARE_SYMBOLS}]"
    r"|[À-ÖØ-öø-ÿ][°-µ·¼-¾][^ -~]|[À-ÖØ-öø-ÿ]{4}"
)
"""Fewer words in a legacy font match, and hardly any in ordinary text."""

_MIN_LEGACY_WORD_FRACTION = 0.1
"""The fraction of the irregular words that must match `_LEGACY_WORD`."""

_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_VOWEL = re.compile("(?i)[aeiouy]")
# A long run counts as several words, because the spaces may be garbled too.
_WORD = re.compile(r"\S{3,12}")
_SUSPICIOUS_CHARACTER = re.compile(rf"[A-Z?À-ÿ{_INVALID_CHARACTERS}{_SYMBOLS}](?<![^a-zß-ÿ][A-Z])(?<![^?]\?)")


class Diagnosis(NamedTuple):
    """The extent and the likely cause of the mojibake in a text."""

    word_fraction: float
    """The fraction of words that are garbled."""
    reason: str

    @property
    def is_unreadable(self) -> bool:
        return self.word_fraction >= _UNREADABLE_FRACTION


def detect_mojibake(text: str) -> Diagnosis | None:
    """Diagnose an evenly spaced sample of `text`. Return None if too few of its words are garbled."""
    small_sample = _sample_windows(text, 6)
    if len(_SUSPICIOUS_CHARACTER.findall(small_sample)) < max(_MIN_GARBLED_WORDS, len(small_sample) / 100):
        return None
    words = _WORD.findall(_sample_windows(text, 200))
    lost_words = {*filter(_LOST_LETTERS.search, words)}
    irregular_words = {*filter(_IRREGULAR_WORD.search, words)}
    legacy_words = irregular_words if _is_legacy_encoding(words, irregular_words) else set()
    garbled_count = sum(word in lost_words or word in legacy_words for word in words)
    if garbled_count < max(_MIN_GARBLED_WORDS, _MIN_GARBLED_FRACTION * len(words)):
        return None
    reason = _LEGACY_FONT_REASON if len(legacy_words) > len(lost_words) else _LOST_LETTERS_REASON
    return Diagnosis(garbled_count / len(words), f"the text is garbled: {reason}")


def detect_lost_letters(text: str) -> Diagnosis | None:
    """Diagnose `text` as unreadable if much of it is `REPLACEMENT_CHARACTER`, however short its words are.

    In a font with a glyph for each ligature, an unmapped word is one or two characters long.
    """
    lost_count = text.count(REPLACEMENT_CHARACTER)
    if lost_count < _MIN_LOST_LETTERS or lost_count < _MAX_LOST_PER_LETTER * sum(map(str.isalpha, text)):
        return None
    return Diagnosis(1.0, f"the text is garbled: {_LOST_LETTERS_REASON}")


def _is_legacy_encoding(words: list[str], irregular_words: set[str]) -> bool:
    """Return whether the `irregular_words` among `words` come from a legacy font, not from a notation."""
    if sum(map(bool, map(_LEGACY_WORD.search, irregular_words))) >= _MIN_LEGACY_WORD_FRACTION * len(
        irregular_words
    ):
        return True
    # In a legacy font that uses only ASCII, even the words that look regular cannot be pronounced.
    plain_words = {*filter(_PLAIN_WORD.fullmatch, words)}
    return sum(not _VOWEL.search(word) for word in plain_words) >= max(
        _MIN_GARBLED_WORDS, len(plain_words) / 3
    )


def _sample_windows(text: str, window_count: int) -> str:
    if len(text) <= window_count * _WINDOW_LENGTH:
        return text
    return " ".join(
        [text[start : start + _WINDOW_LENGTH] for start in range(0, len(text), len(text) // window_count)]
    )
