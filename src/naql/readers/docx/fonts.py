"""Mark the text of a DOCX file that is in a legacy font."""

from functools import cache

from lxml import etree

from naql.readers.docx.structure import get_namespace
from naql.readers.legacy_fonts import find_legacy_encoding, mark_legacy_text


def mark_legacy_runs(root: etree._Element, styles: etree._Element) -> None:
    """Apply `mark_legacy_text` to the runs under `root`, in place. `styles` is the root of `styles.xml`."""
    w = get_namespace(root)
    font_names = {fonts.get(w + "ascii", "") for tree in (root, styles) for fonts in tree.iter(w + "rFonts")}
    if not any(map(find_legacy_encoding, font_names)):
        return
    style_by_id = {style.get(w + "styleId"): style for style in styles.iter(w + "style")}

    def get_value(element: etree._Element, path: str, attribute: str = "val") -> str | None:
        child = element.find(path.replace("w:", w))
        return None if child is None else child.get(w + attribute)

    def get_font(element: etree._Element, path: str = "w:rPr/w:rFonts") -> str | None:
        return get_value(element, path, "asciiTheme") or get_value(element, path, "ascii")

    @cache
    def resolve_font(style_id: str | None, depth: int = 0) -> str | None:
        if style_id not in style_by_id or depth > 20:
            return None
        style = style_by_id[style_id]
        return get_font(style) or resolve_font(get_value(style, "w:basedOn"), depth + 1)

    default_font = get_font(styles, "w:docDefaults/w:rPrDefault/w:rPr/w:rFonts") or ""
    default_style_id = get_value(styles, "w:style[@w:type='paragraph'][@w:default='1']", "styleId")
    for run in root.iter(w + "r"):
        paragraph = next(run.iterancestors(w + "p"), root)
        font_name = (
            get_font(run)
            or resolve_font(get_value(run, "w:rPr/w:rStyle"))
            or resolve_font(get_value(paragraph, "w:pPr/w:pStyle") or default_style_id)
            or default_font
        )
        if encoding := find_legacy_encoding(font_name):
            for element in run.iterchildren(w + "t"):
                element.text = mark_legacy_text(element.text or "", encoding)
