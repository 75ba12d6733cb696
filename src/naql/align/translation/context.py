"""Word sense disambiguation against the reference text, which the translation is aligned with."""

import math
from collections import defaultdict
from collections.abc import Sequence

from naql.align.translation.senses import Sense
from naql.align.translation.sentences import split_sentences
from naql.text.analysis import Analysis
from naql.text.pack import LanguagePack
from naql.text.phonetic import compute_phonetic_key

type _Candidate = tuple[float, int, Sense]
"""A sense's score, the index of the word that it translates, and the sense."""

_MIN_PHONETIC_KEY_LENGTH = 3
_MAX_SUFFIX_LENGTH = 4
_PHONETIC_CONFIDENCE = 0.8
_MAX_SENTENCES_PER_STEM = 40
_LENGTH_PRIOR = 500


class ReferenceContext:
    """The reference text's content words, indexed by stem and by phonetic key."""

    def __init__(self, reference: Analysis, pack: LanguagePack) -> None:
        self._sentence_ids: dict[str, set[int]] = defaultdict(set)
        self._senses_by_phonetic_key: dict[str, dict[str, Sense]] = defaultdict(dict)
        self._stem_weights: dict[str, int] = {}
        self._sentence_norms = []
        forms, weights = reference.normalized, reference.weights.tolist()
        words = list(zip(forms, pack.stem_forms(forms), weights, strict=True))
        for sentence_id, sentence in enumerate(split_sentences(reference)):
            self._sentence_norms.append(math.sqrt(sum(weights[sentence.words]) + _LENGTH_PRIOR))
            for form, stem, weight in words[sentence.words]:
                if weight:
                    self._sentence_ids[stem].add(sentence_id)
                    self._stem_weights[stem] = weight
                    self._senses_by_phonetic_key[compute_phonetic_key(form)].setdefault(
                        stem, Sense(form, stem, _PHONETIC_CONFIDENCE, 1)
                    )

    def find_phonetic_matches(self, form: str) -> list[Sense]:
        """Return the words whose phonetic key is that of `form`, with or without a suffix of `form`.

        This finds proper names and loanwords, which word lists lack.
        """
        key = compute_phonetic_key(form)
        for length in range(len(key), max(len(key) - _MAX_SUFFIX_LENGTH, _MIN_PHONETIC_KEY_LENGTH) - 1, -1):
            if key[:length] in self._senses_by_phonetic_key:
                return list(self._senses_by_phonetic_key[key[:length]].values())
        return []

    def select_senses(self, senses_by_word: Sequence[Sequence[Sense]]) -> list[list[str]]:
        """Return, for each word, the forms of its senses that occur in the best-scoring reference sentence.

        Senses selected from the whole reference text would make any sentence on its topic match it.
        """
        candidates = [
            (self._score_sense(sense), word_index, sense)
            for word_index, senses in enumerate(senses_by_word)
            for sense in senses
            if sense.stem in self._sentence_ids
        ]
        candidates.sort(key=lambda candidate: -candidate[0])
        candidates_by_sentence = defaultdict(list)
        for candidate in candidates:
            if len(sentence_ids := self._sentence_ids[candidate[2].stem]) <= _MAX_SENTENCES_PER_STEM:
                for sentence_id in sentence_ids:
                    candidates_by_sentence[sentence_id].append(candidate)
        sentence_scores = {
            sentence_id: sum(score for score, _, _ in _select_greedily(sentence_candidates))
            / self._sentence_norms[sentence_id]
            for sentence_id, sentence_candidates in sorted(candidates_by_sentence.items())
        }
        best_id = max(sentence_scores, key=sentence_scores.__getitem__, default=None)
        selected_forms: list[list[str]] = [[] for _ in senses_by_word]
        for _, word_index, sense in _select_greedily(
            [candidate for candidate in candidates if best_id in self._sentence_ids[candidate[2].stem]]
        ):
            selected_forms[word_index].append(sense.form)
        return selected_forms

    def _score_sense(self, sense: Sense) -> float:
        sentence_count = len(self._sentence_ids[sense.stem])
        return self._stem_weights[sense.stem] * math.sqrt(sense.confidence * sense.fraction / sentence_count)


def _select_greedily(candidates: list[_Candidate]) -> list[_Candidate]:
    """Select from `candidates`, sorted best first: each stem once, and a total fraction <= 1 per word."""
    selected, used_stems, fraction_by_word = [], set(), defaultdict[int, float](float)
    for candidate in candidates:
        _, word_index, sense = candidate
        if sense.stem not in used_stems and fraction_by_word[word_index] + sense.fraction <= 1:
            selected.append(candidate)
            used_stems.add(sense.stem)
            fraction_by_word[word_index] += sense.fraction
    return selected
