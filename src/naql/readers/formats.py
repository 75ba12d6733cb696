"""Dispatch a file's bytes to the reader for its format, and validate the result."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import PurePath

from naql.errors import UnreadableError
from naql.readers import limits, mojibake, plain
from naql.readers.builtin import FORMATS
from naql.readers.overrides import restore_overridden_text
from naql.registry import discovery
from naql.registry.protocols import Reader
from naql.text.document import Document
lazy from naql.readers.isolation import read_in_subprocess

_NO_WORDS_REMEDY = "if it holds pictures of text, save it as PDF for OCR"


def read_bytes(data: bytes, path: str) -> Document:
    """Parse the file contents `data`. `path` is the display name, and supplies the suffix."""
    if not data:
        raise UnreadableError(path, "the file is empty; ask for it again")
    suffix = PurePath(path).suffix.lower()
    reader = next((reader for reader in _load_readers() if reader.accepts(data, suffix)), None)
    if reader is None:
        document = Document(plain.decode_text(data, path), path)
    else:
        document = read_in_subprocess(reader, data, path)
    document = replace(document, sha256=hashlib.sha256(data).hexdigest())
    limits.check_text_length(document.text, path)
    document = restore_overridden_text(document)
    diagnosis = mojibake.detect_mojibake(document.text)
    if diagnosis and diagnosis.is_unreadable:
        raise UnreadableError(path, diagnosis.reason)
    if not any(map(str.isalnum, document.text)):
        raise UnreadableError(
            path, "; ".join(["the file has no words", *(document.notes or [_NO_WORDS_REMEDY])])
        )
    if diagnosis:
        note = f"about {diagnosis.word_fraction:.0%} of the words could not be read: {diagnosis.reason}"
        return replace(document, notes=(*document.notes, note))
    return document


@cache
def _load_readers() -> list[Reader]:
    """Return all readers, the built-in ones last, so that a plugin can override a format."""
    return sorted(discovery.collect_hook_items("naql_readers"), key=lambda reader: reader in FORMATS)
