"""The longest common subsequence."""

import numpy as np
from rapidfuzz.distance import LCSseq

from naql.numeric.arrays import Hashes

_RENUMBER_THRESHOLD = 500


def compute_lcs_length(suspect: Hashes, source: Hashes) -> int:
    """Return the length of the longest common subsequence of `suspect` and `source`."""
    if len(suspect) + len(source) > _RENUMBER_THRESHOLD:
        suspect, source = _renumber_by_frequency(suspect, source)
    return LCSseq.similarity(suspect.tolist(), source.tolist())


def compute_normalized_lcs(suspect: Hashes, source: Hashes) -> float:
    """Return the LCS length as a fraction of the length of `suspect`."""
    return compute_lcs_length(suspect, source) / max(len(suspect), 1)


def _renumber_by_frequency(suspect: Hashes, source: Hashes) -> tuple[Hashes, Hashes]:
    """Replace each unit by its frequency rank, dropping units that are not in both sequences.

    RapidFuzz looks up values under 256 in an array instead of a hash table.
    """
    distinct, units = np.unique(np.concatenate([suspect, source]), return_inverse=True)
    sides = np.split(units, [len(suspect)])
    counts = np.minimum(*(np.bincount(side, minlength=len(distinct)) for side in sides))
    ranks = np.argsort(np.argsort(-counts)).astype(np.uint64)
    return ranks[sides[0][counts[sides[0]] > 0]], ranks[sides[1][counts[sides[1]] > 0]]
