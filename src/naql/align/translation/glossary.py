"""Translate word by word, using the reference text to select among a word's senses."""

import zlib
from collections.abc import Sequence
from functools import cache, cached_property

from naql.align.translation.columns import Column, build_column_pairs
from naql.align.translation.context import ReferenceContext
from naql.align.translation.senses import SenseIndex
from naql.align.translation.sentences import TranslationRequest
from naql.registry.protocols import Dictionary
from naql.text.pack import LanguagePack

_PLACEHOLDER_RANKS = slice(1000, 5000)


class WordTranslator:
    """An adapter that serves translation requests from a `Dictionary` plugin."""

    def __init__(self, dictionary: Dictionary, packs: Sequence[LanguagePack]) -> None:
        self._dictionary, self._packs = dictionary, packs
        self._get_sense_index = cache(self._build_sense_index)
        self._get_placeholders = cache(_list_mid_frequency_words)

    def get_unsupported_reason(self, source: LanguagePack, target: LanguagePack) -> str | None:
        if self._select_column_pairs(source, target):
            return None
        languages = ", ".join(
            sorted({f"{left.language}-{right.language}" for left, right in self._column_pairs})
        )
        return f"its columns were read as {languages}; if that is wrong, put the two codes in its first row"

    def translate_requests(self, requests: Sequence[TranslationRequest]) -> list[list[str]]:
        """Return, for each of `requests`, one translation per sentence."""
        get_context = cache(ReferenceContext)
        return [
            self._translate_request(request, get_context(request.reference, request.target))
            for request in requests
        ]

    def _translate_request(self, request: TranslationRequest, context: ReferenceContext) -> list[str]:
        forms, target = request.text.normalized, request.target
        stems, translations = request.source.stem_forms(forms), []
        sense_index = self._get_sense_index(request.source, target)
        for sentence in request.sentences:
            sentence_forms = forms[sentence.words]
            senses_by_word = sense_index.look_up_sentence(sentence_forms, stems[sentence.words])
            content_words = [
                (form, senses)
                for form, senses in zip(sentence_forms, senses_by_word, strict=True)
                if senses is not None
            ]
            selections = context.select_senses(
                [[*senses, *context.find_phonetic_matches(form)] for form, senses in content_words]
            )
            words = [
                " ".join(selection) or (senses[0].form if senses else self._select_placeholder(form, target))
                for selection, (form, senses) in zip(selections, content_words, strict=True)
            ]
            translations.append(" ".join(words))
        return translations

    def _select_placeholder(self, form: str, target: LanguagePack) -> str:
        """Return an arbitrary `target` word for an unknown `form`, whose omission would inflate scores."""
        words = self._get_placeholders(target)
        return words[zlib.crc32(form.encode(errors="replace")) % len(words)] if words else form

    @cached_property
    def _column_pairs(self) -> list[tuple[Column, Column]]:
        return build_column_pairs(self._dictionary.word_lists(), self._packs)

    def _select_column_pairs(self, source: LanguagePack, target: LanguagePack) -> list[tuple[Column, Column]]:
        """Return the column pairs whose languages best match, each in `(source, target)` order."""
        pairs = [pair for left, right in self._column_pairs for pair in ((left, right), (right, left))]
        scores = [left.score_language(source) * right.score_language(target) for left, right in pairs]
        return [pair for pair, score in zip(pairs, scores, strict=True) if score and score == max(scores)]

    def _build_sense_index(self, source: LanguagePack, target: LanguagePack) -> SenseIndex:
        pairs = self._select_column_pairs(source, target)
        headwords = [entry for left, _ in pairs for entry in left.entries]
        return SenseIndex(headwords, [entry for _, right in pairs for entry in right.entries], source, target)


def _list_mid_frequency_words(pack: LanguagePack) -> list[str]:
    words = sorted(pack.frequencies.keys() - pack.stopwords, key=lambda word: (-pack.frequencies[word], word))
    return words[_PLACEHOLDER_RANKS] or words
