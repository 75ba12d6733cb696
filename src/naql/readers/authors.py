"""Derives the author of each document from its path."""

import math
import re
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

lazy import regex

from naql.errors import UsageError, format_error_line
from naql.readers.platforms import count_common_prefix, find_ambiguous_names, parse_export_paths, split_path

DIRECTORY, NONE = "directory", "none"

_MAX_PATTERN_LENGTH = 1000
_MAX_PATTERN_EXPANSION = 100_000
"""`regex` unrolls repetitions when it compiles, so nested ones need memory exponential in their depth."""
_VERBOSE_FLAG = re.compile(r"\(\?[a-zA-Z]*x")
"""It allows spaces and comments inside a repetition, which would hide it from that limit."""
_PATTERN_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class AuthorGrouping:
    """The rule that assigns authors."""

    group_by: str | None = None
    """`directory`, `none`, a regular expression, or None to recognize the exports of learning platforms."""

    def __post_init__(self) -> None:
        if self.group_by not in (None, DIRECTORY, NONE):
            _compile_pattern(self.group_by)

    def find_authors(
        self, suspect_paths: Sequence[str], source_paths: Sequence[str] = ()
    ) -> list[str | None]:
        """Return the author, or None, of each of the `suspect_paths` and then of the `source_paths`.

        Equal strings denote the same person, and different people get different strings.
        """
        if self.group_by == NONE:
            return [None] * (len(suspect_paths) + len(source_paths))
        suspects, sources = (
            [unicodedata.normalize("NFC", path) for path in paths] for paths in (suspect_paths, source_paths)
        )
        if self.group_by is None:
            return _find_platform_authors(suspects + sources)
        if self.group_by == DIRECTORY:
            return _find_directory_authors(suspects, sources)
        return _find_pattern_authors(self.group_by, suspects, sources)

    def build_signature_parts(self) -> list[str]:
        return [] if self.group_by is None else [f"group-by:{self.group_by}"]


def _find_platform_authors(paths: Sequence[str]) -> list[str | None]:
    entries = parse_export_paths(paths)
    ambiguous_names = find_ambiguous_names(filter(None, entries))
    return [
        entry
        and (
            f"{entry.name} ({entry.user_id})"
            if entry.user_id and entry.name in ambiguous_names
            else entry.name
        )
        for entry in entries
    ]


def _find_directory_authors(suspect_paths: Sequence[str], source_paths: Sequence[str]) -> list[str | None]:
    """Name each suspect's author after its outermost directory that does not contain all suspects."""
    directories = list(map(_list_directories, suspect_paths))
    # If there is only one directory, that is the author.
    depth = max(min(count_common_prefix(directories), max(map(len, directories), default=0) - 1), 0)
    # A stray file next to the class's directory must not make that directory the author.
    nested = [directory for directory in directories if len(directory) > depth]
    nested_depth = count_common_prefix(nested)
    if len({directory[nested_depth] for directory in nested if len(directory) > nested_depth}) > 1:
        depth = nested_depth
    authors = [directory[depth] if len(directory) > depth else None for directory in directories]
    known_authors = set(authors)
    return authors + [
        next((name for name in _list_directories(path) if name in known_authors), None)
        for path in source_paths
    ]


def _list_directories(path: str) -> list[str]:
    return [name.removesuffix(".zip") for name in split_path(path)[:-1]]


def _find_pattern_authors(
    group_by: str, suspect_paths: Sequence[str], source_paths: Sequence[str]
) -> list[str | None]:
    pattern, deadline = _compile_pattern(group_by), time.monotonic() + _PATTERN_TIMEOUT_SECONDS

    def search_author(*texts: str) -> str | None:
        try:
            for text in texts:
                if match := pattern.search(text, timeout=max(deadline - time.monotonic(), 0)):
                    groups = [match["author"]] if "author" in pattern.groupindex else match.groups()
                    return next(filter(None, groups or [match[0]]), None)
        except TimeoutError as error:
            raise UsageError(
                f"group_by {group_by!r} exceeded the timeout of {_PATTERN_TIMEOUT_SECONDS} s; simplify it"
            ) from error
        return None

    # A match in the directories that all suspects have in common would give them all one author.
    components = [split_path(path) or ("",) for path in suspect_paths]
    depth = count_common_prefix(parts[:-1] for parts in components)
    authors = [search_author("/".join(parts[depth:]), parts[-1]) for parts in components]
    if not any(authors) and "/" in group_by:
        authors = [search_author("/".join(parts)) for parts in components]
    if suspect_paths and not any(authors):
        raise UsageError(
            f"group_by {group_by!r} matches no suspect's path, such as {suspect_paths[0]}; "
            f"expected {DIRECTORY}, {NONE} or a regular expression"
        )
    source_components = (split_path(path) or ("",) for path in source_paths)
    return authors + [search_author(parts[-1], "/".join(parts)) for parts in source_components]


def _compile_pattern(group_by: object) -> regex.Pattern[str]:
    if not isinstance(group_by, str) or not 0 < len(group_by) <= _MAX_PATTERN_LENGTH:
        raise UsageError(
            f"group_by must be {DIRECTORY}, {NONE} or a regular expression of 1 to {_MAX_PATTERN_LENGTH:,} "
            f"characters, not {group_by!r:.50}"
        )
    if _VERBOSE_FLAG.search(group_by):
        raise UsageError(f"group_by {group_by!r} sets the flag x, which is not supported")
    counts = re.findall(r"\{(\d+)", group_by)
    if math.prod(int(count) + 1 for count in counts) * 2 ** group_by.count(")+") > _MAX_PATTERN_EXPANSION:
        raise UsageError(f"group_by {group_by!r} has too many repetitions; simplify it")
    try:
        # `regex` has a timeout, which `re` lacks. `re` rejects its extensions, such as unbounded recursion.
        re.compile(group_by)
        return regex.compile(unicodedata.normalize("NFC", group_by))
    except (re.PatternError, regex.error, RecursionError, OverflowError, ValueError) as error:
        raise UsageError(
            f"group_by {group_by!r} is not a valid regular expression: {format_error_line(error)}"
        ) from error
