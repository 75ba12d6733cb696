"""Finds the subwords for which a vector table has rows."""

import numpy as np
from numpy.typing import NDArray

from naql.numeric.arrays import Array, Bools, Ints, compute_prefix_sums
from naql.text.hashing import hash_strings, to_code_points

type Keys = NDArray[np.uint32]

MAX_SUBWORD_LENGTH = 12

_WORD_START, _WORD_END = "\x02", "\x03"
_MULTIPLIER = np.uint32(0x9E3779B1)
_BUCKET_BITS = 18


class KeyIndex:
    """A bucket index over an ascending array of keys; several times faster than a binary search."""

    def __init__(self, keys: Keys) -> None:
        self._keys = np.append(keys.astype(np.int64), 1 << 32)
        bucket_sizes = np.bincount(keys >> (32 - _BUCKET_BITS), minlength=1 << _BUCKET_BITS)
        self._bucket_starts = compute_prefix_sums(bucket_sizes).astype(np.int32)

    def find_keys(self, keys: Keys) -> tuple[Ints, Bools]:
        """Return the insertion index of each of `keys`, and whether it is present."""
        rows = self._bucket_starts.take(keys >> (32 - _BUCKET_BITS))
        pending = np.flatnonzero(self._keys.take(rows) < keys)
        while len(pending):
            rows[pending] += 1
            pending = pending[self._keys.take(rows[pending]) < keys[pending]]
        return rows, self._keys.take(rows) == keys


def compute_word_keys(forms: list[str]) -> Keys:
    """Return the 32-bit key of each of `forms`."""
    return (hash_strings(forms) >> np.uint64(32)).astype(np.uint32)


def encode_forms(forms: list[str]) -> tuple[Array, Ints]:
    """Return the concatenated code points of `forms`, and each form's offset.

    Each form is enclosed in start and end sentinels and terminated by a 0.
    """
    delimiter = f"{_WORD_END}\0{_WORD_START}"
    letters = to_code_points(delimiter.join(["", *forms, ""]))[2:-1]
    return letters, compute_prefix_sums([len(form) + len(delimiter) for form in forms])


def extend_keys(keys: Keys, letters: Array) -> Keys:
    """Return the keys of the subwords extended by one of `letters` each. The empty subword has key 0."""
    return (keys + letters) * _MULTIPLIER


def find_longest_subwords(forms: list[str], index: KeyIndex) -> tuple[Ints, Ints]:
    """Return the row of the longest indexed subword at each letter of `forms`, and each form's offset.

    Letters at which no subword starts are skipped. `index` must contain every prefix of its subwords.
    """
    letters, bounds = encode_forms(forms)
    longest_rows = np.full(len(letters), -1, np.int32)
    starts = np.flatnonzero(letters)
    keys = np.zeros(len(starts), np.uint32)
    for length in range(MAX_SUBWORD_LENGTH):
        next_letters = letters.take(starts + length)
        keys = extend_keys(keys, next_letters)
        rows, is_indexed = index.find_keys(keys)
        active = np.flatnonzero(is_indexed & (next_letters != 0))
        if not len(active):
            break
        starts, keys = starts.take(active), keys.take(active)
        longest_rows[starts] = rows.take(active)
    matched_offsets = np.flatnonzero(longest_rows >= 0)
    return longest_rows[matched_offsets], np.searchsorted(matched_offsets, bounds)
