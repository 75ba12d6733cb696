"""Mark the text of an ODT file that is in a legacy font."""

from functools import cache

from lxml import etree

from naql.readers.legacy_fonts import find_legacy_encoding, mark_legacy_text
from naql.readers.odt.structure import TEXT_NS

_STYLE_NS = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"


def mark_legacy_runs(root: etree._Element, styles: etree._Element) -> None:
    """Apply `mark_legacy_text` to the text under `root`, in place. `styles` is the root of `styles.xml`."""
    definitions = [
        style
        for tree in (styles, root)
        for style in tree.iter(_STYLE_NS + "style", _STYLE_NS + "default-style")
    ]
    if not any(find_legacy_encoding(_get_font(style)) for style in definitions):
        return
    # The default style has no name.
    style_by_name = {
        style.get(_STYLE_NS + "name", ""): style
        for style in definitions
        if style.get(_STYLE_NS + "family") in ("paragraph", "text")
    }

    @cache
    def resolve_font(name: str | None, depth: int = 0) -> str:
        if name not in style_by_name or depth > 20:
            return ""
        style = style_by_name[name]
        return _get_font(style) or resolve_font(style.get(_STYLE_NS + "parent-style-name"), depth + 1)

    def mark_subtree(element: etree._Element, inherited_font: str) -> None:
        is_paragraph = element.tag in (TEXT_NS + "p", TEXT_NS + "h")
        font_name = resolve_font(element.get(TEXT_NS + "style-name")) or (
            resolve_font("") if is_paragraph else inherited_font
        )
        encoding = find_legacy_encoding(font_name)
        if encoding and element.text:
            element.text = mark_legacy_text(element.text, encoding)
        for child in element.iterchildren("*"):
            mark_subtree(child, font_name)
            if encoding and child.tail:
                child.tail = mark_legacy_text(child.tail, encoding)

    mark_subtree(root, "")


def _get_font(style: etree._Element) -> str:
    attributes = (
        item for child in style.iterchildren(_STYLE_NS + "text-properties") for item in child.items()
    )
    names = (value for key, value in attributes if key.endswith(("}font-name", "}font-family")))
    return next(names, "").strip("'\"")
