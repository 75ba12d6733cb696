"""Look up words and phrases in a word list, regardless of spelling variant and inflection."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from naql.text.pack import LanguagePack

_MAX_PHRASE_WORDS = 5
_WORD_OR_NEWLINE = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{Cf}'’]*|\n")
_FORM_CONFIDENCE, _STEM_CONFIDENCE, _PREFIX_CONFIDENCE = 1.0, 0.6, 0.4
_MIN_PREFIX_LENGTH = 4
_PREFIX_SEARCH_RADIUS = 12


class Sense(NamedTuple):
    """A word of the target language."""

    form: str
    stem: str
    confidence: float
    """The confidence, up to 1, that the lookup found the correct entry."""
    fraction: float
    """This word's fraction of the entry's translation: 0.5 if the translation has two content words."""


class SenseIndex:
    """An index of `headwords`. Each row of `translations` is tokenized only when a lookup finds it."""

    def __init__(
        self,
        headwords: Sequence[str],
        translations: Sequence[str],
        source: LanguagePack,
        target: LanguagePack,
    ) -> None:
        self._translations, self._source, self._target = translations, source, target
        self._rows_by_form: dict[str, list[int]] = defaultdict(list)
        self._rows_by_stems: dict[str, list[int]] = defaultdict(list)
        rows_by_headword = defaultdict(list)
        for row, headword in enumerate(headwords):
            rows_by_headword[headword].append(row)
        for rows, (forms, stems) in zip(
            rows_by_headword.values(), _tokenize_phrases(list(rows_by_headword), source), strict=True
        ):
            if 0 < len(forms) <= _MAX_PHRASE_WORDS:
                # The key omits spaces, because texts and word lists space compounds differently.
                self._rows_by_form["".join(forms)] += rows
                self._rows_by_stems[" ".join(stems)] += rows
        self._sorted_forms = sorted(self._rows_by_form)
        self._get_word_senses = lru_cache(1 << 16)(self._look_up_word)

    def look_up_sentence(self, forms: Sequence[str], stems: Sequence[str]) -> list[list[Sense] | None]:
        """Return each word's senses, most probable first, then those of the phrases that contain it.

        The item for a stopword is None.
        """
        is_content = [form not in self._source.stopwords for form in forms]
        senses_by_word = [
            self._get_word_senses(form, stem) if is_content_word else None
            for form, stem, is_content_word in zip(forms, stems, is_content, strict=True)
        ]
        for length in range(2, _MAX_PHRASE_WORDS + 1):
            for start in range(len(forms) - length + 1):
                phrase = slice(start, start + length)
                rows = self._rows_by_form.get("".join(forms[phrase]))
                rows = rows or self._rows_by_stems.get(" ".join(stems[phrase]))
                if rows and any(is_content[phrase]):
                    phrase_senses = self._build_senses(dict.fromkeys(rows, _FORM_CONFIDENCE))
                    senses_by_word[phrase] = [
                        None if senses is None else [*senses, *phrase_senses]
                        for senses in senses_by_word[phrase]
                    ]
        return senses_by_word

    def _look_up_word(self, form: str, stem: str) -> list[Sense]:
        if form[:1].isdigit() or self._is_in_target_script(form):
            return [Sense(form, self._target.stem_forms([form])[0], _FORM_CONFIDENCE, 1)]
        confidence_by_row = dict.fromkeys(self._rows_by_stems.get(stem, ()), _STEM_CONFIDENCE)
        confidence_by_row |= dict.fromkeys(self._rows_by_form.get(form, ()), _FORM_CONFIDENCE)
        return self._build_senses(
            confidence_by_row or dict.fromkeys(self._find_rows_by_prefix(form), _PREFIX_CONFIDENCE)
        )

    def _is_in_target_script(self, form: str) -> bool:
        scripts = set(self._target.scripts) - set(self._source.scripts) if self._source.scripts else ()
        return any(regex.match(rf"\p{{Script={script}}}", form) for script in scripts)

    def _find_rows_by_prefix(self, form: str) -> list[int]:
        """Return the rows of the headwords that have the longest common prefix with `form`."""
        index = bisect_left(self._sorted_forms, form)
        neighbors = self._sorted_forms[max(index - _PREFIX_SEARCH_RADIUS, 0) : index + _PREFIX_SEARCH_RADIUS]
        prefix_lengths = {neighbor: _measure_common_prefix(form, neighbor) for neighbor in neighbors}
        min_length = max([_MIN_PREFIX_LENGTH, *prefix_lengths.values()])
        return [
            row
            for neighbor in neighbors
            if prefix_lengths[neighbor] >= min_length
            for row in self._rows_by_form[neighbor]
        ]

    def _build_senses(self, confidence_by_row: dict[int, float]) -> list[Sense]:
        """Return the senses in the rows of `confidence_by_row`, most probable first and one per stem."""
        target, senses = self._target, []
        phrases = _tokenize_phrases([self._translations[row] for row in confidence_by_row], target)
        for confidence, phrase in zip(confidence_by_row.values(), phrases, strict=True):
            words = list(zip(*phrase, strict=True))
            content_words = [word for word in words if word[0] not in target.stopwords] or words
            senses += [Sense(form, stem, confidence, 1 / len(content_words)) for form, stem in content_words]
        senses.sort(
            key=lambda sense: (-sense.confidence * sense.fraction, -target.frequencies.get(sense.form, 0))
        )
        best_by_stem: dict[str, Sense] = {}
        return [sense for sense in senses if best_by_stem.setdefault(sense.stem, sense) is sense]


def _measure_common_prefix(first: str, second: str) -> int:
    """Return the length of the longest common prefix of `first` and `second`."""
    for index, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return index
    return min(len(first), len(second))


def _tokenize_phrases(phrases: list[str], pack: LanguagePack) -> list[tuple[list[str], list[str]]]:
    """Return the normalized forms and the stems of each of `phrases`."""
    text = "".join(phrase.replace("\n", " ") + "\n" for phrase in phrases)
    tokens = _WORD_OR_NEWLINE.findall(text)
    vocabulary = list(set(tokens) - {"\n"})
    forms = pack.normalize_words(vocabulary)
    form_and_stem = dict(zip(vocabulary, zip(forms, pack.stem_forms(forms), strict=True), strict=True))
    tokenized: list[tuple[list[str], list[str]]] = [([], [])]
    for token in tokens:
        if token == "\n":
            tokenized.append(([], []))
        else:
            tokenized[-1][0].append(form_and_stem[token][0])
            tokenized[-1][1].append(form_and_stem[token][1])
    return tokenized[:-1]
