"""Vectorized 64-bit string hashes that are stable across processes."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from naql.numeric.arrays import Array, Hashes, Ints, compute_prefix_sums

_BASE = 0x9E3779B97F4A7C15
_SPAN_BATCH_SIZE = 1 << 13
_SLOT_BITS = 19


def to_code_points(text: str) -> Array:
    """Return the code points of `text`, lone surrogates included, as a read-only uint32 array."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def mix_hashes(values: Hashes) -> Hashes:
    """Diffuse the bits of `values`, so that any bit range of the result is a good hash."""
    mixed = values ^ (values >> np.uint64(32))
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    mixed ^= mixed >> np.uint64(29)
    return mixed


def combine_hashes(first: Hashes, second: Hashes) -> Hashes:
    """Return the hash of each ordered pair of `first` and `second`."""
    return mix_hashes(first * np.uint64(_BASE) + second)


def hash_spans(codes: Array, starts: Ints, ends: Ints) -> Hashes:
    """Return a polynomial hash of each `codes[start:end]`. `starts` and `ends` must both be ascending."""
    hashes = np.empty(len(starts), np.uint64)
    for batch_start in range(0, len(starts), _SPAN_BATCH_SIZE):
        batch = slice(batch_start, batch_start + _SPAN_BATCH_SIZE)
        origin = starts[batch_start]
        left, right = starts[batch] - origin, ends[batch] - origin
        length = int(right[-1])
        powers, inverses = _compute_power_tables(max(length.bit_length(), 16))
        prefix = np.zeros(length + 1, np.uint64)
        np.cumsum(codes[origin : origin + length] * powers[:length], out=prefix[1:])
        hashes[batch] = mix_hashes((prefix[right] - prefix[left]) * inverses[left] * np.uint64(_BASE))
    return hashes


def hash_strings(strings: Sequence[str]) -> Hashes:
    """Return the hash of each of `strings`."""
    bounds = compute_prefix_sums(list(map(len, strings)))
    return hash_spans(to_code_points("".join(strings)), bounds[:-1], bounds[1:])


@cache
def _compute_power_tables(bits: int) -> tuple[Hashes, Hashes]:
    """Return the first `2**bits` powers of _BASE and of its inverse modulo 2**64."""

    def compute_powers(base: int) -> Hashes:
        return np.cumprod(np.full(1 << bits, base, np.uint64), dtype=np.uint64)

    return compute_powers(_BASE), compute_powers(pow(_BASE, -1, 1 << 64))


class HashInterner:
    """Assigns consecutive ids to new hashes, so that work is done once per distinct string."""

    def __init__(self) -> None:
        # A direct-mapped cache resolves nearly all repeats; a binary search resolves the misses.
        self._slots = np.zeros(1 << _SLOT_BITS, np.int32)
        self._hashes = np.zeros(0, np.uint64)
        self._sorted_hashes = np.zeros(0, np.uint64)
        self._sorted_ids = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self._hashes)

    def intern_hashes(self, hashes: Hashes, on_new: Callable[[Ints], None]) -> Ints:
        """Return the id of each of `hashes`, assigning ids to new ones.

        `on_new` is first called with one index into `hashes` for each new hash, in id order.
        """
        slots = (hashes >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        ids = self._slots.take(slots)
        misses = np.flatnonzero(self._hashes.take(ids) != hashes) if len(self) else np.arange(len(hashes))
        if not len(misses):
            return ids
        distinct, inverse = np.unique(hashes[misses], return_inverse=True)
        representatives = np.empty(len(distinct), np.int64)
        representatives[inverse] = misses
        insertion_points = np.searchsorted(self._sorted_hashes, distinct)
        distinct_ids, new = np.empty(len(distinct), np.int32), np.arange(len(distinct))
        if len(self):
            distinct_ids = self._sorted_ids.take(insertion_points, mode="clip")
            new = np.flatnonzero(self._sorted_hashes.take(insertion_points, mode="clip") != distinct)
        if len(new):
            on_new(representatives[new])
            distinct_ids[new] = np.arange(len(self), len(self) + len(new))
            self._sorted_hashes = np.insert(self._sorted_hashes, insertion_points[new], distinct[new])
            self._sorted_ids = np.insert(self._sorted_ids, insertion_points[new], distinct_ids[new])
            self._hashes = np.concatenate([self._hashes, distinct[new]])
        self._slots[slots[representatives]] = distinct_ids
        ids[misses] = distinct_ids[inverse]
        return ids
