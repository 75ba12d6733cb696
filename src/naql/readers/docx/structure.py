"""Rewrite the WordprocessingML elements that anydoc skips as ones that it reads."""

from lxml import etree

from naql.readers.overrides import choose_override_controls

_WRAPPERS = ("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo", "ruby", "rubyBase")
_NON_TEXT = ("sdtPr", "sdtEndPr", "customXmlPr", "smartTagPr", "rubyPr", "rt", "del", "moveFrom")


def get_namespace(element: etree._Element) -> str:
    """Return the namespace of `element` in lxml's notation. `w:` differs in strict Office Open XML."""
    return str(element.tag).partition("}")[0] + "}"


def simplify_markup(root: etree._Element) -> None:
    """Leave the visible text under `root` in plain rows, paragraphs and runs, in place."""
    w = get_namespace(root)
    for ruby in list(root.iter(w + "ruby")):
        # The base text consists of runs, but is inside a run.
        run = next(ruby.iterancestors(w + "r"), None)
        if run is not None:
            following_run = run.makeelement(w + "r")
            following_run.extend(list(ruby.itersiblings()))
            run.addnext(following_run)
            run.addnext(ruby)
    etree.strip_elements(root, *(w + name for name in _NON_TEXT), with_tail=False)
    etree.strip_tags(root, *(w + name for name in _WRAPPERS))
    for hyphen in list(root.iter(w + "noBreakHyphen")):
        hyphen.tag, hyphen.text = w + "t", "-"
    for override in root.iter(w + "bdo"):
        if elements := list(override.iter(w + "t")):
            text = "".join(element.text or "" for element in elements)
            opening, closing = choose_override_controls(text, override.get(w + "val") == "rtl")
            elements[0].text = opening + (elements[0].text or "")
            elements[-1].text = (elements[-1].text or "") + closing
    for word_art in list(root.iterfind(".//{*}textpath[@string]")):
        if next(word_art.iterancestors("{*}Fallback"), None) is None:
            insert_paragraph_after(word_art, word_art.get("string", ""))


def insert_paragraph_after(element: etree._Element, text: str) -> None:
    """Insert a paragraph of `text` after the paragraph that contains `element`, or after `element` itself."""
    w = get_namespace(element.getroottree().getroot())
    paragraph = element.makeelement(w + "p")
    etree.SubElement(etree.SubElement(paragraph, w + "r"), w + "t").text = text
    container = next(element.iterancestors(w + "p", w + "txbxContent"), element)
    (container if container.tag == w + "p" else element).addnext(paragraph)
