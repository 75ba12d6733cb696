"""Decode plain text, detecting its encoding."""

import codecs

lazy import chardet

from naql.errors import UnreadableError
from naql.readers import limits

UNSUPPORTED_REASON = "not a kind of file that naql reads; save it as DOCX, PDF or text"

# These are not used for prose, and ordinary text can be misdetected as one of them.
_EXCLUDED_ENCODINGS = ("utf-7", "hz", "cp1140", "cp500", "cp273", "cp424", "cp875", "cp1026")
_MIN_BYTES_PER_NULL = 40
_ISO_2022_ESCAPE = b"\x1b$"
_MIN_VALID_PER_INVALID = 2
"""Text in a legacy encoding has some valid multibyte UTF-8 sequences by chance, but more invalid ones."""


def decode_text(data: bytes, path: str) -> str:
    """Decode `data`, dropping the byte order mark and preserving line endings. `path` names it in errors."""
    if len(data) > limits.MAX_TEXT_BYTES:
        raise UnreadableError(path, limits.format_size_reason("the text", limits.MAX_TEXT_BYTES))
    # Try UTF-8 first: chardet takes longer to load than a small check takes to run, and it classifies
    # UTF-8 with a few control characters as binary.
    if data.count(0) * _MIN_BYTES_PER_NULL <= len(data) and _ISO_2022_ESCAPE not in data:
        text = data.decode("utf-8-sig", "replace")
        if _is_mostly_utf8(text, data):
            return text
    detection = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_EXCLUDED_ENCODINGS,
    )
    if detection["encoding"] is not None:
        return data.decode(detection["encoding"], "replace")
    media_type, _, subtype = (detection["mime_type"] or "").partition("/")
    if media_type == "image":
        raise UnreadableError(
            path, f"a picture ({subtype.upper()}), not text; ask for the typed file, or run OCR"
        )
    if any(archive_format in subtype for archive_format in ("rar", "7z", "zip", "tar", "xz", "zstd")):
        raise UnreadableError(path, "an archive that is not a ZIP; unpack it first")
    raise UnreadableError(path, UNSUPPORTED_REASON)


def _is_mostly_utf8(text: str, data: bytes) -> bool:
    """Return whether `text`, which is `data` decoded as UTF-8 with replacement, has only stray errors."""
    if "\ufffd" not in text or data.startswith(codecs.BOM_UTF8):
        return True
    invalid_count = text.count("\ufffd") - data.count("\ufffd".encode())
    valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
    return valid_count >= _MIN_VALID_PER_INVALID * invalid_count
