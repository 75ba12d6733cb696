"""Read fastText's two formats: `.vec`, which is text, and `.bin`, which also stores subwords."""

import gzip
import struct
import zlib
from collections.abc import Callable
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import fasttext

from naql.plugin import UsageError, missing_extra

MAX_VOCABULARY_SIZE = 200_000
"""The number of words read from a model. Its vocabulary is sorted by descending frequency."""

_BIN_SIGNATURE = struct.pack("<i", 793712314)
_GZIP_SIGNATURE = b"\x1f\x8b"
_BIN_HEADER = struct.Struct("<8xi24xi28xii")
_MATRIX_HEADER = struct.Struct("<qq")
_SUPERVISED_MODEL_TYPE = 3

type Floats = NDArray[np.float32]


class Model(NamedTuple):
    words: list[str]
    vectors: Floats
    embed_subwords: Callable[[str], Floats] | None = None


def import_fasttext() -> Any:
    """Return the `fasttext` module, or raise `UsageError` if its extra is not installed."""
    try:
        return fasttext
    except ImportError:
        raise missing_extra("fasttext", "a fastText model") from None


def read_model(path: Path) -> Model:
    """Read the model at `path`, detecting the format from its signature rather than its suffix."""
    try:
        with path.open("rb") as file:
            signature = file.read(len(_BIN_SIGNATURE))
        if signature != _BIN_SIGNATURE:
            return _read_vec(path, signature.startswith(_GZIP_SIGNATURE))
        _check_not_truncated(path)
        return convert_model(import_fasttext().load_model(str(path)))
    except (EOFError, struct.error, zlib.error, gzip.BadGzipFile) as error:
        raise UsageError(f"{path} is corrupt or truncated; download it again") from error
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from error
    except MemoryError as error:
        raise UsageError(f"{path} does not fit in memory; use its .vec file, or pass --jobs 1") from error
    except ValueError as error:
        raise UsageError(
            f"{path} is neither a fastText .bin file nor a .vec file "
            "(one word per line, followed by a fixed number of finite values)"
        ) from error


def convert_model(fasttext_model: Any) -> Model:
    """Convert a model object of the `fasttext` library to a `Model`."""
    words = fasttext_model.get_words(on_unicode_error="replace")[:MAX_VOCABULARY_SIZE]
    vectors = np.array([fasttext_model.get_word_vector(word) for word in words])
    return Model(words, vectors, fasttext_model.get_word_vector)


def _check_not_truncated(path: Path) -> None:
    """Raise `EOFError` unless the `.bin` file at `path` ends with a matrix of the size in its header.

    fastText either accepts a truncated file or crashes on it.
    """
    with path.open("rb") as file:
        dimensions, model_type, word_count, label_count = _BIN_HEADER.unpack(file.read(_BIN_HEADER.size))
        row_count = label_count if model_type == _SUPERVISED_MODEL_TYPE else word_count
        file.seek(max(0, path.stat().st_size - 4 * row_count * dimensions - _MATRIX_HEADER.size))
        if _MATRIX_HEADER.unpack(file.read(_MATRIX_HEADER.size)) != (row_count, dimensions):
            raise EOFError


def _read_vec(path: Path, is_gzipped: bool) -> Model:
    with (gzip.open if is_gzipped else open)(path, "rb") as file:
        first_line = file.readline(1 << 20).removeprefix(b"\xef\xbb\xbf")
        if first_line.startswith(_BIN_SIGNATURE):
            raise UsageError(f"{path} is a compressed .bin file; decompress it first")
        header = first_line.split()
        has_header = len(header) == 2 and all(map(bytes.isdigit, header))
        # Like fastText, bytes.split splits at ASCII whitespace only; a word may contain a no-break space.
        lines = filter(bytes.strip, file if has_header else chain([first_line], file))
        words, rows = [], []
        for word, *values in map(bytes.split, islice(lines, MAX_VOCABULARY_SIZE)):
            words.append(word.decode(errors="replace"))
            rows.append(np.array(values, np.float32))
    if has_header and (
        len(words) < min(int(header[0]), MAX_VOCABULARY_SIZE) or (rows and len(rows[-1]) < int(header[1]))
    ):
        raise EOFError
    vectors = np.stack(rows)
    if not vectors.size or not np.isfinite(vectors).all():
        raise ValueError
    return Model(words, vectors)
