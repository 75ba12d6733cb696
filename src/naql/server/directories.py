"""The private temporary directory of a request, and the removal of those that a killed server left."""

import os
import shutil
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from filelock import FileLock

_PREFIX = "naql-request-"
_LOCK_NAME, _CONTENT_NAME = "lock", "content"


@contextmanager
def create_request_directory() -> Generator[Path]:
    """Yield an empty directory that only this user can read. It is locked until it is deleted, on exit."""
    root = Path(mkdtemp(prefix=_PREFIX))
    try:
        with FileLock(root / _LOCK_NAME):
            # Created under the lock, so that an unlocked content directory is always stale.
            (root / _CONTENT_NAME).mkdir()
            yield root / _CONTENT_NAME
    finally:
        shutil.rmtree(root, ignore_errors=True)


def remove_stale_directories() -> None:
    """Delete this user's request directories that no running server has locked."""
    for content_directory in Path(gettempdir()).glob(f"{_PREFIX}*/{_CONTENT_NAME}"):
        root = content_directory.parent
        with suppress(OSError):  # Includes filelock's Timeout.
            if not root.is_symlink() and (sys.platform == "win32" or root.lstat().st_uid == os.getuid()):
                with FileLock(root / _LOCK_NAME, blocking=False):
                    shutil.rmtree(content_directory)
                shutil.rmtree(root)
