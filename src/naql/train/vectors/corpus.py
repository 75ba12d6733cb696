"""Reading of the data that vector tables are fitted to, and counting of its words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

lazy import wordfreq

from naql.errors import UnreadableError, make_unknown_name_error
from naql.readers.records import read_text
from naql.text.pack import LanguagePack
from naql.train.frequencies import list_wordfreq_languages
from naql.train.sentence_lists import read_parallel_texts
from naql.train.vectors.translations import Translations
from naql.train.vectors.vocabulary import SpellingCounts, count_listed_spellings, count_spellings

_WORDFREQ_CORPUS_SIZE = 1e8
"""The nominal word count that converts wordfreq's relative frequencies to counts."""
_DICTIONARY_ENTRY_COUNT = 1.5


@dataclass(frozen=True)
class VectorCorpus:
    """The sources of words and translations for `naql train vectors`."""

    texts: Sequence[str] = ()
    dictionaries: Sequence[Translations] = ()
    parallel: Sequence[Translations] = ()
    use_wordfreq: bool = False

    def count_words(self, packs: Sequence[LanguagePack], max_words: int) -> dict[str, SpellingCounts]:
        """Return the spelling counts of each of `packs`; `max_words` bounds the words taken from wordfreq."""
        counts = count_spellings(self.texts, packs)
        for pack in packs:
            sentences = list(dict.fromkeys(_iter_texts_in_language(self.parallel, pack.code)))
            counts[pack.code] += count_spellings(sentences, [pack])[pack.code]
            entries = "\n".join(_iter_texts_in_language(self.dictionaries, pack.code))
            headwords = count_spellings([entries], [pack])[pack.code]
            counts[pack.code] += Counter(dict.fromkeys(headwords, _DICTIONARY_ENTRY_COUNT))
            if self.use_wordfreq:
                counts[pack.code] += count_listed_spellings(
                    _load_wordfreq_counts(pack.code, 2 * max_words), pack
                )
        return counts


def read_dictionary(
    first_code: str, second_code: str, path: Path, packs: Mapping[str, LanguagePack]
) -> Translations:
    """Read the tab-separated dictionary at `path`, whose columns are in `first_code` and `second_code`."""
    for code in (first_code, second_code):
        if code not in packs:
            raise make_unknown_name_error("language", code, packs)
    rows = [line.split("\t") for line in read_text(path).splitlines() if "\t" in line]
    if not rows:
        raise UnreadableError(str(path), "no line has a word, a tab and its translation")
    return Translations(
        (first_code, second_code), ([row[0].strip() for row in rows], [row[1].strip() for row in rows])
    )


def read_parallel_translations(path: Path, packs: Mapping[str, LanguagePack]) -> list[Translations]:
    """Read the parallel text at `path`, and return the sentences of each pair of its languages in `packs`."""
    documents = read_parallel_texts(path)
    sides = {
        code: [sentence for document in documents for sentence in document[code]]
        for code in (documents[0] if documents else ())
        if code in packs
    }
    if len(sides) < 2:
        raise UnreadableError(str(path), f"it needs sentences under two of these names: {', '.join(packs)}")
    return [
        Translations((first_code, second_code), (sides[first_code], sides[second_code]))
        for first_code, second_code in combinations(sides, 2)
    ]


def _iter_texts_in_language(translation_sets: Sequence[Translations], code: str) -> Iterator[str]:
    for translations in translation_sets:
        for language, side in zip(*translations, strict=True):
            if language == code:
                yield from side


def _load_wordfreq_counts(code: str, max_words: int) -> dict[str, float]:
    """Return the counts of wordfreq's top `max_words` words, or an empty dict if it does not cover `code`."""
    if code not in list_wordfreq_languages():
        return {}
    frequencies = wordfreq.get_frequency_dict(code)
    return {word: frequencies[word] * _WORDFREQ_CORPUS_SIZE for word in wordfreq.top_n_list(code, max_words)}
