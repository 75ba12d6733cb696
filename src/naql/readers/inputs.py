"""Expand paths to input files, recursing into directories and ZIP archives."""

import os
import re
import stat
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from naql.errors import UnreadableError
from naql.readers import disk, limits
from naql.readers.builtin import ZIP_SIGNATURE
from naql.readers.formats import read_bytes
from naql.readers.latex.listing import drop_included_files, find_projects
from naql.readers.latex.projects import Project
from naql.text.document import Document
lazy from naql.readers import archive

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

IGNORED_NAME = re.compile(
    r"""(?ix)
    __MACOSX | icon\r | \._.* | \.(?:DS_Store|localized|AppleDouble|LSOverride|VolumeIcon\.icns|apdisk)
    | \.(?:Spotlight-V100|fseventsd|TemporaryItems|DocumentRevisions-V100|Trash(?:es|-\d+)?)
    | (?:eh)?thumbs\.db | desktop\.ini | \$RECYCLE\.BIN | System\ Volume\ Information
    | \.(?:directory|nomedia|thumbnails|dropbox(?:\.cache)?|stfolder|stversions|nfs[0-9a-f]{8,})
    # The lock files and temporary files of editors
    | ~\$.* | ~wrl\d+\.tmp | \.~lock\..*\# | \..+\.sw[op]
    # Version control, and the settings and caches of tools
    | \.(?:git(?:hub|ignore|attributes|keep|modules)?|hg|svn|idea|vscode|obsidian|ipynb_checkpoints|venv)
    | \.(?:cache|config|local|ssh|gnupg|env(?:\.local)?|\w+_(?:cache|history)|[a-z]+rc)
    """
)
"""System files and directories. Any other name is an input, even if it starts with a dot."""
_PACKAGE_PARTS = {"[Content_Types].xml", "mimetype", "word/document.xml"}
# Users rename archives to these suffixes when an upload form accepts only documents.
_RENAMED_ARCHIVE_SUFFIXES = ("", ".docx", ".doc", ".pdf")

# `dataclass` evaluates annotations but not the value of an alias, so `archive` stays unloaded.
type _PathOrMember = str | archive.Member


@dataclass(frozen=True)
class Input:
    """A file that has not been read yet."""

    path: str
    """The display path; a file in an archive is `essays.zip/ali/essay.docx`."""
    size: int
    identity: Hashable
    """Equal for two paths to the same file."""
    source: _PathOrMember = ""
    """Where the contents are stored: a file system path or an archive member."""
    unreadable_reason: str | None = None
    indexed_path: str | None = None
    """The path under which an index holds the original, if `source` is only a temporary copy."""
    project: Project | None = None
    """For a LaTeX file that includes others, the joined source."""

    def read_bytes(self) -> bytes:
        """Return the raw contents of `source`, or of `project`."""
        if self.project:
            return self.project.source.encode()
        if isinstance(self.source, str):
            return disk.read_file_bytes(self.source)
        return self.source.read_bytes(self.path)

    def read_document(self) -> Document:
        """Read and parse the file, or raise `UnreadableError`."""
        if self.unreadable_reason:
            raise UnreadableError(self.path, self.unreadable_reason)
        try:
            return read_bytes(self.read_bytes(), self.path)
        except UnreadableError as error:
            raise UnreadableError(self.path, error.reason) from error
        except MemoryError as error:
            raise UnreadableError(self.path, "there is not enough memory to read it; split it") from error


def read(path: str | os.PathLike[str]) -> Document:
    """Return the document at `path`, or raise `UnreadableError` with the cause and the remedy."""
    name = os.fspath(path)
    members = [] if os.path.exists(name) else _find_archive_members(name)  # noqa: PTH110
    file = members[0] if len(members) == 1 else Input(_replace_unprintable(name), 0, name, name)
    return _attach_projects([file], name)[0].read_document()


def find_inputs(paths: Iterable[str | os.PathLike[str]]) -> list[Input]:
    """Return the files under `paths`, in argument order, and sorted by name within a directory or archive.

    An invalid path does not raise here: it produces an `Input` whose `read_document` raises.
    """
    names = [os.fspath(path) for path in paths]
    return drop_included_files(
        [file for name in names for file in _attach_projects(_expand_path(name, set()), name)]
    )


def _attach_projects(files: list[Input], submitted_path: str) -> list[Input]:
    projects = find_projects(files, submitted_path)
    return [
        replace(file, project=project, size=len(project.source))
        if (project := projects.get(file.path))
        else file
        for file in files
    ]


def _expand_path(path: str, visited_directories: set[Hashable]) -> list[Input]:
    display_path = _replace_unprintable(path)
    try:
        status = os.stat(path)  # noqa: PTH116 (Path("") would mean the working directory)
        identity = (status.st_dev, status.st_ino) if status.st_ino else (os.path.realpath(path),)
        if stat.S_ISDIR(status.st_mode):
            if identity in visited_directories:
                return []
            is_root = not visited_directories
            visited_directories.add(identity)
            entries = sorted(
                str(entry) for entry in Path(path).iterdir() if not IGNORED_NAME.fullmatch(entry.name)
            )
            files = [file for entry in entries for file in _expand_path(entry, visited_directories)]
            if is_root and not files:
                return [_make_unreadable_input(display_path, "the folder has no files")]
            return files
        file = Input(display_path, status.st_size, identity, path)
        if stat.S_ISREG(status.st_mode) and _may_be_archive(path):
            return _expand_archive(file, (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))
    except (NotADirectoryError, FileNotFoundError) as error:
        return _find_archive_members(path) or [
            _make_unreadable_input(display_path, disk.describe_open_error(error))
        ]
    except (OSError, ValueError) as error:
        return [_make_unreadable_input(display_path, disk.describe_open_error(error))]
    return [file]


def _find_archive_members(path: str) -> list[Input]:
    """Return the files under a `path` that points into an archive, such as `essays.zip/ali`."""
    requested_path = Path(path)
    archive_path = next(
        (parent for parent in requested_path.parents if os.path.isfile(parent)),  # noqa: PTH113
        None,
    )
    members = (
        _attach_projects(_expand_path(str(archive_path), set()), str(archive_path)) if archive_path else []
    )
    return [member for member in members if Path(member.path).is_relative_to(requested_path)]


def _may_be_archive(path: str) -> bool:
    if _get_suffix(path) not in _RENAMED_ARCHIVE_SUFFIXES:
        return _get_suffix(path) == ".zip"
    with Path(path).open("rb") as stream:
        return stream.read(len(ZIP_SIGNATURE)) == ZIP_SIGNATURE


def _expand_archive(file: Input, change_token: tuple[int, ...]) -> list[Input]:
    try:
        return list(_walk_archive(file, change_token, 1, Counter()))
    except UnreadableError as error:
        return [_make_unreadable_input(file.path, error.reason)]


def _walk_archive(
    file: Input, change_token: tuple[int, ...], depth: int, totals: Counter[str]
) -> Iterator[Input]:
    """Yield the members of the archive `file`, recursing into nested archives.

    `totals` accumulates the file and byte counts of the outermost archive and all archives in it.
    """
    try:
        entries = archive.list_files(file.source)
    except (*archive.CORRUPTION_ERRORS, OSError, UnreadableError):
        entries = None
    if entries is None or _PACKAGE_PARTS.intersection(name for name, _ in entries):
        yield file  # A corrupt ZIP or a document package; its reader reports which.
        return
    totals.update(files=len(entries), bytes=sum(info.file_size for _, info in entries))
    if totals["files"] > limits.MAX_ARCHIVE_FILES:
        raise UnreadableError(
            file.path, f"the ZIP is over the limit of {limits.MAX_ARCHIVE_FILES:,} files; split it"
        )
    if totals["bytes"] > limits.MAX_ARCHIVE_BYTES:
        raise UnreadableError(
            file.path, limits.format_size_reason("what the ZIP unpacks to", limits.MAX_ARCHIVE_BYTES)
        )
    path_counts: Counter[str] = Counter()
    for name, info in entries:
        if any(map(IGNORED_NAME.fullmatch, name.split("/"))):
            continue
        display_path = f"{file.path}/{_replace_unprintable(name).lstrip('/')}"
        path_counts[display_path] += 1
        if path_counts[display_path] > 1:
            suffix = PurePath(display_path).suffix
            display_path = f"{display_path.removesuffix(suffix)} ({path_counts[display_path]}){suffix}"
        member = archive.Member(file.source, change_token, info.header_offset, info)
        member_input = Input(display_path, info.file_size, (file.identity, info.header_offset), member)
        if _get_suffix(name) != ".zip":
            yield member_input
        elif depth < limits.MAX_ARCHIVE_DEPTH:
            yield from _walk_archive(member_input, change_token, depth + 1, totals)
        else:
            yield _make_unreadable_input(
                display_path, f"ZIPs are nested past the limit of {limits.MAX_ARCHIVE_DEPTH}; unpack it first"
            )
    if not path_counts:
        yield _make_unreadable_input(file.path, "the ZIP has no files")


def _make_unreadable_input(path: str, reason: str) -> Input:
    return Input(path, 0, path, unreadable_reason=reason)


def _get_suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def _replace_unprintable(name: str) -> str:
    return UNPRINTABLE.sub("\ufffd", name)
