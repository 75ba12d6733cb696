"""Approximate phonetic keys, which match names and loanwords across scripts."""

import re
from functools import lru_cache

import numpy as np
lazy from anyascii import anyascii

from naql.numeric.arrays import mark_run_starts
from naql.text.spelling import make_character_transform

# Vowels, glides, aspiration and the choice between similar consonants vary across scripts.
_SOFT_C = re.compile(rb"c(?=[eiyh])")
_IGNORED_BYTES = bytes(set(range(256)) - set(b"bcdfgjklmnpqrstz\n"))
_CONSONANT_CLASSES = bytes.maketrans(b"cqgzjdbfm", b"kkksstppn")


def compute_phonetic_keys(words: list[str]) -> list[str]:
    """Return the phonetic key of each of `words`: its consonant classes, without adjacent repeats."""
    latin = _SOFT_C.sub(b"s", _transliterate_to_ascii("\n".join(words)).encode()).replace(b"x", b"ks")
    consonants = np.frombuffer(latin.translate(_CONSONANT_CLASSES, _IGNORED_BYTES), np.uint8)
    return (
        consonants[mark_run_starts(consonants) | (consonants == ord("\n"))]
        .tobytes()
        .decode()
        .split("\n")[: len(words)]
    )


@lru_cache(1 << 17)
def compute_phonetic_key(word: str) -> str:
    """Return the phonetic key of `word`, cached."""
    return compute_phonetic_keys([word])[0]


@make_character_transform
def _transliterate_to_ascii(character: str) -> str:
    return anyascii(character).lower()
