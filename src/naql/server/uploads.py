"""Stores uploaded files under server-generated names for the duration of a request."""

import re
import shutil
from pathlib import Path

from fastapi import UploadFile

from naql.server.check_inputs import Upload

_SAFE_EXTENSION = re.compile(r"\.[A-Za-z0-9]{1,10}\Z")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def save_uploads(files: list[UploadFile], role: str, directory: Path) -> list[Upload]:
    """Copy `files` into `directory`, named by `role` and position, and with their original extensions."""
    uploads = []
    for position, file in enumerate(files, 1):
        # Browsers encode a double quote in a file name as %22.
        name = _CONTROL_CHARACTER.sub("\ufffd", file.filename or f"file {position}").replace("%22", '"')
        path = directory / f"{role}-{position}{''.join(_SAFE_EXTENSION.findall(name))}"
        with path.open("xb") as stream:
            shutil.copyfileobj(file.file, stream)
        uploads.append(Upload(name, path))
    return uploads
