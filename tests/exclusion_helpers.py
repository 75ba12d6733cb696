import naql
from naql import Document
from naql.exclusions.keywords import load_keywords


def check_pair(suspect, source, **options):
    """Return the result of checking `suspect`, a text or a document, against the text `source`."""
    suspect = Document(suspect, "essay") if isinstance(suspect, str) else suspect
    return naql.check(suspect, Document(source, "source"), jobs=1, **options).documents[0]


def get_keywords(language):
    packs = tuple(naql.languages())
    return load_keywords(next(pack for pack in packs if pack.code == language), packs)


def find_sections(finder, text, language="en"):
    """Return the passages of `text` that the rule `finder` yields."""
    return [text[start:end] for start, end in finder(text, get_keywords(language))]
