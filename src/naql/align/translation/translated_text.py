"""A partly translated text, with a map from its offsets to those of the original."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from naql.align.translation.sentences import Sentence

_SENTENCE_SEPARATOR = "\n\n"
_MIN_OVERLAP_FRACTION = 0.3


class TranslatedText:
    def __init__(
        self,
        original: str,
        sentences: Sequence[Sentence],
        translations: Mapping[int, str],
        omitted_ids: Collection[int],
    ) -> None:
        """Build `text` from the `sentences` of `original`, except those in `omitted_ids`.

        `translations` is keyed by sentence index. A sentence without one is copied from `original`.
        """
        self._sentences, self._translations = sentences, translations
        self._sentence_ids = [index for index in range(len(sentences)) if index not in omitted_ids]
        lines = [
            translations[index]
            if index in translations
            else original[sentences[index].start : sentences[index].end]
            for index in self._sentence_ids
        ]
        self.text = _SENTENCE_SEPARATOR.join(lines)
        self._starts = [0, *accumulate(len(line) + len(_SENTENCE_SEPARATOR) for line in lines)][:-1]
        self._ends = [start + len(line) for start, line in zip(self._starts, lines, strict=True)]

    def map_to_original(self, start: int, end: int) -> tuple[int, int] | None:
        """Return the original range of the translated sentences in `text[start:end]`, or None if it has none.

        The range covers whole sentences, because translation does not preserve word order.
        """
        overlapping_lines = range(bisect_right(self._ends, start), bisect_left(self._starts, end))
        fractions = {
            self._sentence_ids[line]: (min(end, self._ends[line]) - max(start, self._starts[line]))
            / max(self._ends[line] - self._starts[line], 1)
            for line in overlapping_lines
        }
        min_fraction = min(_MIN_OVERLAP_FRACTION, max(fractions.values(), default=0))
        indices = [
            index
            for index, fraction in fractions.items()
            if fraction >= min_fraction and index in self._translations
        ]
        return (self._sentences[indices[0]].start, self._sentences[indices[-1]].end) if indices else None
