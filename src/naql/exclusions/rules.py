"""The user's options for excluding matches from the coverage."""

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Self
from zlib import crc32

from naql.errors import UnreadableError, UsageError, make_unknown_name_error
from naql.readers import Input, find_inputs
from naql.readers.arguments import to_list
from naql.text.document import Document

QUOTATION, BIBLIOGRAPHY, COMMON = "quotation", "bibliography", "common"
CONTENTS, DECLARATION = "contents", "declaration"
DEFAULT_RULES = QUOTATION, BIBLIOGRAPHY, CONTENTS, DECLARATION, COMMON
TEMPLATE, SOURCE = "template", "source"
REASON_LABELS = {
    QUOTATION: "quotation",
    BIBLIOGRAPHY: "bibliography",
    CONTENTS: "table of contents",
    DECLARATION: "standard declaration",
    COMMON: "common to the class",
    TEMPLATE: "template",
    SOURCE: "excluded source",
}
"""The display label of each value of `Match.excluded`."""

type Template = str | os.PathLike[str] | Document | Input


@dataclass(frozen=True)
class ExclusionRules:
    templates: tuple[Document, ...] = ()
    exclude_sources: tuple[str, ...] = ()
    keep: frozenset[str] = frozenset()
    """The names of the disabled rules."""

    @classmethod
    def from_options(
        cls,
        template: Template | Iterable[Template] | None = None,
        exclude_sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        keep: str | Iterable[str] | None = None,
    ) -> Self:
        """Build the rules from the keyword arguments of `naql.check`.

        Templates are read immediately, so that an unreadable one is reported before the check starts.
        """
        disabled_rules = frozenset(to_list(keep))
        for name in sorted(disabled_rules.difference(DEFAULT_RULES)):
            raise make_unknown_name_error("rule", name, DEFAULT_RULES)
        templates = tuple(document for item in to_list(template) for document in _read_template(item))
        return cls(templates, tuple(map(os.fspath, to_list(exclude_sources))), disabled_rules)

    def is_source_excluded(self, source_path: str) -> bool:
        """Return whether an `exclude_sources` pattern matches consecutive components of `source_path`."""
        path = f"/{_normalize_path(source_path)}/"
        return any(
            f"/{pattern}/" in path or fnmatchcase(path, f"*/{pattern}/*")
            for pattern in map(_normalize_path, self.exclude_sources)
        )

    def build_signature_parts(self) -> list[str]:
        """Return one signature component for each difference from the default rules."""
        return [
            *(f"keep:{name}" for name in sorted(self.keep)),
            *(f"template:{crc32(template.text.encode(errors='replace')):08x}" for template in self.templates),
            *(f"exclude:{pattern}" for pattern in self.exclude_sources),
        ]


def _normalize_path(path: str) -> str:
    return unicodedata.normalize("NFC", PurePath(path).as_posix()).casefold().strip("/")


def _read_template(template: Template) -> list[Document]:
    if isinstance(template, Document):
        return [template]
    try:
        files = [template] if isinstance(template, Input) else find_inputs([template])
        return [file.read_document() for file in files]
    except UnreadableError as error:
        raise UsageError(f"the template could not be read: {error}") from error
