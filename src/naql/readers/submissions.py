"""Separates a check's submissions from a platform's metadata and from links to other files."""

import os
import re
from collections.abc import Hashable, Iterable
from dataclasses import replace

from naql.errors import UnreadableError
from naql.readers import plain
from naql.readers.formats import read_bytes
from naql.readers.inputs import Input
from naql.readers.items import Item, ItemOrPath, iter_items
from naql.readers.platforms import parse_export_paths

_RECEIPT_REASON = "Blackboard's receipt, with no typed submission"
_LINK_REASON = "the submission is a link to a web page; save that page and check it"

# A receipt has `Label: value` lines, then three sections: the typed submission, comments and file names.
# Blackboard translates the labels, and the sentence that it writes in an empty section.
_RECEIPT_HEADER = re.compile(r"(?:[^\n:<]{1,40}:.*(?:\n|\Z)){2}")
_SECTION_LABEL = re.compile(r"(?m)^(?P<label>[^\n:<]{1,40}): *\n")
_COMMENTS_LABEL = "Comments"
_PLACEHOLDER = re.compile(r"[^\n<]{0,100}")
_MAX_HEADER_LENGTH = 1000


def find_submissions(items_or_paths: Iterable[ItemOrPath]) -> tuple[dict[Hashable, Item], dict[str, str]]:
    """Expand `items_or_paths`, and return the items to check by identity, and each skipped path's reason."""
    items: dict[Hashable, Item] = {}
    skip_reasons = {}
    for identity, item in iter_items(items_or_paths):
        first_path = items.setdefault(identity, item).path
        if first_path != item.path and os.path.abspath(first_path) != os.path.abspath(item.path):  # noqa: PTH100
            skip_reasons[item.path] = f"the same file as {first_path}"
    entries = parse_export_paths([item.path for item in items.values()])
    for (identity, item), entry in zip(list(items.items()), entries, strict=True):
        if not entry or not isinstance(item, Input) or item.unreadable_reason:
            continue
        if entry.is_link:
            items[identity] = replace(item, unreadable_reason=_LINK_REASON)
        elif entry.is_receipt:
            if submission := _read_receipt(item):
                items[identity] = submission
            else:
                del items[identity]
                skip_reasons[item.path] = _RECEIPT_REASON
    return items, skip_reasons


def _read_receipt(file: Input) -> Item | None:
    """Return the typed submission in `file`, None if it has none, or `file` if it is not a receipt."""
    try:
        text = plain.decode_text(file.read_bytes(), file.path).replace("\r\n", "\n")
        labels = list(_SECTION_LABEL.finditer(text))
        header_length = labels[0].start() if labels else len(text)
        if header_length > _MAX_HEADER_LENGTH or not _RECEIPT_HEADER.match(text):
            return file
        if not labels:
            return None
        end_labels = [label for label in labels if label["label"] == _COMMENTS_LABEL] or labels[1:][-2:][:1]
        typed_text = text[labels[0].end() : end_labels[-1].start() if end_labels else None].strip()
        if _PLACEHOLDER.fullmatch(typed_text):
            return None
        suffix = ".html" if "</" in typed_text else ".txt"
        return replace(read_bytes(typed_text.encode(), f"submission{suffix}"), path=file.path)
    except UnreadableError as error:
        return replace(file, unreadable_reason=error.reason)
