"""Read ZIP archives in memory. Member names are only displayed, never used as file system paths."""

import io
import re
import struct
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from naql.errors import UnreadableError
from naql.readers import limits, plain
from naql.readers.disk import describe_open_error

CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    ValueError,
    NotImplementedError,
    OverflowError,
)
CORRUPT_REASON = "the ZIP is damaged or cut short; download it again"

_ENCRYPTED_FLAG, _UTF8_NAME_FLAG = 0x1, 0x800
_LOCAL_HEADER = struct.Struct("<26xHH")


@dataclass(frozen=True)
class Member:
    """A file in a ZIP archive, opened by offset because parsing the central directory each time is slow."""

    archive: str | Member
    """The path of the containing archive, or its `Member` if it is nested."""
    change_token: tuple[int, ...]
    """Identifies the outermost archive, and changes when that file is modified."""
    header_offset: int
    info: zipfile.ZipInfo = field(compare=False)

    def read_bytes(self, path: str) -> bytes:
        """Return the decompressed contents. `path` names the member in errors."""
        if self.info.flag_bits & _ENCRYPTED_FLAG:
            raise UnreadableError(path, "the ZIP has a password; unpack it first")
        if self.info.file_size > limits.MAX_FILE_BYTES:
            raise UnreadableError(path, limits.format_size_reason("the file", limits.MAX_FILE_BYTES))
        # Other compression methods are rare, and zipfile cannot bound their output size.
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError(path, "the ZIP uses an unusual compression method; unpack it first")
        try:
            with open_archive(self.archive) as stream:
                stream.seek(self.header_offset)
                stream.seek(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
                return zipfile.ZipExtFile(stream, "r", self.info).read(self.info.file_size + 1)
        except UnreadableError as error:
            raise UnreadableError(path, error.reason) from error
        except CORRUPTION_ERRORS as error:
            raise UnreadableError(path, CORRUPT_REASON) from error
        except OSError as error:
            raise UnreadableError(path, describe_open_error(error)) from error


def open_archive(archive: str | Member) -> BinaryIO:
    """Open `archive`, a path or a nested ZIP, as a binary stream."""
    return Path(archive).open("rb") if isinstance(archive, str) else io.BytesIO(_read_nested_archive(archive))


@lru_cache(limits.MAX_ARCHIVE_DEPTH - 1)
def _read_nested_archive(member: Member) -> bytes:
    return member.read_bytes(member.info.filename)


def list_files(archive: str | Member) -> list[tuple[str, zipfile.ZipInfo]]:
    """Return the decoded name and the `ZipInfo` of every file in `archive`, sorted by name."""
    with open_archive(archive) as stream, zipfile.ZipFile(stream) as zip_file:
        infos = zip_file.infolist()
    names = [info.filename for info in infos]
    # Windows and macOS write names in the system encoding without a flag; zipfile decodes those as CP437.
    unflagged_indices = [
        index
        for index, info in enumerate(infos)
        if not info.flag_bits & _UTF8_NAME_FLAG
        and info.filename == info.orig_filename
        and not info.filename.isascii()
    ]
    if unflagged_indices:
        raw_names = b"\n".join(
            re.sub(rb"[\x00-\x1f]", b"?", names[index].encode("cp437")) for index in unflagged_indices
        )
        for index, name in zip(unflagged_indices, plain.decode_text(raw_names, "").split("\n"), strict=False):
            names[index] = name
    names = [unicodedata.normalize("NFC", name).replace("\\", "/") for name in names]
    files = [(name, info) for name, info in zip(names, infos, strict=True) if not name.endswith("/")]
    return sorted(files, key=lambda file: file[0].split("/"))
