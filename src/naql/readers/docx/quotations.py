"""Annotate the indented paragraphs and the concealed quotation marks of a DOCX file."""

from collections.abc import Sequence
from functools import cache

from lxml import etree

from naql.readers.docx.structure import get_namespace
from naql.readers.quotations import (
    Appearance,
    ParagraphLayout,
    choose_indent_sentinels,
    is_concealed_mark,
    is_only_quotation_marks,
)
from naql.readers.sentinels import HIDDEN_NARROW, INDENT_END, parse_lightness, wrap_hidden

type _Properties = dict[str, str]

_MAX_STYLE_DEPTH = 20


def annotate_indents(root: etree._Element, styles: etree._Element) -> None:
    """Wrap the indented body paragraphs under `root` in sentinels, in place. List items are skipped."""
    w = get_namespace(root)
    style_by_id = {style.get(w + "styleId"): style for style in styles.iterfind(f"{w}style[@{w}styleId]")}

    def parse_layout(element: etree._Element) -> _Properties:
        """Return the attributes of `w:ind`, and the values of the style and list properties."""
        properties: _Properties = {}
        for child in element.iterfind(f"{w}pPr/{w}*"):
            if child.tag == w + "ind":
                properties |= {str(name)[len(w) :]: str(value) for name, value in child.items()}
            elif child.tag in (w + "pStyle", w + "numPr", w + "outlineLvl"):
                properties[str(child.tag)[len(w) :]] = child.get(w + "val", "")
        return properties

    @cache
    def resolve_style(style_id: str | None, depth: int = 0) -> _Properties:
        if style_id not in style_by_id or depth > _MAX_STYLE_DEPTH:
            return {}
        style = style_by_id[style_id]
        values = {child.tag: child.get(w + "val", "") for child in style}
        # Word gives this style to the unnumbered paragraphs of a list too.
        is_list_style = values.get(w + "name", "").lower().startswith("list")
        properties = resolve_style(values.get(w + "basedOn"), depth + 1) | parse_layout(style)
        return properties | {"numPr": ""} if is_list_style else properties

    paragraphs, layouts = [], []
    for paragraph in root.iterfind(f"{w}body/{w}p"):
        properties = parse_layout(paragraph)
        properties = resolve_style(properties.get("pStyle")) | properties
        if "numPr" in properties or "outlineLvl" in properties or _parse_twips(properties, "hanging"):
            continue
        elements = [element for element in paragraph.iter(w + "t") if (element.text or "").strip()]
        paragraphs.append(elements)
        layouts.append(
            ParagraphLayout(
                sum(len(element.text or "") for element in elements),
                _parse_twips(properties, "left", "start"),
                _parse_twips(properties, "right", "end"),
            )
        )
    for elements, sentinel in zip(paragraphs, choose_indent_sentinels(layouts), strict=True):
        if sentinel:
            elements[0].text = f"{sentinel}{elements[0].text}"
            elements[-1].text = f"{elements[-1].text}{INDENT_END}"


def annotate_concealed_marks(texts: Sequence[tuple[etree._Element, _Properties]]) -> None:
    """Wrap concealed quotation marks in sentinels. `texts` has a paragraph's `w:t` and run properties."""
    marks = [pair for pair in texts if is_only_quotation_marks(pair[0].text or "")]
    if marks:
        _, context_properties = max(texts, key=lambda pair: len(pair[0].text or ""))
        for element, properties in marks:
            # Word takes the size from `szCs` in a right-to-left run.
            key = "szCs" if "rtl" in properties else "sz"
            appearance, context = (
                _parse_appearance(properties, key),
                _parse_appearance(context_properties, key),
            )
            if is_concealed_mark(element.text or "", appearance, context):
                element.text = wrap_hidden(element.text or "", HIDDEN_NARROW)


def _parse_appearance(properties: _Properties, size_key: str) -> Appearance:
    half_points, width_percent = properties.get(size_key, ""), properties.get("w", "").removesuffix("%")
    font_size = int(half_points) / 2 if half_points.isdecimal() else 10
    scale = min(int(width_percent) / 100, 1) if width_percent.isdecimal() else 1
    return Appearance(font_size * scale, parse_lightness(properties.get("color", "")))


def _parse_twips(properties: _Properties, *names: str) -> float:
    """Return the first of the `properties` in `names` in points, or 0 if it is missing or invalid."""
    value = next((properties[name] for name in names if name in properties), "")
    return int(value) / 20 if value.removeprefix("-").isdecimal() and len(value) < 9 else 0
