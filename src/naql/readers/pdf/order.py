"""Convert text from visual order to logical order, for right-to-left (RTL) and Indic scripts."""

import re
import unicodedata
from collections import Counter

import regex

from naql.readers.pdf.placeholders import PRE_BASE_PREFIX, UNMAPPED

RTL_LETTERS = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]+")
_LTR_LETTERS = regex.compile(r"\p{Bidi_Class=L}+")

_RTL = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
_LTR = r"[\p{Bidi_Class=L}&&[\p{L}\p{M}]]"
_NUMBER = r"\d+(?:[.,:/٫٬]\d+)*"
# A comma that follows a space was placed by right-to-left rules, and separates two runs.
_LTR_WORDS = rf"[0-9]*{_LTR}(?:(?:(?! [,،؛])[^{_RTL}\p{{Nd}}])*?(?:{_LTR}|[0-9]))*"
_MAYBE_LTR = re.compile(r"[0-9A-Za-z\xc0-\u058f\u0660-\u0669\u06f0-\u06f9\u0900-\u1fff\u2070-\U000dffff]")
"""A fast superset of the characters in an `_LTR_RUN`, apart from brackets."""

_LTR_RUN = regex.compile(rf"(?V1)([(\[{{] ?)?({_LTR_WORDS})( ?[)\]}}])?|{_NUMBER}")
_RTL_RUN = regex.compile(rf"(?V1)\p{{Mn}}*[{_RTL}](?:[^{_LTR}]*[{_RTL}])?")

_SAMPLE_LENGTH = 300
_MIRROR_TABLE = str.maketrans("()[]{}«»", ")(][}{»«")
_BRACKET = re.compile(r"[()\[\]{}]")
_LINE_WITH_BRACKET = re.compile(r"(?m)^[^\n()\[\]«»]*+[()\[\]«»].*")
_CORRECT_BRACKET = regex.compile(r"(?<!\S)[(\[«]\w|\w[)\]»](?!\w)")
_MIRRORED_BRACKET = regex.compile(r"(?<!\S)[)\]»]\w|\w[(\[«](?!\w)")

_VIRAMA = r"\p{InSC=Virama}"
_CONSONANT = rf"(?:[\p{{InSC=Consonant}}\p{{InSC=Consonant_Dead}}]\p{{InSC=Nukta}}?|{UNMAPPED})"
PRE_BASE_CANDIDATE = regex.compile(rf"\p{{InPC=Left}}|{_VIRAMA}\p{{InSC=Consonant}}")
"""An Indic vowel sign or consonant sign that may be drawn before its base consonant."""
_TAGGED_CANDIDATE = regex.compile(rf"{PRE_BASE_PREFIX}({PRE_BASE_CANDIDATE.pattern})")
_UNATTACHED_CANDIDATE = regex.compile(rf"(?<!{_CONSONANT}){_TAGGED_CANDIDATE.pattern}")
CONSONANT_CLUSTER = rf"{_CONSONANT}(?:{PRE_BASE_PREFIX}?{_VIRAMA}\u200d?{_CONSONANT})*"


def to_visual_order(text: str) -> str:
    """Prepare the `text` of one glyph or ActualText entry to be reordered with the rest of its line."""
    if PRE_BASE_CANDIDATE.fullmatch(text):
        return PRE_BASE_PREFIX + text
    return _reverse_rtl_text(text) if len(text) > 1 and RTL_LETTERS.search(text) else text


def is_mostly_rtl(text: str) -> bool:
    """Return whether RTL letters dominate `text`. They weigh more, because their scripts omit vowels."""
    text = text[:: len(text) // _SAMPLE_LENGTH | 1]
    return 1.5 * sum(map(len, RTL_LETTERS.findall(text))) > sum(map(len, _LTR_LETTERS.findall(text)))


def to_logical_order(visual_line: str, page_is_rtl: bool) -> str:
    """Convert `visual_line`, which contains RTL letters and is ordered left to right, to logical order."""
    if page_is_rtl or is_mostly_rtl(visual_line):
        return _reverse_rtl_text(visual_line)
    return _RTL_RUN.sub(lambda run: _reverse_rtl_text(run[0]), visual_line)


def _reverse_rtl_text(text: str) -> str:
    """Reverse `text`, preserving the internal order of its left-to-right runs and numbers."""
    segments = _split_directions(text)
    segments[::2] = [segment[::-1] for segment in segments[::2]]
    return "".join(reversed(segments))


def _split_directions(text: str) -> list[str]:
    """Split `text` into right-to-left segments, at the even indices, and left-to-right ones between them."""
    segments, offset = [], 0
    while (first := _MAYBE_LTR.search(text, offset)) and (
        run := _LTR_RUN.search(text, max(first.start() - 2, offset))
    ):
        start, end = run.span()
        if words := run[2]:
            # An outer bracket belongs to the run only if it pairs with a bracket inside, as in `f(x)`.
            brackets = _BRACKET.findall(words)
            start = start if brackets and brackets[0] in ")]}" else run.start(2)
            end = end if brackets and brackets[-1] in "([{" else run.end(2)
        segments += [text[offset:start], text[start:end]]
        offset = end
    return [*segments, text[offset:]]


def fix_mirrored_brackets(text: str) -> str:
    """Swap the opening and closing brackets in the RTL parts of `text` if most of them are reversed.

    In RTL text, some producers map a bracket glyph by its shape, and others by its logical character.
    """

    def swap_brackets(line: re.Match[str]) -> str:
        if not RTL_LETTERS.search(line[0]):
            return line[0]
        if not is_rtl and not is_mostly_rtl(line[0]):
            return _RTL_RUN.sub(lambda run: run[0].translate(_MIRROR_TABLE), line[0])
        segments = _split_directions(line[0])
        segments[::2] = [segment.translate(_MIRROR_TABLE) for segment in segments[::2]]
        return "".join(segments)

    if not RTL_LETTERS.search(text):
        return text
    is_rtl = is_mostly_rtl(text)
    sample = "\n".join(list(filter(RTL_LETTERS.search, _LINE_WITH_BRACKET.findall(text)))[:300])
    is_mirrored = _score_brackets(_LINE_WITH_BRACKET.sub(swap_brackets, sample)) > _score_brackets(sample)
    return _LINE_WITH_BRACKET.sub(swap_brackets, text) if is_mirrored else text


def _score_brackets(text: str) -> int:
    return len(_CORRECT_BRACKET.findall(text)) - len(_MIRRORED_BRACKET.findall(text))


def reorder_pre_base_signs(text: str) -> str:
    """Move every Indic sign in `text` that was drawn before its consonant cluster to after it.

    A sign is classified as pre-base if it often occurs in `text` without a preceding consonant.
    """
    if PRE_BASE_PREFIX not in text:
        return text
    total_counts = Counter(_TAGGED_CANDIDATE.findall(text))
    unattached_counts = Counter(_UNATTACHED_CANDIDATE.findall(text))
    pre_base = "|".join(
        candidate for candidate, count in unattached_counts.items() if count > 0.15 * total_counts[candidate]
    )
    if not pre_base:
        return text.replace(PRE_BASE_PREFIX, "")

    def move_after_cluster(match: regex.Match[str]) -> str:
        return match[2] + "".join(reversed(match.captures(1)))

    cluster = CONSONANT_CLUSTER.replace(f"{PRE_BASE_PREFIX}?", f"(?:{PRE_BASE_PREFIX}(?!{pre_base}))?")
    text = regex.sub(rf"(?:{PRE_BASE_PREFIX}({pre_base}))+({cluster})", move_after_cluster, text)
    return unicodedata.normalize("NFC", text.replace(PRE_BASE_PREFIX, ""))
