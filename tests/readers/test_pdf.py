import random

import pytest

from file_builders import (
    PDF_PAGE_IMAGE,
    SAMPLES,
    build_pdf,
    compute_word_agreement,
    draw_pdf_glyphs,
    draw_pdf_lines,
)
from naql.errors import UnreadableError
from naql.readers import read_bytes

PROSE = ["The keeper climbed the stairs at dusk and lit", "the lamp, then wrote the weather in the log."]


def read_pdf(*pages, **options):
    return read_bytes(build_pdf(*pages, **options), "essay.pdf")


def draw_pdf_page(text, map_glyph=lambda letter: letter):
    """Return a page that draws `text` at ten words per line, and `map_glyph` of its glyphs' letters."""
    words, alphabet = text.split(), sorted(set(text) | {" "})
    lines = [" ".join(words[start : start + 10]) for start in range(0, len(words), 10)]
    page = "".join(draw_pdf_glyphs(line, alphabet, y=750 - 14 * row) for row, line in enumerate(lines))
    return page, list(map(map_glyph, alphabet))


def test_page_at_maps_offsets_to_page_numbers():
    document = read_pdf(draw_pdf_lines("Alpha comes first."), "", draw_pdf_lines("Gamma comes last."))
    assert document.page_at(document.text.index("first")) == 1
    assert document.page_at(document.text.index("Gamma")) == 3
    assert document.notes == ()


def test_sentence_continues_across_headers_and_page_numbers():
    pages = [
        draw_pdf_lines(f"Lighthouses, part {page_number}", top=770)
        + draw_pdf_lines(line)
        + draw_pdf_lines(f"- {page_number} -", top=40)
        for page_number, line in enumerate(PROSE, 1)
    ]
    assert read_pdf(*pages).text == "\n".join(PROSE)


def test_repeated_body_text_is_not_removed_as_header():
    assert read_pdf(*[draw_pdf_lines(*PROSE * 3, top=760)] * 3).text.count("keeper") == 9
    assert read_pdf(*[draw_pdf_lines(PROSE[0], top=760)] * 3).text.count("keeper") == 3


def test_blank_lines_separate_paragraphs_and_headings():
    page = draw_pdf_lines("References", *PROSE, *PROSE) + draw_pdf_lines(*PROSE, top=615)
    assert read_pdf(page).text.split("\n\n") == ["References", "\n".join(PROSE * 2), "\n".join(PROSE)]


def test_columns_drawn_across_gutter_are_separated():
    left, right = (
        [f"{side} column and its own line of words number {label}" for label in "abcdef"] for side in "LR"
    )
    page = "".join(
        f"BT /F 10 Tf 72 {700 - 14 * row} Td ({first}) Tj 240 0 Td ({second}) Tj ET "
        for row, (first, second) in enumerate(zip(left, right, strict=True))
    )
    assert read_pdf(page).text.split("\n") == left + right


@pytest.mark.parametrize(
    "operators",
    [
        "[(Lam) -20 (ps) -300 (\\(lit\\)) -280 (n) 40 (ightly)] TJ",
        "(Lamps (lit) nightly) Tj % a comment with ( in it\n",
        "4 Tc (Lamps (lit) nightly) Tj",
        '0 0 (Lamps (lit) nightly) "',
        "(Lamps (lit) nightly) Tj 0.3 0 Td (Lamps (lit) nightly) Tj",
        "0 1 -1 0 300 100 Tm (Lamps ) Tj ((lit) nightly) Tj",
        "/Span <</ActualText (Lamps) /Other true>> BDC (??) Tj EMC ( (lit) nightly) Tj",
        "Q 1 Td EMC (Lamps (lit) nightly) Tj",
    ],
)
def test_equivalent_text_operators_yield_same_line(operators):
    assert read_pdf(f"BT /F 10 Tf 72 700 Td {operators} ET").text == "Lamps (lit) nightly"


def test_recursive_form_xobject_is_read_once():
    assert read_pdf("/X Do", form=draw_pdf_lines(PROSE[0]) + "/X Do").text == PROSE[0]


def test_rtl_line_is_independent_of_drawing_order():
    # In visual order, left to right.
    runs = [".دش", " ", "۱۳.۵", " رد ", "Deep Well", " تانق"]
    alphabet = sorted(set("".join(runs)))
    operators = [
        draw_pdf_glyphs(run, alphabet, 72 + 5 * len("".join(runs[:index]))) for index, run in enumerate(runs)
    ]
    for seed in range(8):
        random.Random(seed).shuffle(operators)
        assert read_pdf("".join(operators), glyph_texts=alphabet).text == "قنات Deep Well در ۱۳.۵ شد."


def test_rtl_ligature_preserves_letter_order():
    glyph_texts = ["م", "ﻼ", "س"]
    assert read_pdf(draw_pdf_glyphs(glyph_texts, glyph_texts), glyph_texts=glyph_texts).text == "سلام"


def test_unmapped_glyph_is_inferred_from_containing_words():
    expected_text = "The station mentioned that national attention to the question takes time and patience."
    page, glyph_texts = draw_pdf_page(
        expected_text.replace("ti", "Ɵ"), lambda letter: None if letter == "Ɵ" else letter
    )
    assert read_pdf(page, glyph_texts=glyph_texts).text.split() == expected_text.split()


def test_wrong_unicode_map_is_unreadable():
    expected_text = (SAMPLES / "ml/truth.txt").read_text("utf-8")
    letters = sorted(filter(str.isalpha, set(expected_text)))
    shuffled_map = dict(zip(letters, random.Random(1).sample(letters, len(letters)), strict=True))
    page, glyph_texts = draw_pdf_page(expected_text)
    assert compute_word_agreement(read_pdf(page, glyph_texts=glyph_texts).text, expected_text) == 1
    with pytest.raises(UnreadableError, match="name the wrong letters"):
        read_pdf(page, glyph_texts=[shuffled_map.get(letter, letter) for letter in glyph_texts])


def test_scan_is_unreadable_with_or_without_watermark():
    for page in (PDF_PAGE_IMAGE, PDF_PAGE_IMAGE + draw_pdf_lines("Scanned with a telephone", top=20)):
        with pytest.raises(UnreadableError, match=r"no text layer.*OCR"):
            read_pdf(page)


def test_notes_list_unreadable_pages():
    unmapped, _ = draw_pdf_page(" ".join(PROSE))
    document = read_pdf(draw_pdf_lines(*PROSE * 13), PDF_PAGE_IMAGE, PDF_PAGE_IMAGE, unmapped, PDF_PAGE_IMAGE)
    assert document.text.split() == " ".join(PROSE * 13).split()
    scan_note, mojibake_note = document.notes
    assert scan_note.startswith("pages 2-3, 5 of 5 not read: no text layer")
    assert mojibake_note.startswith("page 4 of 5 not read: the text is garbled")


def test_ocr_text_layer_is_not_flagged_as_hidden():
    document = read_pdf(PDF_PAGE_IMAGE + "3 Tr " + draw_pdf_lines(*PROSE))
    assert (document.text, document.flags, document.notes) == ("\n".join(PROSE), (), ())


@pytest.mark.parametrize("operators", ["1 g", "0 0 0 0 k", "/DeviceRGB cs 1 1 1 sc", "3 Tr", "/Clear gs"])
def test_white_or_unpainted_line_is_flagged_as_hidden(operators):
    document = read_pdf(draw_pdf_lines(PROSE[0]) + f"{operators} " + draw_pdf_lines(PROSE[1], top=686))
    assert [document.text[flag.start : flag.end] for flag in document.flags] == [PROSE[1]]


def test_hidden_letter_in_rtl_line_is_removed_and_flagged():
    alphabet = sorted(set("قنات آب ژ"))
    page = draw_pdf_glyphs("با", alphabet, 72) + "1 g " + draw_pdf_glyphs("ژ", alphabet, 82) + "0 g "
    document = read_pdf(page + draw_pdf_glyphs("تانق", alphabet, 87), glyph_texts=alphabet)
    assert document.text == "قنات اب"
    assert len(document.flags) == 1


def test_text_outside_page_is_omitted():
    assert read_pdf(draw_pdf_lines(PROSE[0]) + draw_pdf_lines("padding", top=-200)).text == PROSE[0]
