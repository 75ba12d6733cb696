"""Read the large pictures of prose in a DOCX file with OCR."""

import re

from lxml import etree

from naql.readers.docx.structure import get_namespace, insert_paragraph_after
from naql.readers.embedded import EmbeddedDocuments
from naql.readers.embedded_pictures import Picture, parse_extent, recognize_pictures
from naql.readers.parts import Package, get_relationship_id

_VML_LENGTH = r"(?<![\w-]){}:\s*(\d+(?:\.\d+)?)(pt|in)"


def read_pictures(root: etree._Element, name: str, package: Package, embedded: EmbeddedDocuments) -> None:
    """Add the prose in the pictures under `root`, the part `name`, to `embedded`."""
    relationships = package.parse_relationships(name)
    pictures = [
        Picture(link.part_name, *_get_size(element), element)
        for element in root.iter("{*}blip", "{*}imagedata")
        if (link := relationships.get(get_relationship_id(element, "embed") or get_relationship_id(element)))
    ]
    if pictures:
        word_count = sum(
            len((element.text or "").split()) for element in root.iter(get_namespace(root) + "t")
        )
        for element, marker in recognize_pictures(pictures, word_count, package, embedded):
            insert_paragraph_after(element, marker)


def _get_size(picture: etree._Element) -> tuple[float, float]:
    """Return the displayed width and height of `picture` in inches; zeros if they are not given."""
    for ancestor in picture.iterancestors("{*}inline", "{*}anchor", "{*}shape"):
        if (extent := ancestor.find("{*}extent")) is not None:
            return parse_extent(extent)
        lengths = [
            re.search(_VML_LENGTH.format(key), ancestor.get("style", "")) for key in ("width", "height")
        ]
        width_inches, height_inches = (
            float(length[1]) / (72 if length[2] == "pt" else 1) if length else 0 for length in lengths
        )
        return width_inches, height_inches
    return 0, 0
