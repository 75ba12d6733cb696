"""Leave out the equations of Word's PDFs, as the DOCX and LaTeX readers leave out theirs."""

from itertools import groupby
from operator import itemgetter

import regex

from naql.readers.pdf.content import EQUATION_LAYER, GlyphRun
from naql.readers.pdf.placeholders import GAPS, MIN_GAP_EMS, OPTIONAL_SPACE

_PROSE = regex.compile(rf"(?:\p{{L}}{{2,}}+[,.]?[ {OPTIONAL_SPACE}{GAPS}]++){{5}}")
_PLAIN_LETTERS = regex.compile(r"[A-Za-z]")
_VARIABLE = regex.compile(r"(?V1)[\p{Math}&&\p{L}]")


def remove_equations(glyph_runs: list[GlyphRun]) -> list[GlyphRun]:
    """Return `glyph_runs` without sequences in the equation font, unless they are words or parts of one."""
    if EQUATION_LAYER not in map(itemgetter(7), glyph_runs):
        return glyph_runs
    kept_runs: list[GlyphRun] = []
    stop = 0
    for is_in_font, group in groupby(glyph_runs, lambda run: run[7] == EQUATION_LAYER and not run[5]):
        runs = list(group)
        start, stop = stop, stop + len(runs)
        if (
            not is_in_font
            or _is_text("".join([run[4] for run in runs]))
            or (start > 0 and _are_one_word(glyph_runs[start - 1], runs[0]))
            or (stop < len(glyph_runs) and _are_one_word(runs[-1], glyph_runs[stop]))
        ):
            kept_runs += runs
    return kept_runs


def _is_text(text: str) -> bool:
    is_only_set_in_font = _PLAIN_LETTERS.search(text) and not _VARIABLE.search(text)
    return bool(is_only_set_in_font or not text.strip(" " + OPTIONAL_SPACE) or _PROSE.search(text))


def _are_one_word(first: GlyphRun, second: GlyphRun) -> bool:
    letters = first[4][-1:] + second[4][:1]
    return letters.isalpha() and letters[1:].islower() and abs(second[0] - first[1]) < MIN_GAP_EMS * first[3]
