"""Decide whether the headers, footers and comments of a file are checked."""

from collections.abc import Iterable

from naql.readers.sentinels import build_document, strip_sentinels
from naql.text.document import Document

_MAX_IGNORED_WORDS = 30
"""A running title or a few remarks are this short, and are often the same in unrelated files."""


def build_document_with_marginalia(
    annotated_text: str, path: str, headers: Iterable[str], comments: Iterable[str]
) -> Document:
    """Append `headers` (with footers) and `comments` to `annotated_text`, if they could hold a copy.

    Both are paragraphs. One that repeats is appended once.
    """
    notes = []
    for label, paragraphs in (("headers and footers", headers), ("comments", comments)):
        distinct_paragraphs = dict.fromkeys(" ".join(strip_sentinels(text).split()) for text in paragraphs)
        text = "\n\n".join(filter(None, distinct_paragraphs))
        if (word_count := len(text.split())) > _MAX_IGNORED_WORDS:
            annotated_text += "\n\n" * bool(annotated_text) + text
            notes.append(f"the {label} have {word_count:,} words, which are checked after the body")
    return build_document(annotated_text, path, tuple(notes))
