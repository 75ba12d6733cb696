"""Read a photo or a scan that is saved as a picture file."""

from functools import partial

from naql.errors import UnreadableError
from naql.readers.ocr.tesseract import find_obstacle
from naql.readers.pages import join_pages, recognize_pages
from naql.readers.sentinels import build_document
from naql.text.document import Document
lazy from naql.readers.ocr.images import count_pages, load_page, open_image

_PICTURE_REASON = "a picture, not text"


def read_document(data: bytes, path: str) -> Document:
    """Recognize the text in the picture file `data`, named `path`."""
    if obstacle := find_obstacle():
        raise UnreadableError(path, f"{_PICTURE_REASON}; {obstacle}")
    image = open_image(data)
    page_texts = [""] * count_pages(image)
    reason_by_page = dict.fromkeys(range(len(page_texts)), _PICTURE_REASON)
    ocr_notes = recognize_pages(partial(load_page, image), page_texts, reason_by_page)
    text, notes = join_pages(page_texts, reason_by_page, path)
    return build_document(text, path, (*ocr_notes, *notes))
