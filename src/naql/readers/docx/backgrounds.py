"""Find what may be drawn behind DOCX text, so that white text on it does not count as hidden."""

import re
from collections.abc import Iterator

from lxml import etree

from naql.readers.docx.structure import get_namespace
from naql.readers.sentinels import is_near_white
from naql.readers.shapes import find_covered_paragraphs

_EMUS_PER_POINT = 12700
_MIN_SHAPE_POINTS, _MIN_BACKDROP_POINTS = 8, 600
_VML_HEIGHT = re.compile(r"(?<![\w-])height:\s*(\d+(?:\.\d+)?)(pt|in)")
_VML_SHAPES = ("{*}rect", "{*}roundrect", "{*}oval", "{*}shape", "{*}group")
_WHITE_NAMES = ("white", "bg1", "lt1", "window")


def is_colored(color: str | None) -> bool:
    """Return whether white text is visible on `color`, an `RRGGBB` value or a keyword."""
    return color not in (None, "", "auto", "none", *_WHITE_NAMES) and not is_near_white(color or "")


def parse_shading(shading: etree._Element) -> str:
    """Return the color of the `w:shd` element `shading`: a pattern in `w:color` over `w:fill`."""
    w = get_namespace(shading)
    pattern, fill = shading.get(w + "val", "clear"), shading.get(w + "fill", "auto")
    if pattern in ("clear", "nil", "pct5") or (pattern != "solid" and is_colored(fill)):
        return fill
    return shading.get(w + "color", "auto").replace("auto", "000000")


def is_white_text_box(text_box: etree._Element) -> bool:
    """Return whether the `w:txbxContent` element `text_box` is in a shape with an opaque white fill."""
    shape = next(text_box.iterancestors("{*}wsp", *_VML_SHAPES), None)
    return shape is not None and _has_white_fill(shape)


def has_page_backdrop(header: etree._Element) -> bool:
    """Return whether the part `header` has a shape or picture that fills most of each page."""
    return any(height >= _MIN_BACKDROP_POINTS for _, height in _iter_floating_shapes(header))


def find_paragraphs_over_shapes(root: etree._Element) -> set[etree._Element]:
    """Return the paragraphs under `root` that a floating shape or picture may be behind."""
    w = get_namespace(root)
    height_by_anchor: dict[etree._Element, float] = {}
    for shape, height in _iter_floating_shapes(root):
        anchor = next(shape.iterancestors(w + "p"), root)
        height_by_anchor[anchor] = max(height, height_by_anchor.get(anchor, 0))
    return find_covered_paragraphs(
        list(root.iter(w + "p")),
        height_by_anchor,
        lambda paragraph: sum(len(element.text or "") for element in paragraph.iterfind(f"{w}r/{w}t")),
    )


def _iter_floating_shapes(root: etree._Element) -> Iterator[tuple[etree._Element, float]]:
    """Yield each floating shape or picture that is not white and that text can overlap, with its height."""
    for shape in root.iter("{*}anchor", *_VML_SHAPES):
        if (extent := shape.find("{*}extent")) is not None:
            emus = extent.get("cy", "")
            height = int(emus) / _EMUS_PER_POINT if emus.isdecimal() else 0
            can_overlap = shape.find("{*}wrapNone") is not None or shape.get("behindDoc") in ("1", "true")
            members = list(shape.iter("{*}wsp", "{*}pic"))
        else:
            match = _VML_HEIGHT.search(shape.get("style", ""))
            height = float(match[1]) * (72 if match[2] == "in" else 1) if match else 0
            can_overlap = "absolute" in shape.get("style", "") and shape.get("filled") not in ("f", "false")
            members = [shape]
        if can_overlap and height >= _MIN_SHAPE_POINTS and any(map(_may_be_colored, members)):
            yield shape, height


def _may_be_colored(shape: etree._Element) -> bool:
    is_picture = shape.find("{*}blipFill") is not None
    return is_picture or not (_has_white_fill(shape) or shape.find("{*}spPr/{*}noFill") is not None)


def _has_white_fill(shape: etree._Element) -> bool:
    color = shape.find("{*}spPr/{*}solidFill/{*}*")
    if color is not None:
        # Child elements darken the color or make it transparent.
        return not len(color) and not is_colored(color.get("val"))
    is_plain_vml = shape.get("style") and not list(
        shape.iterchildren("{*}fill", "{*}imagedata", *_VML_SHAPES)
    )
    fill = shape.get("fillcolor", "white").partition(" ")[0]
    return bool(is_plain_vml) and shape.get("filled") not in ("f", "false") and not is_colored(fill)
