"""Memoized WordNet lookups: lemmas, ancestors, information content and METEOR."""

import math
import threading
from collections import Counter
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from nltk.stem import PorterStemmer
lazy from nltk.translate.meteor_score import single_meteor_score

from naql.plugin import missing_extra
lazy from naql_wordnet.reader import open_wordnet

PARTS_OF_SPEECH = "nvar"

_PART_OF_SPEECH_BY_SYNSET_TYPE = dict(zip("12345", "nvara", strict=True))
_WORD_CACHE_SIZE = 200_000


class Lemma(NamedTuple):
    text: str
    part_of_speech: str


class Ancestors(NamedTuple):
    """One row per concept that is a sense of a word or a transitive hypernym of one."""

    concepts: NDArray[np.uint64]
    values: NDArray[np.float64]
    """The concept's depth and information content, then the minimum distance, depth and information
    content of the word's senses below it."""


class WordNet:
    """WordNet with memoized lookups. An instance is not thread-safe."""

    def __init__(self) -> None:
        try:
            stemmer = PorterStemmer()
            self.reader = open_wordnet()
        except ImportError as error:
            raise missing_extra("wordnet", "feature-svm") from error
        memoize = lru_cache(_WORD_CACHE_SIZE)
        self.get_lemma = memoize(self._compute_lemma)
        self.get_ancestors = memoize(self._compute_ancestors)
        # NLTK's METEOR calls these two by name.
        self.synsets = memoize(self.reader.synsets)
        self.stem = memoize(stemmer.stem)
        self._get_hypernym_distances = cache(self._compute_hypernym_distances)

    def compute_meteor(self, suspect: list[str], source: list[str]) -> float:
        return single_meteor_score(source, suspect, stemmer=self, wordnet=self)

    def compute_information_content(self, synset: Any) -> float:
        """Apply equations 6 and 7 to `synset`, using WordNet's sense counts with add-one smoothing."""
        concept_counts, totals = self._concept_counts
        return math.log((totals[_get_part_of_speech(synset)] + 1) / (concept_counts[synset] + 1))

    @cached_property
    def max_information_content(self) -> float:
        return math.log(max(self._concept_counts[1].values()) + 1)

    def _compute_lemma(self, word: str) -> Lemma:
        """Return the lemma of `word` that is most frequent in tagged text. An unknown word is a noun."""
        candidates = [
            Lemma(base_form, part_of_speech)
            for part_of_speech in PARTS_OF_SPEECH
            for base_form in self.reader.find_base_forms(word, part_of_speech)
        ]
        return max(candidates, key=self._tag_counts[0].__getitem__, default=Lemma(word, "n"))

    def _compute_ancestors(self, lemma: Lemma) -> Ancestors:
        senses_by_concept: dict[Any, list[tuple[int, int, float]]] = {}
        for entry in self.reader.lemmas(*lemma):
            sense = entry.synset()
            depth, information = sense.max_depth() + 1, self.compute_information_content(sense)
            for concept, distance in self._get_hypernym_distances(sense).items():
                senses_by_concept.setdefault(concept, []).append((distance, depth, information))
        concept_ids = [
            concept.offset() * 4 + PARTS_OF_SPEECH.index(_get_part_of_speech(concept))
            for concept in senses_by_concept
        ]
        values = [
            (
                concept.max_depth() + 1,
                self.compute_information_content(concept),
                *map(min, zip(*senses, strict=True)),
            )
            for concept, senses in senses_by_concept.items()
        ]
        return Ancestors(np.array(concept_ids, np.uint64), np.array(values, np.float64).reshape(-1, 5))

    def _compute_hypernym_distances(self, synset: Any) -> dict[Any, int]:
        """Return the shortest distance from `synset` to itself and to each transitive hypernym."""
        distances = {synset: 0}
        for parent in synset.hypernyms() + synset.instance_hypernyms():
            for concept, distance in self._get_hypernym_distances(parent).items():
                distances[concept] = min(distance + 1, distances.get(concept, distance + 1))
        return distances

    @cached_property
    def _tag_counts(self) -> tuple[Counter[Lemma], Counter[tuple[str, int]]]:
        """The frequency of each lemma and of each sense in WordNet's sense-tagged corpus."""
        lemma_counts: Counter[Lemma] = Counter()
        sense_counts: Counter[tuple[str, int]] = Counter()
        for line in self.reader.open("index.sense"):
            sense_key, offset, _, count = line.split()
            if count != "0":
                text, _, lex_sense = sense_key.partition("%")
                part_of_speech = _PART_OF_SPEECH_BY_SYNSET_TYPE[lex_sense[0]]
                lemma_counts[Lemma(text, part_of_speech)] += int(count)
                sense_counts[part_of_speech, int(offset)] += int(count)
        return lemma_counts, sense_counts

    @cached_property
    def _concept_counts(self) -> tuple[Counter[Any], Counter[str]]:
        """The frequency of each concept, including its hyponyms, and the total per part of speech."""
        concept_counts: Counter[Any] = Counter()
        totals: Counter[str] = Counter()
        for (part_of_speech, offset), count in self._tag_counts[1].items():
            totals[part_of_speech] += count
            for concept in self._get_hypernym_distances(
                self.reader.synset_from_pos_and_offset(part_of_speech, offset)
            ):
                concept_counts[concept] += count
        return concept_counts, totals


def _get_part_of_speech(synset: Any) -> str:
    """Return the part of speech of `synset`, treating satellite adjectives as adjectives."""
    return synset.pos().replace("s", "a")


_thread_state = threading.local()


def load_wordnet() -> WordNet:
    """Return the calling thread's `WordNet`, loading it on first use."""
    if not hasattr(_thread_state, "wordnet"):
        _thread_state.wordnet = WordNet()
    return _thread_state.wordnet
