"""Boolean masks over the words of a text."""

from naql.numeric.arrays import Bools
from naql.numeric.intervals import Interval
from naql.text.analysis import Analysis

MAX_FORM_FIELD_WORDS = 4
"""A passage continues across a gap of this length, where a form has a field for a name or a date."""

_MIN_PASSAGE_WORDS, _MIN_PASSAGE_LETTERS = 7, 45


def find_true_runs(mask: Bools, max_gap: int = 0) -> list[Interval]:
    """Return the index ranges of the True runs in `mask`, merged across gaps of up to `max_gap`."""
    indices = mask.nonzero()[0]
    if not len(indices):
        return []
    breaks = (indices[1:] - indices[:-1] > max_gap + 1).nonzero()[0]
    firsts, lasts = [indices[0], *indices[breaks + 1]], [*indices[breaks], indices[-1]]
    return [(int(first), int(last) + 1) for first, last in zip(firsts, lasts, strict=True)]


def is_passage(analysis: Analysis, start: int, end: int) -> bool:
    """Return whether the words `start:end` are too many, or too long, to be shared by coincidence."""
    if end - start >= _MIN_PASSAGE_WORDS:
        return True
    entries, letter_starts = analysis.entries[start:end], analysis.lexicon.letter_starts
    return bool((letter_starts[entries + 1] - letter_starts[entries]).sum() >= _MIN_PASSAGE_LETTERS)


def to_character_interval(analysis: Analysis, start: int, end: int) -> Interval:
    """Return the character interval of the words `start:end`, with the punctuation of whole sentences."""
    bounds, sentences = analysis.sentence_starts, analysis.sentences
    first, last = bounds.searchsorted([start, end - 1], "right") - 1
    return (
        int(sentences[first, 0] if bounds[first] == start else analysis.words[start, 0]),
        int(sentences[last, 1] if bounds[last + 1] == end else analysis.words[end - 1, 1]),
    )
