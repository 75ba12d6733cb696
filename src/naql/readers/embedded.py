"""Read the files that a document embeds, and insert their text into it."""

import re
from bisect import bisect_right
from contextvars import ContextVar
from dataclasses import replace
from pathlib import PurePosixPath

from naql.errors import UnreadableError
from naql.readers import limits, plain
from naql.readers.builtin import FORMATS
from naql.text.document import Document

_MARKER = "\ufde0"
_MARKER_PARAGRAPH = re.compile(rf"{_MARKER}(\d{{1,9}}){_MARKER}")

_depth = ContextVar("depth", default=0)


class EmbeddedDocuments:
    """Collects documents, each represented by a marker that passes through the outer document's parser."""

    def __init__(self) -> None:
        self._documents: list[Document] = []
        self._notes: list[str] = []

    def add_document(self, document: Document) -> str:
        """Return the marker for `document`, which must become a paragraph of its own."""
        self._documents.append(document)
        return f"{_MARKER}{len(self._documents) - 1}{_MARKER}"

    def add_file(self, data: bytes, name: str) -> str:
        """Parse the file `data` and return its marker. If that fails, add a note and return no marker."""
        try:
            return self.add_document(_parse_file(data, name))
        except UnreadableError as error:
            self.report_unread(name, error.reason)
        except MemoryError:
            raise
        except Exception:  # A corrupt embedded file must not cost the rest of the document.
            self.report_unread(name, "it is damaged")
        return ""

    def add_notes(self, notes: list[str]) -> None:
        self._notes += notes

    def report_unread(self, name: str, reason: str) -> None:
        self._notes.append(f"the embedded file {PurePosixPath(name).name} was not read: {reason}")

    def insert_into(self, document: Document) -> Document:
        """Return `document` with each marker replaced by its text, and with all offsets adjusted."""
        if not self._documents and not self._notes:
            return document
        text_parts, marker_ends, shifts, inserted = [], [0], [0], []
        pending = dict(enumerate(self._documents))
        for match in _MARKER_PARAGRAPH.finditer(document.text):
            inner = pending.pop(int(match[1]), Document(""))
            text_parts += [document.text[marker_ends[-1] : match.start()], inner.text]
            inserted.append(_move_offsets(inner, [0], [match.start() + shifts[-1]]))
            marker_ends.append(match.end())
            shifts.append(shifts[-1] + len(inner.text) - len(match[0]))
        documents = [_move_offsets(document, marker_ends, shifts), *inserted]
        return replace(
            documents[0],
            text="".join([*text_parts, document.text[marker_ends[-1] :]]),
            notes=tuple(dict.fromkeys([*(note for part in documents for note in part.notes), *self._notes])),
            flags=tuple(
                sorted((flag for part in documents for flag in part.flags), key=lambda flag: flag.start)
            ),
            block_quotes=tuple(sorted(quote for part in documents for quote in part.block_quotes)),
            ocr_spans=tuple(sorted(span for part in documents for span in part.ocr_spans)),
            indented_blocks=tuple(sorted(block for part in documents for block in part.indented_blocks)),
            note_anchors=tuple(
                sorted(
                    (note for part in documents for note in part.note_anchors), key=lambda note: note.offset
                )
            ),
        )


def _parse_file(data: bytes, name: str) -> Document:
    if not data:
        raise UnreadableError(name, "it is missing")
    if _depth.get() >= limits.MAX_ARCHIVE_DEPTH:
        raise UnreadableError(name, f"files are nested past the limit of {limits.MAX_ARCHIVE_DEPTH}")
    suffix = PurePosixPath(name).suffix.lower()
    reader = next((reader for reader in FORMATS if reader.accepts(data, suffix)), None)
    with _depth.set(_depth.get() + 1):
        return reader.read(data, name) if reader else Document(plain.decode_text(data, name))


def _move_offsets(document: Document, boundaries: list[int], shifts: list[int]) -> Document:
    """Add `shifts[i]` to every offset of `document` from `boundaries[i]` up to the next boundary."""

    def move_offset(offset: int) -> int:
        return offset + shifts[bisect_right(boundaries, offset) - 1]

    return replace(
        document,
        flags=tuple(
            replace(flag, start=move_offset(flag.start), end=move_offset(flag.end)) for flag in document.flags
        ),
        page_starts=tuple(map(move_offset, document.page_starts)),
        block_quotes=tuple((move_offset(start), move_offset(end)) for start, end in document.block_quotes),
        ocr_spans=tuple((move_offset(start), move_offset(end)) for start, end in document.ocr_spans),
        indented_blocks=tuple(
            block._replace(start=move_offset(block.start), end=move_offset(block.end))
            for block in document.indented_blocks
        ),
        note_anchors=tuple(note._replace(offset=move_offset(note.offset)) for note in document.note_anchors),
    )
