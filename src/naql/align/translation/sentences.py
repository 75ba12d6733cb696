"""Select the sentences to pass to a translator."""

from typing import NamedTuple

import numpy as np

from naql.text.analysis import Analysis
from naql.text.pack import UNDETERMINED, LanguagePack

_MAX_SENTENCE_WORDS = 80
_MAX_SENTENCE_CHARACTERS = 1000


class Sentence(NamedTuple):
    start: int
    end: int
    words: slice
    pack: LanguagePack


class TranslationRequest(NamedTuple):
    """`sentences` of `text`, to be translated from `source` into `target`, the language of `reference`."""

    text: Analysis
    sentences: list[Sentence]
    source: LanguagePack
    reference: Analysis
    target: LanguagePack


def split_sentences(analysis: Analysis) -> list[Sentence]:
    """Return the sentences of `analysis`, with overlong ones split into equal parts.

    Translators truncate or reject overlong input.
    """
    sentences: list[Sentence] = []
    first_words, packs = analysis.sentence_starts.tolist(), analysis.lexicon.packs
    for index, (start, end) in enumerate(analysis.sentences.tolist()):
        first_word, word_count = first_words[index], first_words[index + 1] - first_words[index]
        part_count = min(
            word_count,
            1 + max((word_count - 1) // _MAX_SENTENCE_WORDS, (end - start) // _MAX_SENTENCE_CHARACTERS),
        )
        bounds = [first_word + word_count * part // part_count for part in range(part_count + 1)]
        starts = [start, *(int(analysis.words[bound, 0]) for bound in bounds[1:-1])]
        ends = [*(int(analysis.words[bound - 1, 1]) for bound in bounds[1:-1]), end]
        pack = packs[analysis.sentence_packs[index]]
        word_slices = map(slice, bounds, bounds[1:], strict=False)
        sentences += map(Sentence, starts, ends, word_slices, [pack] * part_count, strict=False)
    return sentences


def get_dominant_pack(analysis: Analysis) -> LanguagePack:
    """Return the pack whose sentences cover the most characters of `analysis`.

    `analysis.language` is not used, because `--language` sets it for every text, regardless of script.
    """
    lengths = analysis.sentences[:, 1] - analysis.sentences[:, 0]
    return analysis.lexicon.packs[int(np.bincount(analysis.sentence_packs, lengths, 1).argmax())]


def needs_translation(sentence: Sentence, dominant_pack: LanguagePack, target: LanguagePack) -> bool:
    """Return whether to translate `sentence` into `target`.

    A sentence without a pack is a formula or symbol, and is skipped, unless `dominant_pack` is also `und`.
    """
    return sentence.pack is not target and (
        sentence.pack.code != UNDETERMINED or sentence.pack is dominant_pack
    )


def get_sentence_line(analysis: Analysis, sentence: Sentence) -> str:
    """Return the text of `sentence` with its whitespace collapsed to single spaces."""
    return " ".join(analysis.text[sentence.start : sentence.end].split())
