"""Stores models as NumPy archives, without pickles."""

import io
import os
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from naql.errors import NaqlError, UsageError
from naql.numeric.arrays import Array
from naql.storage.saving import write_atomically


def save_arrays(path: str | os.PathLike[str], arrays: Mapping[str, Any]) -> None:
    """Write `arrays` atomically to a compressed archive at `path`."""
    archive = io.BytesIO()
    np.savez_compressed(archive, allow_pickle=False, **arrays)
    write_atomically(path, archive.getvalue())


@contextmanager
def opened_arrays(path: str | os.PathLike[str], what: str) -> Generator[Mapping[str, Array]]:
    """Open the archive at `path` and yield its arrays.

    `what` describes the expected file, as in "an aligner model". Any exception in the `with` block, other
    than a NaqlError, becomes a UsageError that reports a wrong or corrupt file.
    """
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from error
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content)) as arrays:
            yield arrays
    except NaqlError:
        raise
    except Exception as error:  # zipfile and NumPy's header parser raise many exception types.
        raise UsageError(f"{path} is not {what}, or is corrupt") from error
