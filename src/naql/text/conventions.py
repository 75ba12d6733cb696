"""A pack's `report.yaml`: the marks and keywords of the exclusion rules, and display settings."""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from naql.errors import UsageError
from naql.text.pack import LanguagePack
from naql.text.packfile import Parsers, parse_section, prefix_errors, read_yaml, require_type

FILE_NAME = "report.yaml"
FORMAT = 1

# Keyboards and word processors mix straight and curly quotation marks.
_DEFAULT_QUOTATION_MARKS = (
    """" " | “ ” | “ " | " ” | ” ” | „ “ | „ ” | « » | ‹ › | ‘ ’ | ' ' | ‘ ' | ' ’ | 「 」 | 『 』"""
)

type QuotationMarks = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Conventions:
    quotation_marks: QuotationMarks = ()
    """Pairs of an opening and a closing mark."""
    possessive_endings: tuple[str, ...] = ()
    """Word endings that an apostrophe may follow without closing a quotation."""
    bibliography_headings: tuple[str, ...] = ()
    contents_headings: tuple[str, ...] = ()
    heading_words: tuple[str, ...] = ()
    """Words that may precede or follow a heading in its line."""
    reference_words: tuple[str, ...] = ()
    """Words that are typical of references, such as those for a publisher or a journal."""
    prose_words: tuple[str, ...] = ()
    """Words that are typical of sentences and rare in titles. A leading hyphen marks a suffix."""
    citation_words: tuple[str, ...] = ()
    """Words that make a citation without a year."""
    source_labels: tuple[str, ...] = ()
    """Words that introduce a source with a colon."""
    locator_words: tuple[str, ...] = ()
    """Words that precede a page or volume number."""
    non_author_words: tuple[str, ...] = ()
    """Words that precede a year or a number without being an author, such as months."""
    footnote_signs: tuple[str, ...] = ()
    """Signs that make an adjacent number a footnote mark."""
    declaration_phrases: tuple[str, ...] = ()
    """Formulas, one of which every declaration or certificate has."""
    declaration_terms: tuple[str, ...] = ()
    """Phrases that are typical of the sentences of a declaration."""
    ocr_model: str = ""
    """The name of Tesseract's model for the language."""
    fonts: tuple[str, ...] = ()
    font_size: float = 1.0
    line_height: float = 1.7


_LIST_FIELDS = [field.name for field in fields(Conventions) if field.default == ()]


@lru_cache(maxsize=64)
def load_conventions(pack: LanguagePack) -> Conventions:
    """Return the conventions of `pack`, with the default quotation marks added."""
    values: dict[str, Any] = {}
    if pack.directory and (path := pack.directory / FILE_NAME).exists():
        with prefix_errors(path):
            data = read_yaml(path) or {}
            if isinstance(data, dict) and (version := data.get("format", str(FORMAT))) != str(FORMAT):
                raise UsageError(f"format {version} needs a newer naql")
            values = parse_section(data, _PARSERS)
    values.pop("format", None)
    values["quotation_marks"] = _parse_quotation_marks(_DEFAULT_QUOTATION_MARKS.split("|")) + values.get(
        "quotation_marks", ()
    )
    return Conventions(**values)


@lru_cache(maxsize=64)
def merge_conventions(packs: tuple[LanguagePack, ...]) -> Conventions:
    """Return conventions whose lists are the unions of those of `packs`, for text in any language."""
    values: dict[str, Any] = {
        name: tuple(dict.fromkeys(item for pack in packs for item in getattr(load_conventions(pack), name)))
        for name in _LIST_FIELDS
    }
    return Conventions(**values)


def _parse_strings(value: Any) -> tuple[str, ...]:
    return tuple(require_type(line, str, "text") for line in require_type(value, list, "a list"))


def _parse_quotation_marks(value: Any) -> QuotationMarks:
    pairs = [line.split() for line in _parse_strings(value)]
    for pair in pairs:
        if len(pair) != 2:
            raise UsageError(f"expected an opening mark, a space and a closing mark, not {' '.join(pair)!r}")
    return tuple((opening, closing) for opening, closing in pairs)


def _parse_scale_factor(value: Any) -> float:
    if (
        not require_type(value, str, "a number").replace(".", "", 1).isdecimal()
        or not 0.5 <= float(value) <= 4
    ):
        raise UsageError(f"expected a number from 0.5 to 4, not {value!r}")
    return float(value)


_PARSERS: Parsers = {
    "format": int,
    **dict.fromkeys(_LIST_FIELDS, _parse_strings),
    "quotation_marks": _parse_quotation_marks,
    "ocr_model": lambda value: require_type(value, str, "text"),
    "font_size": _parse_scale_factor,
    "line_height": _parse_scale_factor,
}
