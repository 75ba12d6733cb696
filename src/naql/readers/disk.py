"""Read a file's bytes from disk, and convert failures to `UnreadableError`."""

import os
import stat

from naql.errors import UnreadableError
from naql.readers import limits


def read_file_bytes(path: str, allow_pipes: bool = False) -> bytes:
    """Return the contents of `path`. `allow_pipes` accepts a pipe or device, which may block indefinitely."""
    try:
        # Avoid pathlib: its overhead exceeds the time to read a small file.
        status = os.stat(path)  # noqa: PTH116
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableError(path, "this is a folder, not a file")
        is_regular = stat.S_ISREG(status.st_mode)
        if not allow_pipes and not is_regular:
            raise UnreadableError(path, "not a regular file")
        if status.st_size <= limits.MAX_FILE_BYTES:
            with open(path, "rb", 0 if is_regular else -1) as stream:  # noqa: PTH123
                data = stream.read(-1 if is_regular else limits.MAX_FILE_BYTES + 1)
            if len(data) <= limits.MAX_FILE_BYTES:
                return data
    except (OSError, ValueError) as error:
        raise UnreadableError(path, describe_open_error(error)) from error
    raise UnreadableError(path, limits.format_size_reason("the file", limits.MAX_FILE_BYTES))


def describe_open_error(error: Exception) -> str:
    """Return the `UnreadableError` reason for an `error` raised while opening a file."""
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return "no such file or folder"
    return f"cannot be opened: {str(getattr(error, 'strerror', None) or error).lower()}"
