"""The word vectors that ship with the packs, in one space for all of them."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from naql.text.embeddings import Vectors, quantize
from naql.text.hashing import combine_hashes, hash_strings
from naql.text.pack import LanguagePack
from naql.text.vector_table import DIMENSIONS, FILE_NAME, VectorTable, load_table


class PackVectors:
    """The default embeddings."""

    dimensions = DIMENSIONS

    def space(self, pack: LanguagePack) -> str | None:
        table = _load_pack_table(pack)
        return table.space if table else None

    def embed_words(self, forms: list[str], pack: LanguagePack) -> Vectors:
        table = _load_pack_table(pack)
        vectors = table.embed_forms(forms) if table else np.zeros((len(forms), DIMENSIONS), np.int8)
        # A number has the same vector in every language, and 2018 is not a synonym of 2019.
        if number_rows := [row for row, form in enumerate(forms) if "0" <= form < ":"]:
            vectors[number_rows] = compute_hash_vectors([forms[row] for row in number_rows])
        return vectors


def compute_hash_vectors(names: list[str]) -> Vectors:
    """Return a deterministic vector for each of `names`, nearly orthogonal to that of any other name."""
    counters = np.arange(DIMENSIONS // 8, dtype=np.uint64)
    hashes = combine_hashes(combine_hashes(hash_strings(names)[:, None], counters), counters)
    return quantize(hashes.astype("<u8").view(np.uint8) - np.float32(127.5))


@lru_cache(maxsize=64)
def _load_pack_table(pack: LanguagePack) -> VectorTable | None:
    path = pack.directory and Path(pack.directory, FILE_NAME)
    return load_table(path) if path and path.exists() else None
