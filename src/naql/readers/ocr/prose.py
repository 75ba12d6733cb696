"""Tell prose from the text of a chart, a program or a user interface, which unrelated files often share."""

import regex

from naql.readers.ocr.recognition import Recognition

MIN_PROSE_LINES = 3

_PLAIN_WORD = regex.compile(r"\p{P}?([\p{L}\p{M}\p{Join_Control}'’-]+)\p{P}{0,2}")
_MIN_WORDS = 20
_MIN_LINE_LENGTH = 35
_MIN_PLAIN_FRACTION = 0.8
_MIN_STOPWORD_FRACTION = 0.04


def is_prose(recognition: Recognition) -> bool:
    """Return whether the text of `recognition` has long lines of ordinary words, stopwords among them."""
    tokens = [
        token
        for line in recognition.text.split("\n")
        if len(line) >= _MIN_LINE_LENGTH
        for token in line.split()
    ]
    words = [match[1] for match in map(_PLAIN_WORD.fullmatch, tokens) if match]
    if not recognition.language or len(words) < max(_MIN_WORDS, _MIN_PLAIN_FRACTION * len(tokens)):
        return False
    pack = recognition.language.pack
    return sum(
        form in pack.stopwords for form in pack.normalize_words(words)
    ) >= _MIN_STOPWORD_FRACTION * len(words)
