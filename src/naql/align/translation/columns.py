"""Detect the languages of a word list's columns."""

from collections import Counter
from collections.abc import Sequence

import regex

from naql.registry.protocols import WordList
from naql.text.analyzer import Analyzer
from naql.text.pack import UNDETERMINED, LanguagePack

_ROW_SAMPLE_SIZE = 20_000
_WORD_SAMPLE_SIZE = 200


class Column:
    """One column of a word list, with its declared or detected language."""

    def __init__(self, entries: Sequence[str], declared_language: str | None, analyzer: Analyzer) -> None:
        self.entries = entries
        # Most words of a word list are rare. Sample the most frequent ones, which a pack can recognize.
        word_counts = Counter(" ".join(entries[:: 1 + len(entries) // _ROW_SAMPLE_SIZE]).split())
        self._sample = " ".join(word for word, _ in word_counts.most_common(_WORD_SAMPLE_SIZE))
        self.language = declared_language or analyzer.analyze_texts([self._sample])[0].language

    def score_language(self, pack: LanguagePack) -> int:
        """Return 2 if the column is in `pack`'s language, 1 if only its script is known to match, else 0."""
        if self.language == pack.code:
            return 2
        if self.language != UNDETERMINED:
            return 0
        letter_count = sum(
            len(regex.findall(rf"\p{{Script={script}}}", self._sample)) for script in pack.scripts
        )
        return int(2 * letter_count > len(self._sample))


def build_column_pairs(
    word_lists: Sequence[WordList], packs: Sequence[LanguagePack]
) -> list[tuple[Column, Column]]:
    """Return the two columns of each non-empty word list. A header row of codes declares their languages."""
    analyzer, codes = Analyzer(packs), {UNDETERMINED, *(pack.code for pack in packs)}

    def build_column_pair(left: Sequence[str], right: Sequence[str]) -> tuple[Column, Column]:
        header = left[0].strip().lower(), right[0].strip().lower()
        declared = header if codes.issuperset(header) else (None, None)
        return Column(left, declared[0], analyzer), Column(right, declared[1], analyzer)

    return [build_column_pair(*word_list) for word_list in word_lists if word_list.left]
