"""Atomic file writes."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

lazy import safer

from naql.errors import UsageError


def write_atomically(path: str | os.PathLike[str], content: str | bytes, private: bool = False) -> None:
    """Write `content` to a temporary file, then rename it to `path`.

    A failure leaves the old file intact, since a running check may be reading it. If `private` is true, a
    newly created file is readable only by its owner.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise UsageError(f"{path} is not a regular file; pass a file path as the output")
    temporary_path = str(target.with_name(f".naql-{os.urandom(8).hex()}"))
    try:
        with safer.open(target, "wb", temp_file=private or temporary_path) as stream:
            stream.write(_encode_content(content))
    except OSError as error:
        raise make_write_error(path, error) from error


def write_new_files(files: Mapping[Path, str]) -> None:
    """Create `files`, which must not exist yet, and their directories. A failure removes all of them."""
    created_paths: list[Path] = []
    try:
        for path, content in files.items():
            created_paths += [ancestor for ancestor in (path, *path.parents) if not ancestor.exists()][-1:]
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(_encode_content(content))
            except OSError as error:
                raise make_write_error(path, error) from error
    except BaseException:
        for path in filter(Path.exists, created_paths):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def make_write_error(path: str | os.PathLike[str], error: OSError) -> UsageError:
    """Return the UsageError that reports `error` from writing `path`."""
    return UsageError(f"{path} could not be written: {error.strerror or error}")


def _encode_content(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
