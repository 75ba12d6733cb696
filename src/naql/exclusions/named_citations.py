"""Finds the citations that name their source in brackets: by author and year, by page, or by URL."""

import re
from collections.abc import Iterator

import regex

from naql.exclusions.keywords import Keywords, split_words
from naql.exclusions.punctuation import CLAUSE_END
from naql.exclusions.references import URL, YEAR, YEAR_SUFFIX
from naql.numeric.intervals import Interval

_MAX_AUTHOR_WORDS = 12
_MAX_YEARS = 3
"""More years in one pair of brackets are a list of dates."""

_CONTEXT_CHARACTERS = 40

_BRACKETS = re.compile(r"\(([^()]{2,250})\)|\[([^\[\]]{2,120})\]")
_SHORT_NUMBERS = re.compile(r"\d{1,3}(?:\W+\d{1,3})*")
_PART_SEPARATOR = re.compile("[;؛]")
_YEAR = re.compile(YEAR)
_COMMA = re.compile("[,،]")
_AUTHOR_YEAR = regex.compile(rf"([^\p{{Sm}}]*?){YEAR}(?:/\d{{4}})?{YEAR_SUFFIX} ?(?:[,،:].*)?")
_AUTHOR_PAGE = regex.compile(r"(\p{L}[\p{L}\p{M}\p{Cf} .,،&'’“”\"-]{2,60})[ ,،:]\d{1,3}(?:[‐-―-]\d{1,3})?")
_WORD_BEFORE_NUMBER = regex.compile(r"(?<![\p{L}\p{M}])(?!\p{Lu}\d)([\p{L}\p{M}]++)[.:]? ?\d")


def find_named_citations(text: str, keywords: Keywords) -> Iterator[Interval]:
    """Yield the brackets in `text` that name a source. `text` is a result of `fold_digits`."""
    for brackets in _BRACKETS.finditer(text):
        start, end = brackets.span()
        content = " ".join((brackets[1] or brackets[2]).replace("-\n", "").split())
        if _SHORT_NUMBERS.fullmatch(content):
            continue
        before = text[max(start - _CONTEXT_CHARACTERS, 0) : start].rstrip()
        is_clause_end = bool(CLAUSE_END.match(text, end)) or not before[-1:].isalnum()
        parts = map(str.strip, _PART_SEPARATOR.split(content))
        if any(_names_source(part, before, is_clause_end, keywords) for part in parts):
            yield start, end


def has_citation_word(text: str, keywords: Keywords) -> bool:
    """Return whether `text` has a word that only citations have, a source label, or a page locator."""
    forms = keywords.normalize_words(split_words(text))
    label, colon, _ = text.partition(":")
    return (
        (not keywords.citation_words.isdisjoint(forms) and not keywords.count_prose_words(forms))
        or not keywords.source_labels.isdisjoint(keywords.normalize_words([label] if colon else []))
        or not keywords.locator_words.isdisjoint(keywords.normalize_words(_WORD_BEFORE_NUMBER.findall(text)))
    )


def _names_source(content: str, before: str, is_clause_end: bool, keywords: Keywords) -> bool:
    """Return whether `content`, which is in brackets after the text `before`, names a source."""
    if URL.search(content) or has_citation_word(content, keywords):
        return True
    if author_year := _AUTHOR_YEAR.fullmatch(content):
        if author_year[1]:
            return _has_author(author_year[1], keywords)
        if len(_YEAR.findall(content)) > _MAX_YEARS:
            return False
        last_word = "".join(split_words(before)[-1:])
        is_adjacent = before.rstrip(".,،").endswith(last_word)
        return is_adjacent and (_has_author(last_word, keywords) or has_citation_word(last_word, keywords))
    if not (is_clause_end and (author_page := _AUTHOR_PAGE.fullmatch(content))):
        return False
    author = author_page[1]
    # Without capitals or a comma, a name cannot be told from a noun with a number.
    is_delimited = author[0].isupper() or not (author[0].islower() or content[len(author) - 1].isalpha())
    forms = keywords.normalize_words(split_words(author))
    return is_delimited and keywords.non_author_words.isdisjoint(forms) and _has_author(author, keywords)


def _has_author(text: str, keywords: Keywords) -> bool:
    """Return whether `text`, which precedes a year or a page, has a name and is not a clause or a date."""
    words = [word for word in split_words(text) if len(word) > 1]
    forms = keywords.normalize_words(words)
    # An acronym may be spelled like a function word.
    common_forms = [form for word, form in zip(words, forms, strict=True) if not word.isupper()]
    if not 0 < len(words) <= _MAX_AUTHOR_WORDS or keywords.count_prose_words(common_forms):
        return False
    if forms[-1] in keywords.non_author_words and not _COMMA.search(text):
        return False
    ends_with_comma = bool(_COMMA.match(text.rstrip()[-1]))
    return any(
        (ends_with_comma or not word[0].islower())
        and form not in keywords.non_author_words
        and (form not in keywords.pack.stopwords or word.isupper())
        for word, form in zip(words, forms, strict=True)
    )
