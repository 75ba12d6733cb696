"""Extract text from office files with anydoc, whose `to_document` never uses the network."""

from collections.abc import Iterable, Iterator, Mapping

import anydoc

from naql.errors import UnreadableError, format_error_line
from naql.readers.legacy_fonts import decode_legacy_text
from naql.readers.plain import UNSUPPORTED_REASON
from naql.readers.sentinels import build_document, format_note_anchor, wrap_block_quote
from naql.text.document import Document

ENCRYPTED_REASON = "the file has a password; ask for a copy without one"

_PRESENTATION_FORMATS = ("ppt", "pptx", "odp")

PLACEHOLDERS = {"\u200b": "\ufdd4", "\ufeff": "\ufdd5"}
"""anydoc drops these invisible characters, which may be obfuscation, so readers substitute them first."""


def convert_document(data: bytes, path: str, file_format: anydoc.Format) -> Document:
    """Convert `data`, a preprocessed file in `file_format`, to a document named `path`."""
    return build_document(extract_annotated_text(data, path, file_format), path)


def extract_annotated_text(data: bytes, path: str, file_format: anydoc.Format) -> str:
    """Return the body of `data`, then its footnotes and endnotes, with sentinels."""
    try:
        document = anydoc.to_document(data, file_format)
    except anydoc.EncryptedError as error:
        raise UnreadableError(path, ENCRYPTED_REASON) from error
    except anydoc.UnsupportedError as error:
        raise UnreadableError(path, UNSUPPORTED_REASON) from error
    except anydoc.ResourceLimitError as error:
        reason = f"the document is too large or too deeply nested ({format_error_line(error)}); split it"
        raise UnreadableError(path, reason) from error
    blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
    if file_format in _PRESENTATION_FORMATS:
        # anydoc presents speaker notes as block quotes.
        blocks = [inner for block in blocks for inner in block.blocks or [block]]
    anchors = {
        note.id: format_note_anchor(decode_legacy_text(" ".join(_extract_paragraphs(note.blocks, {}))))
        for note in document.notes
    }
    text = "\n\n".join(filter(None, map(str.strip, _extract_paragraphs(blocks, anchors))))
    for character, placeholder in PLACEHOLDERS.items():
        text = text.replace(placeholder, character)
    return decode_legacy_text(text)


def _extract_paragraphs(blocks: Iterable[anydoc.Block], anchors: Mapping[str, str]) -> Iterator[str]:
    """Yield the text of each paragraph in `blocks`. `anchors` maps a note id to its annotation."""
    for block in blocks:
        kind = block.kind
        if kind in ("paragraph", "heading"):
            yield _join_inlines(block.content or (), anchors)
        elif kind == "code_block":
            yield block.text or ""
        elif kind == "block_quote":
            yield wrap_block_quote(
                "\n\n".join(filter(None, map(str.strip, _extract_paragraphs(block.blocks or (), anchors))))
            )
        elif list_block := block.list:
            yield from _extract_paragraphs(
                (child for item in list_block.items for child in item.blocks), anchors
            )
        elif table := block.table:
            cells = filter(None, (slot.cell for row in table.grid for slot in row))
            yield from _extract_paragraphs((child for cell in cells for child in cell.blocks), anchors)


def _join_inlines(inlines: Iterable[anydoc.Inline], anchors: Mapping[str, str]) -> str:
    parts = []
    for inline in inlines:
        kind = inline.kind
        if kind == "text":
            parts.append(inline.text or "")
        elif kind == "link":
            parts.append(_join_inlines(inline.content or (), anchors))
        elif kind == "note_ref":
            parts.append(anchors.get(inline.note_id or "", ""))
        elif kind in ("line_break", "math"):
            parts.append("\n" if kind == "line_break" else " ")
    return "".join(parts)
