"""Read DOCX files with anydoc, after rewriting the markup whose text or formatting it would lose."""

from collections.abc import Iterator

from lxml import etree

from naql.readers import office
from naql.readers.docx.backgrounds import has_page_backdrop
from naql.readers.docx.fonts import mark_legacy_runs
from naql.readers.docx.hidden import annotate_formatting
from naql.readers.docx.pictures import read_pictures
from naql.readers.docx.structure import get_namespace, insert_paragraph_after, simplify_markup
from naql.readers.embedded import EmbeddedDocuments
from naql.readers.marginalia import build_document_with_marginalia
from naql.readers.parts import Package, get_relationship_id
from naql.text.document import Document

_DOCUMENT_PROGRAMS = ("Word.Document", "Excel.Sheet", "PowerPoint.S", "Acro")
"""Prefixes of the `ProgID` of embedded objects that hold text, unlike equations and drawings."""


def read_package(package: Package) -> Document:
    """Return the body of the DOCX `package`, then its notes, then any long headers and comments."""
    main_name = next(iter(package.find_related_parts("", "officeDocument")), "word/document.xml")

    def find_parts(kind: str) -> list[str]:
        names = package.find_related_parts(main_name, kind) or [f"word/{kind}.xml"]
        return [name for name in names if name in package]

    styles = package.parse_part(next(iter(find_parts("styles")), ""))
    headers = list(map(package.parse_part, find_parts("header") + find_parts("footer")))
    has_backdrop = any(map(has_page_backdrop, headers))
    embedded = EmbeddedDocuments()
    for name in [main_name, *find_parts("footnotes"), *find_parts("endnotes")]:
        root = package.parse_part(name)
        simplify_markup(root)
        mark_legacy_runs(root, styles)
        annotate_formatting(root, styles, has_backdrop)
        _read_embedded_files(root, name, package, embedded)
        read_pictures(root, name, package, embedded)
        package.replace_part(name, root)
    document = build_document_with_marginalia(
        office.extract_annotated_text(package.repack(), package.path, "docx"),
        package.path,
        _iter_paragraph_texts(headers),
        _iter_paragraph_texts(list(map(package.parse_part, find_parts("comments")))),
    )
    return embedded.insert_into(document)


def _read_embedded_files(
    root: etree._Element, name: str, package: Package, embedded: EmbeddedDocuments
) -> None:
    """Add the imported chunks and embedded documents under `root`, the part `name`, to `embedded`."""
    w = get_namespace(root)
    relationships = package.parse_relationships(name)
    visited_names = set()
    for element in list(root.iter(w + "altChunk", w + "subDoc", "{*}OLEObject")):
        link = relationships.get(get_relationship_id(element))
        is_object = str(element.tag).endswith("}OLEObject")
        if not link or link.part_name in visited_names:
            continue
        if is_object and not element.get("ProgID", "").startswith(_DOCUMENT_PROGRAMS):
            continue
        if link.part_name:
            visited_names.add(link.part_name)
            insert_paragraph_after(
                element, embedded.add_file(package.read_part(link.part_name), link.part_name)
            )
        else:
            embedded.report_unread(element.get("ProgID", "subdocument"), "it is a link; ask for that file")


def _iter_paragraph_texts(roots: list[etree._Element]) -> Iterator[str]:
    for root in roots:
        w = get_namespace(root)
        simplify_markup(root)
        for paragraph in root.iter(w + "p"):
            yield "".join(
                (element.text or "") if element.tag == w + "t" else " "
                for element in paragraph.iter(w + "t", w + "tab", w + "br")
                if next(element.iterancestors(w + "p")) is paragraph
            )
