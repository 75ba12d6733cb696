"""Order the unpainted text that OCR programs add to a scan."""

from naql.readers.pdf.content import GlyphRun
from naql.readers.pdf.lexicon import is_spelled_backwards
from naql.readers.pdf.lines import Line, find_lines
from naql.readers.pdf.order import RTL_LETTERS, to_visual_order


def find_ocr_lines(glyph_runs: list[GlyphRun]) -> list[Line]:
    """Return the lines that the `glyph_runs` of one page's OCR layer form."""
    if not any(RTL_LETTERS.search(run[4]) for run in glyph_runs):
        return find_lines(glyph_runs)
    glyph_runs = [(*run[:4], _pad_ltr_word(run[4]), *run[5:]) for run in glyph_runs]
    lines = find_lines(glyph_runs)
    if is_spelled_backwards(" ".join([line.text for line in lines])):
        # Some programs write right-to-left text in logical order, since nobody sees the glyphs.
        return find_lines([(*run[:4], to_visual_order(run[4]), *run[5:]) for run in glyph_runs])
    return lines


def _pad_ltr_word(text: str) -> str:
    """Copy the space after the left-to-right word `text` to its left, where a right-to-left line goes on."""
    return f" {text}" if text.endswith(" ") and not RTL_LETTERS.search(text) else text
