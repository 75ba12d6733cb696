"""Identify the dotless ligatures of Word's PDFs, as in Calibri, with the language packs' word lists.

Such a font draws a pair of letters as a dotless ligature and separate dots. Word maps each of these glyphs
to a letter of the first word that used it, and embeds no `GSUB` table. So its map gives only the shape of
the first letter, and the ligature and its dots together have to be inferred.
"""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import chain, product
from typing import NamedTuple

import regex

from naql.readers.pdf.lexicon import detect_pack, find_completions, normalize_context
from naql.readers.pdf.placeholders import DOTS, UNMAPPED
from naql.readers.pdf.truetype import DotPattern
lazy from naql.text.pack import LanguagePack

_MAX_CONTEXTS = 25
_MAX_CLUSTERS = 400
_UNLIKELY = 0.03
_SAMPLE_LENGTH = 20_000

_DOTTED_GLYPH = re.compile(f"({UNMAPPED}){DOTS}")
_CLUSTER = re.compile(f"({UNMAPPED}{DOTS}*)")
_DOTS = re.compile(DOTS)
_WORD = regex.compile(rf"(?:[\p{{L}}\p{{M}}\p{{Join_Control}}]|{UNMAPPED}|{DOTS})+")

# Unicode joining groups whose letters differ only in their dots, at the start and the end of a ligature.
_COMMON_SHAPES = ["Feh Qaf", "Kaf Gaf", "Hah", "Seen", "Sad", "Tah", "Ain", "Reh", "Dal", "Heh Heh_Goal"]
_FIRST_SHAPES = ["Beh Noon Yeh Farsi_Yeh", *_COMMON_SHAPES]
_USUAL_LAST_SHAPES = ["Yeh Farsi_Yeh", "Yeh_Barree", "Noon", "Reh"]
_LAST_SHAPES = [*_USUAL_LAST_SHAPES, "Beh", *_COMMON_SHAPES]


class LigaturePart(NamedTuple):
    """A glyph that may be a dotless ligature or its dots."""

    text: str
    """Its ToUnicode entry."""
    dots: DotPattern
    dots_by_letter: dict[str, set[DotPattern]]
    """The dots of the other letters of its font, in each of their forms."""


def resolve_ligatures(text: str, parts: dict[str, LigaturePart]) -> str:
    """Replace the placeholders in `text` that are keys of `parts` with letters."""
    mapped_texts = {ord(placeholder): part.text for placeholder, part in parts.items()}
    dotted_glyphs = {glyph for glyph in _DOTTED_GLYPH.findall(text) if glyph in parts}
    text = text.translate(
        {
            code: letters
            for code, letters in mapped_texts.items()
            if chr(code) not in dotted_glyphs and not _DOTS.match(chr(code))
        }
    )
    pack = detect_pack(_WORD.findall(text[:_SAMPLE_LENGTH])) if dotted_glyphs else None
    letters_by_cluster: dict[str, str] = {}

    def get_letters(cluster: re.Match[str]) -> str:
        return letters_by_cluster.get(cluster[0]) or cluster[0][0].translate(mapped_texts)

    if pack:
        words = [_CLUSTER.split(word) for word in dict.fromkeys(_WORD.findall(text))]
        for _ in range(2):  # The second round resolves words with two ligatures.
            contexts: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
            for word in words:
                for index in range(1, len(word), 2):
                    if word[index][0] in dotted_glyphs and len(contexts[word[index]]) < _MAX_CONTEXTS:
                        prefix, suffix = "".join(word[:index]), "".join(word[index + 1 :])
                        contexts[word[index]].append(
                            (_CLUSTER.sub(get_letters, prefix), _CLUSTER.sub(get_letters, suffix))
                        )
            letters_by_cluster = _infer_clusters(contexts, parts, pack)
    return _DOTS.sub("", _CLUSTER.sub(get_letters, text))


def _infer_clusters(
    contexts: dict[str, list[tuple[str, str]]], parts: dict[str, LigaturePart], pack: LanguagePack
) -> dict[str, str]:
    """Return the letters of each cluster, a ligature with its dots, from its (prefix, suffix) `contexts`."""
    clusters = sorted(contexts, key=lambda cluster: -len(contexts[cluster]))[:_MAX_CLUSTERS]
    mapped_letters = dict(
        zip(parts, pack.normalize_words([part.text for part in parts.values()]), strict=True)
    )
    completions = [
        (cluster, _find_completions_by_shape(context, mapped_letters[cluster[0]][:1], pack))
        for cluster in clusters
        for context in contexts[cluster]
    ]
    # Some fonts draw every single letter as a dotless shape and dots, and have no such ligatures.
    length = max((2, 1), key=lambda size: sum(size in map(len, found) for _, found in completions))
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    shape_votes: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for cluster, found in completions:
        total_weight = sum(weight for letters, weight in found.items() if len(letters) == length)
        for letters, weight in found.items():
            if len(letters) == length:
                # The glyphs count for more than the frequency of the word.
                vote = (1 + weight / total_weight) * _compare_dots(cluster, letters, parts)
                vote *= 1 if length == 1 or _get_last_shape(letters[1]) in _USUAL_LAST_SHAPES else _UNLIKELY
                votes[cluster][letters] += round(1000 * vote)
                shape_votes[cluster[0]][_get_shape(letters)] += round(1000 * vote)
    letters_by_cluster = {}
    for cluster in clusters:
        # All clusters of a ligature have its shape, so a frequent cluster corrects a rare one.
        shapes = shape_votes[cluster[0]]
        shape = max(shapes, key=shapes.__getitem__, default=_get_shape(mapped_letters[cluster[0]]))
        candidates = _list_spellings(shape, parts[cluster[0]])
        candidates += [letters for letters in votes[cluster] if _get_shape(letters) == shape]
        letters_by_cluster[cluster] = max(
            candidates,
            key=lambda letters: (
                (votes[cluster][letters] + 1) * _compare_dots(cluster, letters, parts) ** 3,
                pack.normalize_words([letters]) == [letters],
            ),
            default="",
        )
    return letters_by_cluster


def _list_spellings(shape: tuple[str, ...], part: LigaturePart) -> list[str]:
    """Return all strings of the given `shape` that the letters in the font of `part` form."""
    alphabet = [letter for letter in part.dots_by_letter if len(letter) == 1]
    choices = (
        [letter for letter in alphabet if get_shape(letter) == letter_shape]
        for get_shape, letter_shape in zip((_get_first_shape, _get_last_shape), shape, strict=False)
    )
    return list(map("".join, product(*choices)))


def _compare_dots(cluster: str, letters: str, parts: dict[str, LigaturePart]) -> float:
    """Return the plausibility, from `_UNLIKELY` to 1, that `letters` have the dots of `cluster`."""
    dots = sorted(count for glyph in cluster for count in parts[glyph].dots)
    patterns = [parts[cluster[0]].dots_by_letter.get(letter, set()) for letter in letters]
    if len(letters) == 2:
        # A yeh has dots only where it joins the next letter.
        patterns[0] = patterns[0] - {()} or patterns[0]
        patterns[1] = {()} if _get_last_shape(letters[1]).startswith("Yeh") else patterns[1]
    if not all(patterns):
        return 0.3  # The embedded subset of the font lacks the letter.
    return 1 if any(sorted(chain(*choice)) == dots for choice in product(*patterns)) else _UNLIKELY


def _find_completions_by_shape(context: tuple[str, str], letter: str, pack: LanguagePack) -> dict[str, float]:
    """Return the completions of `context` whose first letter has the shape of `letter`, with weights."""
    prefix, suffix = normalize_context(context, pack)
    return {
        letters: weight
        for letters, weight in find_completions(prefix, suffix, pack).items()
        if _get_first_shape(letters[:1]) == _get_first_shape(letter)
    }


def _get_shape(letters: str) -> tuple[str, ...]:
    """Return a key that is equal for one or two `letters` that differ only in their dots."""
    return (_get_first_shape(letters[:1]), *map(_get_last_shape, letters[1:2]))


@cache
def _get_first_shape(letter: str) -> str:
    return _find_shape(letter, _FIRST_SHAPES)


@cache
def _get_last_shape(letter: str) -> str:
    return _find_shape(letter, _LAST_SHAPES)


def _find_shape(letter: str, shapes: list[str]) -> str:
    """Return the item of `shapes` that names the joining group of `letter`, or else `letter`."""
    for shape in shapes:
        if any(regex.match(rf"\p{{Joining_Group={name}}}", letter) for name in shape.split()):
            return shape
    return letter
