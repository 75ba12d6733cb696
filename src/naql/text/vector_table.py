"""A pack's vector table: rows for common words, and subword rows that are summed for other words."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from naql.errors import UsageError
from naql.numeric.arrays import Array, Floats, Ints
from naql.text.embeddings import Vectors, quantize
from naql.text.subwords import KeyIndex, Keys, compute_word_keys, find_longest_subwords

FILE_NAME = "vectors.npy"
FORMAT = 1
DIMENSIONS = 192

_HALF = DIMENSIONS // 2
_QUANTIZATION_STEP = 0.37
"""The spacing of the 16 levels, in standard deviations, that minimizes the quantization error."""
_FORM_BATCH_SIZE = 8192
_ROW_BATCH_SIZE = 1024


@dataclass(frozen=True, eq=False)
class VectorTable:
    """Quantized word and subword vectors. The field names are stored; `piece_*` are the subwords."""

    space: str
    word_keys: Keys
    """Ascending, as is `piece_keys`."""
    word_codes: Array
    """Four bits per component; see `encode_rows`."""
    piece_keys: Keys
    piece_codes: Array
    piece_scales: Array
    """The scale of each subword's row, from 0 to 255."""

    def embed_forms(self, forms: list[str]) -> Vectors:
        """Return one row for each of `forms`: zero if the table has none of its letters."""
        vectors = np.empty((len(forms), DIMENSIONS), np.int8)
        for start in range(0, len(forms), _FORM_BATCH_SIZE):
            batch, out = forms[start : start + _FORM_BATCH_SIZE], vectors[start : start + _FORM_BATCH_SIZE]
            rows, is_listed = self._word_index.find_keys(compute_word_keys(batch))
            for indices in _split_batches(np.flatnonzero(is_listed)):
                out[indices] = quantize(_decode_rows(self.word_codes.take(rows[indices], axis=0)))
            unlisted = np.flatnonzero(~is_listed)
            if len(unlisted):
                out[unlisted] = self._sum_subword_vectors([batch[index] for index in unlisted.tolist()])
        return vectors

    def _sum_subword_vectors(self, forms: list[str]) -> Vectors:
        subword_rows, bounds = find_longest_subwords(forms, self._subword_index)
        counts = np.diff(bounds)
        vectors = np.zeros((len(forms), DIMENSIONS), np.int8)
        # Every word matches two subwords: its start and end sentinels.
        for count in np.flatnonzero(np.bincount(counts[counts > 2])).tolist():
            for indices in _split_batches(np.flatnonzero(counts == count), -(-4 * _ROW_BATCH_SIZE // count)):
                rows = subword_rows[bounds[indices, None] + np.arange(count)]
                # Integers this small sum exactly in floating point, so the order does not matter.
                scales = self.piece_scales.take(rows).astype(np.float32)[:, None]
                decoded = _decode_rows(self.piece_codes.take(rows, axis=0)).astype(np.float32)
                vectors[indices] = quantize((scales @ decoded)[:, 0])
        return vectors

    @cached_property
    def _word_index(self) -> KeyIndex:
        return KeyIndex(self.word_keys)

    @cached_property
    def _subword_index(self) -> KeyIndex:
        return KeyIndex(self.piece_keys)

    def to_record(self) -> Array:
        """Return the table as the single NumPy record that its file stores."""
        record = np.zeros(1, _make_record_dtype(len(self.word_keys), len(self.piece_keys)))
        for name in self.__dataclass_fields__:
            record[name] = getattr(self, name)
        record["format"] = FORMAT
        record["checksum"] = _compute_checksum(record)
        return record


def load_table(path: Path) -> VectorTable:
    """Memory-map the table at `path`; raise UsageError if it is corrupt or has another format version."""
    corruption_error = UsageError(f"{path} is corrupt; install the pack again, or run: naql train vectors")
    try:
        record = np.asarray(np.lib.format.open_memmap(path, "r"))
        if record["checksum"][0] != _compute_checksum(record):
            raise corruption_error
        version = int(record["format"][0])
        if version != FORMAT:
            raise UsageError(f"{path} has format {version}, but this version of naql reads format {FORMAT}")
        if record.dtype != _make_record_dtype(record["word_keys"].size, record["piece_keys"].size):
            raise corruption_error
        arrays = {name: record[name][0] for name in VectorTable.__dataclass_fields__}
        return VectorTable(**arrays | {"space": arrays["space"].decode()})
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from error
    except UsageError:
        raise
    except Exception as error:  # NumPy's header parser raises many exception types.
        raise corruption_error from error


def compute_row_capacity(byte_count: int) -> int:
    """Return the number of rows that are guaranteed to fit in a file of `byte_count` bytes."""
    return (byte_count - 1024) // (_make_record_dtype(0, 8).itemsize - _make_record_dtype(0, 0).itemsize) * 8


def encode_rows(rows: Floats) -> tuple[Array, Floats]:
    """Quantize `rows` to four bits per component; return the codes and each row's scale.

    A byte holds one component from each half of the row.
    """
    scales = np.maximum(np.sqrt(np.mean(rows**2, axis=1)) * _QUANTIZATION_STEP, 1e-12)
    levels = np.floor(rows / scales[:, None] + 8).clip(0, 15).astype(np.uint8)
    return levels[:, :_HALF] | levels[:, _HALF:] << 4, scales


def _decode_rows(codes: Array) -> Array:
    """Unpack `codes` to odd integers from -15 to 15."""
    levels = np.concatenate([codes & 15, codes >> 4], axis=-1).view(np.int8)
    levels += levels
    levels -= 15
    return levels


def _split_batches(items: Ints, size: int = _ROW_BATCH_SIZE) -> list[Ints]:
    """Split `items` into batches of `size`, small enough for the CPU cache."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def _make_record_dtype(word_count: int, subword_count: int) -> np.dtype[np.void]:
    fields = [
        ("checksum", "<u8"),
        ("format", "<u8"),
        ("space", "S64"),
        ("word_keys", "<u4", (word_count,)),
        ("piece_keys", "<u4", (subword_count,)),
        ("word_codes", "u1", (word_count, _HALF)),
        ("piece_codes", "u1", (subword_count, _HALF)),
        ("piece_scales", "u1", (subword_count,)),
    ]
    return np.dtype([*fields, ("padding", "u1", (-np.dtype(fields).itemsize % 8,))])


def _compute_checksum(record: Array) -> int:
    # A plain sum, because a CRC of the whole table would take longer than a small check.
    return int(record.view("<u8")[1:].sum())
