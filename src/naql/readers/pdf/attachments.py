"""List the files that a PDF embeds, as a portfolio or as attachments."""

from collections.abc import Iterator
from typing import NamedTuple

from playa.data_structures import NameTree
from playa.document import Document
from playa.pdftypes import ContentStream, resolve1
from playa.utils import decode_text


class Attachment(NamedTuple):
    name: str
    stream: ContentStream


def list_attachments(document: Document) -> Iterator[Attachment]:
    """Yield the files in the `EmbeddedFiles` name tree of `document`."""
    names = resolve1(document.catalog.get("Names"))
    tree = resolve1(names.get("EmbeddedFiles")) if isinstance(names, dict) else None
    if not isinstance(tree, dict):
        return
    for key, reference in NameTree(tree).items():
        specification = resolve1(reference)
        if not isinstance(specification, dict):
            continue
        streams = resolve1(specification.get("EF"))
        stream = resolve1(streams.get("UF") or streams.get("F")) if isinstance(streams, dict) else None
        if isinstance(stream, ContentStream):
            name = resolve1(specification.get("UF") or specification.get("F"))
            yield Attachment(" ".join(decode_text(name if isinstance(name, bytes) else key).split()), stream)
