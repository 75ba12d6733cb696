"""Decides whether a short text is a bibliographic reference, from its structure and its words."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import regex

from naql.exclusions.keywords import Keywords, split_words
from naql.exclusions.punctuation import MATH_SYMBOL

YEAR = r"(?<![\d.])(?:1[1-9]|20)\d\d(?!\d)"
"""Matches in the result of `fold_digits`. The range includes the Hijri and Kollam calendars."""

YEAR_SUFFIX = r"(?:\p{L}|\ ?\p{Lo}(?:[.\ ]{1,2}\p{Lo})?\.?)?"
URL = re.compile(r"(?i)(?:https?: ?/ ?/|www\.|\bdoi: ?|\b10\.\d{4,}/)\S*")

_MIN_SCORE, _CONCLUSIVE_EVIDENCE = 2, 4
_WORDS_PER_PENALTY = 25
_MAX_TITLE_STOPWORD_FRACTION = 0.35
_MAX_FIELD_WORDS = 3.5

_NON_ASCII_DIGIT = re.compile(r"[^\D0-9]")
_FIELD_SEPARATOR = regex.compile(r"[\p{Terminal_Punctuation}()|]+|\s[‐-―-]\s")
_INLINE_CITATION = regex.compile(rf"(?<=\w )\(\p{{L}}[^():\d]{{1,40}}[,،] {YEAR}[^()]{{0,12}}\)")
_VERB_AFTER_YEAR = regex.compile(rf"\({YEAR}\) \p{{Ll}}{{3}}")
_COMMA_OR_DIGIT = re.compile(r"[,،\d]")
_NAME = r"\p{Lu}[\p{L}\p{M}'’-]++"
_UNCASED_WORDS = r"(?:[\p{Lo}\p{M}\p{Cf}]++[ .]{0,2}){1,3}"
_WEIGHTED_PATTERNS = (
    # The authors come first: with initials, inverted, or in a script without capitals.
    (
        1.5,
        rf"""^(?: (?:\p{{L}}++\ ){{0,2}}{_NAME},?\ (?:\p{{Lu}}{{1,3}}[.,]|\p{{Lu}}{{1,2}}\ \()
                | (?:\p{{Lu}}\.[ -]?){{1,3}}{_NAME}
                | {_NAME},\ {_NAME}(?:\ \p{{Lu}}\p{{L}}*+)?\ ?[.(] )""",
    ),
    (0.75, rf"^{_UNCASED_WORDS}[,،؛]\ ?{_UNCASED_WORDS}[.,،؛۔:(]"),
    # The year is a field of its own, not a part of a clause.
    (1.5, rf"\(\ ?{YEAR}{YEAR_SUFFIX}(?:,[^()]{{1,20}})?\ ?\)(?!,?\ \p{{Ll}})"),
    (1.5, rf"[.,،؛۔:][”\"»]?\ ?(?:\p{{Lu}}\p{{L}}++\.?\ )?{YEAR}{YEAR_SUFFIX}\)?\ ?(?:[.,،؛۔;:]|$)"),
    # The place and the publisher.
    (1, r"[.,،؛۔)(]\ ?(?:[\p{Lu}\p{Lo}][\p{L}\p{M}\p{Cf}]++\ ?){1,2}:\ ?[\p{Lu}\p{Lo}]"),
    # A volume with its issue, and a page range.
    (1, r"\d\ ?\(\d{1,3}\)"),
    (1, r"[.,:،]\ ?\d{1,5}\ ?[‐-―-]{1,2}\ ?\d{1,5}\ ?(?:[.,،۔]|$)"),
    # A quoted title that is a field.
    (0.75, r"(?:^|[.,،:]\ )[“\"«‘][^“”\"«»]{10,200}(?:[.,][”\"’]|[”\"»’][.,،])"),
)


class ReferenceScore(NamedTuple):
    evidence: float
    """The total weight of the features of a reference."""
    prose_word_count: int
    word_count: int
    is_reference: bool


def fold_digits(text: str) -> str:
    """Return `text` with the digits of every script replaced by ASCII digits. Offsets do not change."""
    return (
        text
        if text.isascii()
        else _NON_ASCII_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
    )


def score_reference(entry: str, keywords: Keywords) -> ReferenceScore:
    """Weigh the features of a reference in `entry` against those of prose. `entry` has no list marker."""
    entry, url_count = URL.subn("", fold_digits(" ".join(entry.split())))
    entry = _INLINE_CITATION.sub("", entry).strip()
    words = split_words(entry)
    forms = keywords.normalize_words(words)
    field_count = sum(bool(field.strip()) for field in _FIELD_SEPARATOR.split(entry))
    cue_count = len(keywords.reference_words.intersection(forms))
    has_locator = not keywords.locator_words.isdisjoint(forms) and any(map(str.isdecimal, entry))
    is_title_case = len(words) >= 3 and 2 * sum(word[0].isupper() for word in words) > len(words)
    evidence = (
        sum(weight for weight, feature in _compile_features() if feature.search(entry))
        + 2.5 * bool(url_count)
        + min(cue_count, 2)
        + has_locator
        + 0.75 * (field_count >= 3 and len(words) <= _MAX_FIELD_WORDS * field_count)
        + is_title_case
    )
    if is_title_case:
        forms = [form for word, form in zip(words, forms, strict=True) if not word.istitle()]
    prose_word_count = keywords.count_prose_words(forms) + bool(_VERB_AFTER_YEAR.search(entry))
    stopword_count = sum(len(form) > 1 and form in keywords.pack.stopwords for form in forms)
    penalty = prose_word_count + max(stopword_count - _MAX_TITLE_STOPWORD_FRACTION * len(words), 0) / 2
    if evidence >= _CONCLUSIVE_EVIDENCE and len(words) <= _WORDS_PER_PENALTY:
        penalty = min(penalty, 1)  # The title is a sentence.
    elif cue_count and not prose_word_count:
        penalty -= 0.5
    penalty += max(len(words) / _WORDS_PER_PENALTY - 0.5, 0) + len(MATH_SYMBOL.findall(entry))
    has_fields = bool(url_count or field_count >= 3 or _COMMA_OR_DIGIT.search(entry))
    is_reference = has_fields and evidence - penalty >= _MIN_SCORE
    return ReferenceScore(evidence, prose_word_count, len(words), is_reference)


@cache
def _compile_features() -> list[tuple[float, regex.Pattern[str]]]:
    """Return the weighted patterns. They are slow to compile, and most checks do not need them."""
    return [(weight, regex.compile(pattern, regex.VERBOSE)) for weight, pattern in _WEIGHTED_PATTERNS]
