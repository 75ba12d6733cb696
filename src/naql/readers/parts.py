"""Access the parts of a ZIP-based document, within the size limit."""

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from naql.errors import UnreadableError
from naql.readers import archive, limits, office

_MARKUP_SUFFIXES = (".xml", ".rels", "mimetype")
_XML_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)


class Relationship(NamedTuple):
    """A link from one part of an Office Open XML package to another."""

    kind: str
    """The last segment of the relationship type, such as `header`."""
    part_name: str
    """Empty if the target is outside the package."""


class Package:
    """The ZIP file `data`, named `path`. Parts are decompressed on demand: most bytes are in images."""

    def __init__(self, data: bytes, path: str) -> None:
        self.path = path
        try:
            self._zip_file = zipfile.ZipFile(io.BytesIO(data))
        except archive.CORRUPTION_ERRORS as error:
            raise self._make_corruption_error() from error
        # Part names are case-insensitive in Office Open XML, and in practice in EPUB.
        self._info_by_name = {info.filename.lower(): info for info in self._zip_file.infolist()}
        if any(info.flag_bits & 1 for info in self._info_by_name.values()):
            raise UnreadableError(path, office.ENCRYPTED_REASON)
        self._replaced_parts: dict[str, bytes] = {}
        self._size_by_name: dict[str, int] = {}
        self._total_size = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._info_by_name

    def read_part(self, name: str, is_markup: bool = True) -> bytes:
        """Return the contents of the part `name`; empty if it is missing. Markup shares one size limit."""
        if not (info := self._info_by_name.get(name.lower())):
            return b""
        if is_markup and info.filename not in self._size_by_name:
            self._size_by_name[info.filename] = info.file_size
            self._total_size += info.file_size
        if max(self._total_size, info.file_size) > limits.MAX_TEXT_BYTES:
            reason = limits.format_size_reason("the unpacked document", limits.MAX_TEXT_BYTES)
            raise UnreadableError(self.path, reason)
        try:
            return self._zip_file.open(info).read(info.file_size + 1)
        except archive.CORRUPTION_ERRORS as error:
            raise self._make_corruption_error() from error

    def parse_part(self, name: str) -> etree._Element:
        """Return the root of the XML part `name`, or an empty element if the part is missing."""
        return etree.fromstring(self.read_part(name) or b"<none/>", _XML_PARSER)

    def parse_relationships(self, name: str) -> dict[str, Relationship]:
        """Return the relationships of the part `name` by id. The empty name is the package itself."""
        directory, file_name = posixpath.split(name)
        root = self.parse_part(posixpath.join(directory, "_rels", f"{file_name}.rels"))
        return {
            element.get("Id", ""): Relationship(
                element.get("Type", "").rpartition("/")[2],
                ""
                if element.get("TargetMode") == "External"
                else resolve_link(name, element.get("Target", "")),
            )
            for element in root.iter("{*}Relationship")
        }

    def find_related_parts(self, name: str, *kinds: str) -> list[str]:
        """Return the names of the parts that the part `name` links to with one of the `kinds`."""
        links = self.parse_relationships(name).values()
        return list(dict.fromkeys(link.part_name for link in links if link.kind in kinds and link.part_name))

    def replace_part(self, name: str, root: etree._Element) -> None:
        """Make `repack` write `root` as the part `name`, with `office.PLACEHOLDERS` applied."""
        markup = etree.tostring(root, encoding="utf-8")
        for character, placeholder in office.PLACEHOLDERS.items():
            markup = markup.replace(character.encode(), placeholder.encode())
        self._replaced_parts[name.lower()] = markup

    def repack(self) -> bytes:
        """Return a ZIP file of the markup parts, with the replacements."""
        repacked = io.BytesIO()
        with zipfile.ZipFile(repacked, "w") as zip_file:
            for name, info in self._info_by_name.items():
                if name in self._replaced_parts or name.endswith(_MARKUP_SUFFIXES):
                    zip_file.writestr(info.filename, self._replaced_parts.get(name) or self.read_part(name))
        return repacked.getvalue()

    def _make_corruption_error(self) -> UnreadableError:
        reason = "the file is damaged or cut short; ask for it again"
        return UnreadableError(
            self.path, archive.CORRUPT_REASON if self.path.lower().endswith(".zip") else reason
        )


def resolve_link(part_name: str, target: str) -> str:
    """Return the name of the part that the URL `target` refers to from the part `part_name`."""
    path = posixpath.join("/", posixpath.dirname(part_name), unquote(target.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def get_relationship_id(element: etree._Element, attribute: str = "id") -> str:
    """Return the `r:` `attribute` of `element`, whose namespace differs in strict Office Open XML."""
    return next((value for key, value in element.items() if key.endswith(f"/relationships}}{attribute}")), "")
