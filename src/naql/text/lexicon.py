"""Normalizes, stems and weights each distinct word once, and stores the results in columns."""

from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np

from naql.numeric.arrays import Array, Bools, Floats, Hashes, Ints, compute_prefix_sums
from naql.text.embeddings import Vectors, WordEmbeddings
from naql.text.hashing import HashInterner, combine_hashes, hash_spans, hash_strings, to_code_points
from naql.text.pack import STOPWORD, LanguagePack

MAX_WEIGHT = 32
"""The weight of a rare word. Weights are integers, so that their sums do not depend on order."""

_STOPWORD_ZIPF, _RARE_ZIPF = 7.0, 3.0
_NUMBER_ZIPFS = np.array([5.8, 5.0, 4.2, 4.2, 3.0])
_FIRST_SYLLABIC_CODE_POINT = 0x3400
_PACK_SALT = np.uint64(0xA0761D6478BD642F)


class Lexicon:
    """An append-only table with one entry for each pair of a surface form and a pack."""

    def __init__(self, packs: Sequence[LanguagePack], embeddings: WordEmbeddings) -> None:
        self.packs = packs
        self.embeddings = embeddings
        self._interner = HashInterner()
        self.normalized: list[str] = []
        self.pack_ids = np.zeros(0, np.int16)
        self.forms = np.zeros(0, np.uint64)
        self.terms = np.zeros(0, np.uint64)
        self.zipfs = np.zeros(0, np.float32)
        """Zero for a word that the pack does not list."""
        self.weights = np.zeros(0, np.uint8)
        """Zero for a stopword."""
        self.roles = np.zeros(0, np.uint8)
        """Bit flags, as in LanguagePack.roles."""
        self.letters = np.zeros(0, np.uint16)
        """The concatenated skeletons of all entries."""
        self.letter_starts = np.zeros(1, np.int64)
        self._vectors = np.zeros((0, embeddings.dimensions), np.int8)
        self._embedded_count = 0

    def __len__(self) -> int:
        return len(self.normalized)

    def intern_hashes(
        self, hashes: Hashes, pack_ids: Ints, get_surface_forms: Callable[[Ints], list[str]]
    ) -> Ints:
        """Return the entry id of each word, given the `hashes` of the surface forms and their `pack_ids`.

        `get_surface_forms` is called with the indices of the new words only.
        """
        return self._intern_entries(hashes, pack_ids, lambda rows: (get_surface_forms(rows), None))

    def intern_words(self, surface_forms: list[str], pack_ids: Ints, lemmas: list[str] | None = None) -> Ints:
        """Return the entry id of each of `surface_forms`. With `lemmas`, a term is the lemma's stem."""
        hashes = hash_strings(surface_forms)
        if lemmas:
            hashes = combine_hashes(hashes, hash_strings(lemmas))
        return self._intern_entries(
            hashes,
            pack_ids,
            lambda rows: (_take_words(surface_forms, rows), lemmas and _take_words(lemmas, rows)),
        )

    def _intern_entries(
        self, hashes: Hashes, pack_ids: Ints, get_words: Callable[[Ints], tuple[list[str], list[str] | None]]
    ) -> Ints:
        def add_entries(new_rows: Ints) -> None:
            self._append_entries(pack_ids[new_rows], *get_words(new_rows))

        return self._interner.intern_hashes(hashes ^ (pack_ids.astype(np.uint64) * _PACK_SALT), add_entries)

    def _append_entries(self, pack_ids: Ints, surface_forms: list[str], lemmas: list[str] | None) -> None:
        forms, skeletons = np.empty(len(surface_forms), object), np.empty(len(surface_forms), object)
        hashes, terms = np.zeros((2, len(surface_forms)), np.uint64)
        weights, roles = np.zeros((2, len(surface_forms)), np.uint8)
        zipfs = np.zeros(len(surface_forms), np.float32)
        for pack_id in np.flatnonzero(np.bincount(pack_ids)).tolist():
            pack, rows = self.packs[pack_id], np.flatnonzero(pack_ids == pack_id)
            pack_forms = pack.normalize_words(_take_words(surface_forms, rows))
            base_forms = pack.normalize_words(_take_words(lemmas, rows)) if lemmas else pack_forms
            forms[rows], skeletons[rows] = pack_forms, pack.compute_skeletons(pack_forms)
            codes, bounds = _encode_words(pack_forms)
            is_number = (codes[bounds[:-1]] - ord("0") < 10) & (np.diff(bounds) > 0)
            hashes[rows] = hash_spans(codes, bounds[:-1], bounds[1:])
            terms[rows] = np.where(is_number, hashes[rows], hash_strings(pack.stem_forms(base_forms)))
            roles[rows] = np.fromiter(map(pack.roles.get, pack_forms, repeat(0)), np.uint8, len(pack_forms))
            zipfs[rows] = np.fromiter(
                map(pack.frequencies.get, pack_forms, repeat(0)), np.float32, len(pack_forms)
            )
            effective_zipfs = (
                zipfs[rows] if pack.frequencies else _estimate_zipfs(base_forms, bool(pack.stopwords))
            )
            weights[rows] = _compute_weights(effective_zipfs, is_number, np.diff(bounds)) * (
                roles[rows] & STOPWORD == 0
            )

        letters, letter_bounds = _encode_words(skeletons.tolist())
        self.normalized += forms.tolist()
        self.pack_ids = np.append(self.pack_ids, pack_ids.astype(np.int16))
        self.forms = np.append(self.forms, hashes)
        self.terms = np.append(self.terms, terms)
        self.zipfs = np.append(self.zipfs, zipfs)
        self.weights = np.append(self.weights, weights)
        self.roles = np.append(self.roles, roles)
        self.letter_starts = np.append(self.letter_starts, letter_bounds[1:] + len(self.letters))
        self.letters = np.append(self.letters, letters[:-1].astype(np.uint16))

    @property
    def vectors(self) -> Vectors:
        """One row for each entry. New entries are embedded on access."""
        if len(self) > len(self._vectors):
            grown = np.zeros((2 * len(self), self.embeddings.dimensions), np.int8)
            grown[: self._embedded_count] = self._vectors[: self._embedded_count]
            self._vectors = grown
        pending_pack_ids = self.pack_ids[self._embedded_count :]
        for pack_id in np.flatnonzero(np.bincount(pending_pack_ids)).tolist():
            rows = np.flatnonzero(pending_pack_ids == pack_id) + self._embedded_count
            forms = [self.normalized[row] for row in rows.tolist()]
            self._vectors[rows] = self.embeddings.embed_words(forms, self.packs[pack_id])
        self._embedded_count = len(self)
        return self._vectors[: len(self)]


def _take_words(words: list[str], rows: Ints) -> list[str]:
    return list(map(words.__getitem__, rows.tolist()))


def _encode_words(words: list[str]) -> tuple[Array, Ints]:
    """Return the concatenated code points of `words`, plus one of padding, and each word's offset."""
    return to_code_points("".join(words) + " "), compute_prefix_sums(
        np.fromiter(map(len, words), np.int64, len(words))
    )


def _compute_weights(zipfs: Floats, is_number: Bools, lengths: Ints) -> Ints:
    """Return term weights, which increase with a word's rarity and with a number's length."""
    zipfs = np.where(is_number, _NUMBER_ZIPFS.take(lengths - 1, mode="clip"), zipfs)
    rarity = (_STOPWORD_ZIPF - zipfs) / (_STOPWORD_ZIPF - _RARE_ZIPF)
    return np.rint(rarity * MAX_WEIGHT).clip(1, MAX_WEIGHT).astype(np.int16) * np.isfinite(zipfs)


def _estimate_zipfs(forms: list[str], has_stopwords: bool) -> Floats:
    """Estimate the Zipf values of `forms` from their lengths.

    Unless `has_stopwords` is true, the shortest forms count as stopwords and get an infinite value.
    """
    codes, bounds = _encode_words(forms)
    # An ideograph or a syllable block counts as three letters.
    lengths = np.diff(bounds + 2 * compute_prefix_sums(codes >= _FIRST_SYLLABIC_CODE_POINT)[bounds])
    return np.where((lengths > 2) | has_stopwords, np.maximum(3.5, 7.9 - 0.6 * lengths), np.inf)
