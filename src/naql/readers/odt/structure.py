"""Rewrite the OpenDocument elements that anydoc skips or runs together as ones that it reads."""

from lxml import etree

TEXT_NS = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
OFFICE_NS = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
DRAW_NS = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"

SVG_NS = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_TABLE_NS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_NON_TEXT = (
    TEXT_NS + "number",
    TEXT_NS + "ruby-text",
    TEXT_NS + "script",
    SVG_NS + "title",
    SVG_NS + "desc",
    OFFICE_NS + "binary-data",
)
_SECTIONS = tuple(TEXT_NS + name for name in ("table-index", "object-index", "user-index"))
_BLOCKS = (TEXT_NS + "p", TEXT_NS + "h", TEXT_NS + "list", _TABLE_NS + "table")
_BLOCK_CONTAINERS = (
    OFFICE_NS + "text",
    TEXT_NS + "section",
    TEXT_NS + "list-item",
    TEXT_NS + "note-body",
    TEXT_NS + "index-body",
    DRAW_NS + "text-box",
    _TABLE_NS + "table-cell",
)


def simplify_markup(root: etree._Element) -> None:
    """Leave the visible text under `root` in paragraphs, lists, tables and text boxes, in place."""
    etree.strip_elements(root, *_NON_TEXT, with_tail=False)
    for section in list(root.iter(*_SECTIONS)):
        section.tag = TEXT_NS + "section"
    for numbered_paragraph in list(root.iter(TEXT_NS + "numbered-paragraph")):
        _wrap_children(numbered_paragraph, TEXT_NS + "list-item")
        numbered_paragraph.tag = TEXT_NS + "list"
    for shape in list(root.iter(DRAW_NS + "*")):
        parent = shape.getparent()
        if shape.tag == DRAW_NS + "text-box" or parent is None:
            continue
        if parent.tag in _BLOCK_CONTAINERS:
            paragraph = shape.makeelement(TEXT_NS + "p")
            shape.addprevious(paragraph)
            paragraph.append(shape)
        if any("".join(block.itertext()).strip() for block in shape.iterchildren(*_BLOCKS)):
            if parent.tag == DRAW_NS + "frame":  # Text on top of an image.
                shape.tag = DRAW_NS + "text-box"
            else:
                _wrap_children(shape, DRAW_NS + "text-box")
                shape.tag = DRAW_NS + "frame"


def _wrap_children(element: etree._Element, tag: str) -> None:
    wrapper = element.makeelement(tag)
    wrapper.extend(list(element))
    element.append(wrapper)
